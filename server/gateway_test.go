package server

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dompet/auth"
	"dompet/graph"
	"dompet/store"
	"dompet/store/storetest"
	"dompet/wallet"
)

const (
	secret     = "0123456789abcdef0123456789abcdef"
	eventually = 30 * time.Second
	often      = 5 * time.Millisecond
)

type object = map[string]any

// gateway is a Server on a loopback port, over real resolvers and SQLite.
type gateway struct {
	*Server
	t       *testing.T
	address string
	store   *store.Store
	// connections counts the accepted ones that are still in memory.
	connections *atomic.Int64
	// shutdown stops the Server as SIGTERM does, and returns what Serve returned.
	shutdown func() error
}

func start(t *testing.T, changes ...func(*Server)) *gateway {
	t.Helper()
	records, err := store.Open(t.Context(), storetest.SQLite(t).Engine(t), store.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { _ = records.Close() })
	verifier, err := auth.NewVerifier(t.Context(), auth.Config{Secret: secret})
	require.NoError(t, err)
	server, err := New(Options{
		Schema:         graph.NewSchema(wallet.New(records, wallet.Options{})),
		PresentError:   graph.PresentError,
		Verifier:       verifier,
		Ping:           records.Ping,
		Pages:          http.NotFoundHandler(),
		AllowedOrigins: []string{"https://app.example.com/"},
		Metrics:        NewMetrics(),
	})
	require.NoError(t, err)
	for _, change := range changes {
		change(server)
	}

	tcp, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	listener := &countingListener{Listener: tcp}
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- server.Serve(ctx, listener) }()
	shutdown := sync.OnceValue(func() error {
		stop()
		return <-served
	})
	t.Cleanup(func() { assert.NoError(t, shutdown()) })
	return &gateway{server, t, listener.Addr().String(), records, &listener.inMemory, shutdown}
}

type countingListener struct {
	net.Listener
	inMemory atomic.Int64
}

func (l *countingListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err == nil {
		l.inMemory.Add(1)
		runtime.AddCleanup(conn.(*net.TCPConn), func(count *atomic.Int64) { count.Add(-1) }, &l.inMemory)
	}
	return conn, err
}

// intercepted is a schema whose operations named Special are run by exec.
type intercepted struct {
	graphql.ExecutableSchema
	exec func(ctx context.Context, usual graphql.ResponseHandler) *graphql.Response
}

func (i intercepted) Exec(ctx context.Context) graphql.ResponseHandler {
	usual := i.ExecutableSchema.Exec(ctx)
	if graphql.GetOperationContext(ctx).OperationName != "Special" {
		return usual
	}
	return func(ctx context.Context) *graphql.Response { return i.exec(ctx, usual) }
}

func intercept(exec func(ctx context.Context, usual graphql.ResponseHandler) *graphql.Response) func(*Server) {
	return func(s *Server) { s.Schema = intercepted{s.Schema, exec} }
}

func bearerFor(subject string, role auth.Role, ttl time.Duration) string {
	token, err := auth.Sign(secret, subject, role, ttl)
	if err != nil {
		panic(err)
	}
	return "Bearer " + token
}

var (
	budi = bearerFor("budi", auth.Owner, time.Hour)
	siti = bearerFor("siti", auth.Owner, time.Hour)
	bank = bearerFor("bank", auth.Write, time.Hour)
)

type result struct {
	status int
	header http.Header
	Data   json.RawMessage
	Errors []struct {
		Message    string
		Extensions object
	}
}

func (r result) code() any {
	if len(r.Errors) == 0 {
		return codeOK
	}
	return r.Errors[0].Extensions["code"]
}

func (r result) message() string {
	if len(r.Errors) == 0 {
		return ""
	}
	return r.Errors[0].Message
}

var client = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

// open sends a request. Its headers come as name, value, name, value.
func (g *gateway) open(method, path, body string, headers ...string) *http.Response {
	request, err := http.NewRequestWithContext(g.t.Context(), method, "http://"+g.address+path, strings.NewReader(body))
	require.NoError(g.t, err)
	request.Header.Set("Content-Type", mediaJSON)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := client.Do(request)
	require.NoError(g.t, err)
	return response
}

// send reads a whole response, or the first event of one.
func (g *gateway) send(method, path, body string, headers ...string) result {
	response := g.open(method, path, body, headers...)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(g.t, err)
	answer := result{status: response.StatusCode, header: response.Header}
	if _, value, ok := strings.Cut(string(text), "{"); ok {
		require.NoError(g.t, json.NewDecoder(strings.NewReader("{"+value)).Decode(&answer), "%.200s", text)
	}
	return answer
}

func request(query string, variables object) string {
	return string(appendJSON(nil, object{"query": query, "variables": variables}))
}

func (g *gateway) post(authorization, query string, variables object) result {
	return g.send("POST", "/graphql", request(query, variables), "Authorization", authorization)
}

const postMany = `mutation ($inputs: [PostInput!]!) { postMany(inputs: $inputs) { transaction { id } replayed error { __typename code message } } }`

// deposits makes the variables of postings that each pay owner a dollar that many times.
func deposits(owner string, postings, legs int) object {
	leg := object{"deposit": object{"to": object{"owner": owner}, "asset": "USD", "amount": "1"}}
	var inputs []any
	for range postings {
		inputs = append(inputs, object{"idempotencyKey": rand.Text(), "legs": slices.Repeat([]any{leg}, legs)})
	}
	return object{"inputs": inputs}
}

func (g *gateway) deposit(owner string, postings, legs int) {
	answer := g.post(bank, postMany, deposits(owner, postings, legs))
	require.Equal(g.t, codeOK, answer.code(), answer.message())
	require.Equal(g.t, postings, strings.Count(string(answer.Data), `"error":null`), "%.300s", answer.Data)
}

func (g *gateway) account(subject string) *account {
	return g.accounts.of(auth.Caller{Subject: subject}, "127.0.0.1:1")
}

func (g *gateway) openStreams() (count int) {
	g.accounts.mu.Lock()
	defer g.accounts.mu.Unlock()
	for _, streams := range g.accounts.streams {
		count += streams
	}
	return count
}

// numbered repeats format with 0, 1, 2 and so on.
func numbered(count int, format string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format+" ", i)
	}
	return text.String()
}
