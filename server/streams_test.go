package server

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dompet/auth"
)

const balances = `subscription { walletChanged { balance } }`

type peer struct {
	*websocket.Conn
	t *testing.T
}

func (g *gateway) dial(options websocket.DialOptions) (*peer, error) {
	conn, _, err := websocket.Dial(g.t.Context(), "ws://"+g.address+"/graphql", &options) //nolint:bodyclose // Dial closes it
	if err == nil {
		g.t.Cleanup(func() { _ = conn.CloseNow() })
	}
	return &peer{conn, g.t}, err
}

// socket opens a socket and sends messages.
func (g *gateway) socket(messages ...object) *peer {
	p, err := g.dial(websocket.DialOptions{Subprotocols: []string{socketProtocol}})
	require.NoError(g.t, err)
	for _, m := range messages {
		p.send(m)
	}
	return p
}

func hello(authorization string) object {
	return object{"type": "connection_init", "payload": object{"Authorization": authorization}}
}

func subscribe(id, query string) object {
	return object{"type": "subscribe", "id": id, "payload": object{"query": query}}
}

func (g *gateway) connect(authorization string) *peer {
	p := g.socket(hello(authorization))
	p.expect("connection_ack")
	return p
}

func (p *peer) send(m object) { require.NoError(p.t, wsjson.Write(p.t.Context(), p.Conn, m)) }

func (p *peer) read() (m message, err error) {
	ctx, cancel := context.WithTimeout(p.t.Context(), eventually)
	defer cancel()
	err = wsjson.Read(ctx, p.Conn, &m)
	return m, err
}

func (p *peer) expect(kind string) string {
	p.t.Helper()
	m, err := p.read()
	require.NoError(p.t, err)
	require.Equal(p.t, kind, m.Type, "%s", m.Payload)
	return string(m.Payload)
}

// run sends one operation, and always under the same id.
func (p *peer) run(query string, variables object) (answer result) {
	p.send(object{"type": "subscribe", "id": "only", "payload": object{"query": query, "variables": variables}})
	m, err := p.read()
	require.NoError(p.t, err)
	if m.Type == "error" {
		require.NoError(p.t, json.Unmarshal(m.Payload, &answer.Errors))
		return answer
	}
	require.NoError(p.t, json.Unmarshal(m.Payload, &answer))
	p.expect("complete")
	return answer
}

// closeCode reads to the end, which must come with no operation completed.
func (p *peer) closeCode() websocket.StatusCode {
	for {
		m, err := p.read()
		if err != nil {
			return websocket.CloseStatus(err)
		}
		assert.NotEqual(p.t, "complete", m.Type)
	}
}

func (g *gateway) events(authorization, query string) *bufio.Reader {
	response := g.open("POST", "/graphql", request(query, nil), "Authorization", authorization, "Accept", mediaEvents)
	g.t.Cleanup(func() { response.Body.Close() })
	require.Equal(g.t, http.StatusOK, response.StatusCode)
	return bufio.NewReader(response.Body)
}

func nextEvent(t *testing.T, events *bufio.Reader) string {
	for {
		line, err := events.ReadString('\n')
		require.NoError(t, err)
		if data, ok := strings.CutPrefix(line, "data: "); ok {
			return data
		}
	}
}

func assertEndsIncomplete(t *testing.T, events *bufio.Reader) {
	rest, err := io.ReadAll(events)
	assert.NoError(t, err)
	assert.NotContains(t, string(rest), "complete")
}

func TestBothStreamsCarryChangesAndOutliveTheirPings(t *testing.T) {
	g := start(t, func(s *Server) { s.patience.keepAlive = time.Millisecond })
	g.deposit("budi", 1, 1)
	socket, events := g.connect(budi), g.events(budi, balances)
	socket.send(subscribe("1", balances))

	for _, balance := range []string{"1.00", "2.00", "3.00"} {
		want := `{"data": {"walletChanged": {"balance": "` + balance + `"}}}`
		assert.JSONEq(t, want, socket.expect("next"))
		assert.JSONEq(t, want, nextEvent(t, events))
		g.deposit("budi", 1, 1)
	}
}

func TestAnEndedStreamIsNotKeptUntilItsNextPing(t *testing.T) {
	const each = 40
	g := start(t, func(s *Server) { s.patience.keepAlive = time.Hour })
	for range each {
		require.NoError(t, g.connect(bank).CloseNow())
		events := g.open("POST", "/graphql", request(balances, nil), "Authorization", budi, "Accept", mediaEvents)
		require.Equal(t, http.StatusOK, events.StatusCode)
		require.NoError(t, events.Body.Close())
	}
	require.Eventually(t, func() bool {
		runtime.GC()
		return g.connections.Load() < each/2 // Go holds on to a few stopped timers.
	}, eventually, often)
}

func TestASocketThatBreaksTheProtocolIsClosedWithTheReason(t *testing.T) {
	g := start(t)
	for name, c := range map[string]struct {
		messages []object
		code     websocket.StatusCode
	}{
		"no token":         {[]object{{"type": "connection_init"}}, 4403},
		"a bad token":      {[]object{hello("Bearer nonsense")}, 4403},
		"no init":          {[]object{subscribe("1", balances)}, 4401},
		"a second init":    {[]object{hello(budi), hello(bank)}, 4429},
		"an unknown type":  {[]object{hello(budi), {"type": "start"}}, 4400},
		"an id used twice": {[]object{hello(budi), subscribe("1", balances), subscribe("1", balances)}, 4409},
	} {
		assert.Equal(t, c.code, g.socket(c.messages...).closeCode(), name)
	}

	legacy, err := g.dial(websocket.DialOptions{Subprotocols: []string{"graphql-ws"}})
	require.NoError(t, err)
	assert.EqualValues(t, 4406, legacy.closeCode())
	assert.EqualValues(t, 4408, start(t, func(s *Server) { s.patience.init = time.Millisecond }).socket().closeCode())
	large := g.connect(budi)
	go func() { _ = wsjson.Write(t.Context(), large.Conn, subscribe("1", strings.Repeat(" ", maxBodyBytes))) }()
	assert.Equal(t, websocket.StatusMessageTooBig, large.closeCode())
}

