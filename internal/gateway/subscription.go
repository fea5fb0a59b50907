package gateway

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

// Subscription is one operation on a graphql-transport-ws socket of its own.
type Subscription struct {
	socket *websocket.Conn
}

type frame struct {
	Type    string `json:"type"`
	ID      string `json:"id,omitempty"`
	Payload any    `json:"payload,omitempty"`
}

// Subscribe opens a socket and starts a subscription. The gateway may not be listening for changes until its first event.
func (c *Client) Subscribe(ctx context.Context, query string, variables map[string]any) (_ *Subscription, err error) {
	options := &websocket.DialOptions{Subprotocols: []string{"graphql-transport-ws"}}
	socket, _, err := websocket.Dial(ctx, "ws://"+c.Address+"/graphql", options) //nolint:bodyclose // Dial closes it
	if err != nil {
		return nil, err
	}
	s := &Subscription{socket}
	defer func() {
		if err != nil {
			s.Close()
		}
	}()
	if err := wsjson.Write(ctx, socket, frame{Type: "connection_init", Payload: map[string]any{"Authorization": "Bearer " + c.Token}}); err != nil {
		return nil, err
	}
	if _, err := s.expect(ctx, "connection_ack"); err != nil {
		return nil, err
	}
	return s, wsjson.Write(ctx, socket, frame{Type: "subscribe", ID: "1", Payload: map[string]any{"query": query, "variables": variables}})
}

// Next waits for an event and decodes it as Client.Do does. Pings are answered only while it waits.
func (s *Subscription) Next(ctx context.Context, data any) error {
	payload, err := s.expect(ctx, "next")
	if err != nil {
		return err
	}
	return Decode(payload, data)
}

// Close drops the socket.
func (s *Subscription) Close() { _ = s.socket.CloseNow() }

func (s *Subscription) expect(ctx context.Context, kind string) (json.RawMessage, error) {
	for {
		var payload json.RawMessage
		received := frame{Payload: &payload}
		if err := wsjson.Read(ctx, s.socket, &received); err != nil {
			return nil, err
		}
		if received.Type == kind {
			return payload, nil
		}
		if received.Type != "ping" {
			return nil, fmt.Errorf("got %s instead of %s: %s", received.Type, kind, payload)
		}
		if err := wsjson.Write(ctx, s.socket, frame{Type: "pong"}); err != nil {
			return nil, err
		}
	}
}
