package server

import (
	"bufio"
	"context"
	"encoding/json"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"
)

const (
	socketProtocol = "graphql-transport-ws"
	maxIDBytes     = 128
)

// The close codes of graphql-transport-ws.
const (
	closeBadMessage   websocket.StatusCode = 4400
	closeUnauthorized websocket.StatusCode = 4401
	closeForbidden    websocket.StatusCode = 4403
	closeBadProtocol  websocket.StatusCode = 4406
	closeInitTimeout  websocket.StatusCode = 4408
	closeDuplicateID  websocket.StatusCode = 4409
	closeSecondInit   websocket.StatusCode = 4429
)

type message struct {
	Type    string          `json:"type"`
	ID      string          `json:"id"`
	Payload json.RawMessage `json:"payload"`
}

// socket is one graphql-transport-ws connection. gqlgen's transport has no write deadline, no check for
// duplicate ids, and cannot choose its close code or finish a mutation when a token expires or the gateway stops.
type socket struct {
	server *Server
	conn   *websocket.Conn
	holder ticket // who opened it; each operation gets a copy

	// open ends when the socket starts to close. Subscriptions end with it, and other operations are answered first.
	open    context.Context
	end     context.CancelFunc
	closing sync.Once
	running sync.WaitGroup

	mu         sync.Mutex
	operations map[string]*context.CancelFunc
}

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	// Counted before the upgrade, while a shutdown still waits for this request.
	s.sockets.Add(1)
	conn, err := websocket.Accept(smallBuffers{w}, r, &websocket.AcceptOptions{
		Subprotocols:       []string{socketProtocol},
		InsecureSkipVerify: s.cors != nil && s.cors.OriginAllowed(r), // otherwise only the gateway's own origin passes
	})
	if err != nil {
		s.sockets.Done()
		return
	}
	c := &socket{server: s, conn: conn, operations: map[string]*context.CancelFunc{}}
	c.holder.id = w.Header().Get(requestIDHeader)
	c.open, c.end = context.WithCancel(context.Background())
	// Returning frees the request and the deep stack that served it.
	go c.serve(r.RemoteAddr)
}

// smallBuffers swaps the 8 KiB of buffers that a socket would inherit for enough to hold a usual message.
type smallBuffers struct{ http.ResponseWriter }

func (w smallBuffers) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffers, err := http.NewResponseController(w.ResponseWriter).Hijack()
	if err == nil && buffers.Reader.Buffered() == 0 {
		buffers = bufio.NewReadWriter(bufio.NewReaderSize(conn, 512), bufio.NewWriterSize(conn, 1024))
	}
	return conn, buffers, err
}

func (c *socket) serve(address string) {
	defer c.server.sockets.Done()
	defer c.close(websocket.StatusNormalClosure, "")
	defer context.AfterFunc(c.server.stopping, func() { c.close(websocket.StatusGoingAway, "The gateway is stopping") })()
	if !c.greet(address) {
		return
	}
	release, failed := c.server.accounts.openStream(c.holder.caller, "sockets")
	if failed != nil {
		c.reject(failed)
		return
	}
	defer release()
	defer time.AfterFunc(time.Until(c.holder.caller.Expires), func() { c.close(closeForbidden, "The token has expired") }).Stop()
	defer heartbeat(c.server.patience.keepAlive, c.keepAlive)()

	c.conn.SetReadLimit(maxBodyBytes)
	c.write([]byte(`{"type":"connection_ack"}`))
	for message, ok := c.read(); ok; message, ok = c.read() {
		c.handle(message)
	}
}

// greet reads connection_init, and reports whether its token is good.
func (c *socket) greet(address string) bool {
	if c.conn.Subprotocol() != socketProtocol {
		c.close(closeBadProtocol, "Use the subprotocol "+socketProtocol)
		return false
	}
	c.conn.SetReadLimit(maxHeaderBytes)
	timeout := time.AfterFunc(c.server.patience.init, func() { c.close(closeInitTimeout, "Connection initialisation timeout") })
	first, ok := c.read()
	timeout.Stop()
	if !ok || first.Type != "connection_init" {
		c.close(closeUnauthorized, "Send connection_init first")
		return false
	}
	var payload struct{ Authorization string }
	_ = json.Unmarshal(first.Payload, &payload) // any other payload is one without a token
	failed := c.server.identify(c.open, &c.holder, payload.Authorization, address)
	if failed == nil {
		failed = c.holder.admit(c.open)
	}
	if failed == nil && c.holder.caller.Anonymous() {
		failed = unauthenticated("a socket needs a token")
	}
	if failed != nil {
		c.reject(failed)
	}
	return failed == nil
}

func (c *socket) reject(failed *failure) {
	c.server.Metrics.turnedAway(failed)
	if failed.status == http.StatusTooManyRequests {
		c.close(websocket.StatusTryAgainLater, failed.errors[0].Message)
		return
	}
	c.close(closeForbidden, "Forbidden")
}

func (c *socket) read() (m message, ok bool) {
	_, data, err := c.conn.Read(context.Background())
	if err != nil {
		return m, false
	}
	c.holder.account.await(c.open, 0)
	c.holder.account.charge(bodyCost(len(data)))
	if decodeJSON(data, &m) != nil || len(m.ID) > maxIDBytes {
		c.close(closeBadMessage, "Invalid message")
		return m, false
	}
	return m, true
}

func (c *socket) handle(m message) {
	if m.Type == "subscribe" && m.ID != "" {
		c.start(m)
		return
	}
	c.holder.account.charge(lookupPoints)
	switch m.Type {
	case "complete":
		c.mu.Lock()
		defer c.mu.Unlock()
		if cancel := c.operations[m.ID]; cancel != nil {
			delete(c.operations, m.ID)
			(*cancel)()
		}
	case "ping":
		c.write([]byte(`{"type":"pong"}`))
	case "pong":
	case "connection_init":
		c.close(closeSecondInit, "Too many initialisation requests")
	default:
		c.close(closeBadMessage, "Invalid message")
	}
}

// write drops a client that does not take the message in time.
func (c *socket) write(data []byte) {
	ctx, cancel := context.WithTimeout(context.Background(), c.server.patience.write)
	defer cancel()
	if c.conn.Write(ctx, websocket.MessageText, data) != nil {
		_ = c.conn.CloseNow()
	}
}

// keepAlive drops a client that has gone without a word.
func (c *socket) keepAlive() {
	if c.open.Err() != nil {
		return
	}
	// A caller in debt is not being read, so neither is their pong.
	ctx, cancel := context.WithTimeout(context.Background(), c.server.patience.write+c.holder.account.until(0))
	defer cancel()
	if c.conn.Ping(ctx) != nil {
		_ = c.conn.CloseNow()
	}
}

// close ends the subscriptions, waits for the other operations to be answered, and then closes. The first call decides the code.
func (c *socket) close(code websocket.StatusCode, reason string) {
	c.closing.Do(func() {
		c.mu.Lock()
		c.end()
		c.mu.Unlock()
		c.running.Wait()
		_ = c.conn.Close(code, reason)
	})
}