func TestOnlyListedOriginsAndItsOwnMayOpenASocket(t *testing.T) {
	g := start(t)
	for origin, allowed := range map[string]bool{"https://app.example.com": true, "http://" + g.address: true, "https://other.example": false} {
		_, err := g.dial(websocket.DialOptions{HTTPHeader: http.Header{"Origin": {origin}}})
		assert.Equal(t, allowed, err == nil, origin)
	}
}

func TestStreamsEndWhenTheirTokenExpires(t *testing.T) {
	g := start(t)
	brief := bearerFor("budi", auth.Owner, 3*time.Second)
	socket, events := g.socket(hello(brief), subscribe("1", balances)), g.events(brief, balances)

	assert.EqualValues(t, 4403, socket.closeCode())
	assertEndsIncomplete(t, events)
	assert.Eventually(t, func() bool { return g.openStreams() == 0 }, eventually, often)
}

func TestAnOwnersSubscriptionsAreCappedAcrossTransports(t *testing.T) {
	g := start(t)
	socket := g.connect(budi)
	for i := range maxOwnerStreams {
		socket.send(subscribe(strconv.Itoa(i), balances))
	}
	require.Eventually(t, func() bool { return g.openStreams() == maxOwnerStreams+1 }, eventually, often)

	assert.Contains(t, socket.run(balances, nil).message(), "too many open subscriptions")
	assert.Contains(t, g.send("POST", "/graphql", request(balances, nil), "Authorization", budi, "Accept", mediaEvents).message(), "too many open subscriptions")
	assert.Equal(t, http.StatusUnauthorized, g.send("POST", "/graphql", request(balances, nil), "Accept", mediaEvents).status)

	socket.send(object{"type": "complete", "id": "0"})
	require.Eventually(t, func() bool { return g.openStreams() == maxOwnerStreams }, eventually, often)
	g.events(budi, balances)
}

func TestASubscriptionThatCannotGoOnEndsWithAnError(t *testing.T) {
	g := start(t, intercept(func(context.Context, graphql.ResponseHandler) *graphql.Response { return nil }))
	transports := g.transports(budi)

	for _, name := range []string{"SSE", "WebSocket"} {
		assert.Equal(t, codeUnavailable, transports[name](`subscription Special { walletChanged { id } }`, nil).code(), name)
		assert.Equal(t, codeBadInput, transports[name](`subscription { walletChanged(id: "a", owner: "b") { id } }`, nil).code(), name)
	}
}

func TestASubscriptionMustSelectAField(t *testing.T) {
	answer := start(t).connect(budi).run(`subscription { walletChanged @skip(if: true) { id } }`, nil)

	assert.Contains(t, answer.message(), "must not skip its field")
}

func TestAPanicOnASocketFailsOnlyItsOperation(t *testing.T) {
	socket := start(t, func(s *Server) { s.documents = nil }).connect(budi)

	for range 2 {
		assert.Equal(t, codeInternal, socket.run(viewer, nil).code())
	}
}

func TestAReaderThatStopsReadingIsDropped(t *testing.T) {
	endless := &graphql.Response{Data: appendJSON(nil, strings.Repeat("x", 1<<16))}
	g := start(t,
		func(s *Server) { s.patience.write = 500 * time.Millisecond },
		intercept(func(context.Context, graphql.ResponseHandler) *graphql.Response { return endless }),
	)
	const query = `subscription Special { walletChanged { id } }`

	g.connect(budi).send(subscribe("1", query))
	g.events(budi, query)

	assert.Eventually(t, func() bool { return g.openStreams() == 0 }, eventually, often)
}

func TestShutdownEndsStreamsAndAnswersWhatItAccepted(t *testing.T) {
	arrived, release := make(chan struct{}), make(chan struct{})
	g := start(t, intercept(func(ctx context.Context, usual graphql.ResponseHandler) *graphql.Response {
		arrived <- struct{}{}
		<-release
		return usual(ctx)
	}))
	const mutation, opened = `mutation Special { openWallet(input: {asset: "USD"}) { created } }`, `{"openWallet": {"created": true}}`
	listening, events := g.socket(hello(bank), subscribe("1", balances)), g.events(bank, balances)
	listening.expect("connection_ack")
	mutating, posted := g.connect(siti), make(chan result)
	mutating.send(subscribe("1", mutation))
	go func() { posted <- g.post(budi, mutation, nil) }()
	<-arrived
	<-arrived

	go func() { _ = g.shutdown() }()
	assert.Equal(t, websocket.StatusGoingAway, listening.closeCode())
	assertEndsIncomplete(t, events)
	close(release)

	assert.JSONEq(t, opened, string((<-posted).Data))
	assert.JSONEq(t, `{"data": `+opened+`}`, mutating.expect("next"))
	mutating.expect("complete")
	assert.Equal(t, websocket.StatusGoingAway, mutating.closeCode())
}
