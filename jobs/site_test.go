package jobs_test

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dompet/auth"
	"dompet/graph"
	"dompet/internal/gateway"
	"dompet/jobs"
	"dompet/server"
	"dompet/store"
	"dompet/store/storetest"
	"dompet/wallet"
)

// site is a gateway inside the test, with a clock that moves only when told. Its jobs wait to be run.
type site struct {
	client // with the admin role

	db      storetest.Database
	clock   atomic.Int64
	records *store.Store
	wallets *wallet.Service
}

const newYear = "2027-01-01T00:00:00Z"

func onEachEngine(t *testing.T, test func(*testing.T, *site)) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db storetest.Database) { test(t, openSite(t, db)) })
}

// openSite opens the first gateway on a database, where budi then has 100 USD and sari an empty wallet.
func openSite(t *testing.T, db storetest.Database) *site {
	s := join(t, db)
	s.setClock(newYear)
	s.deposit("budi", "100")
	s.do(`mutation { openWallet(input: {owner: "sari", asset: "USD"}) { created } }`)
	return s
}

func join(t *testing.T, db storetest.Database) *site {
	s := &site{client: client{t: t, subject: "root", role: auth.Admin}, db: db}
	s.records = db.Open(t, store.Options{Now: s.now})
	s.wallets = wallet.New(s.records, wallet.Options{})

	verifier, err := auth.NewVerifier(t.Context(), auth.Config{Secret: gateway.Secret})
	require.NoError(t, err)
	api, err := server.New(server.Options{
		Schema: graph.NewSchema(s.wallets), PresentError: graph.PresentError, Verifier: verifier,
		Ping: s.records.Ping, Pages: http.NotFoundHandler(), Metrics: server.NewMetrics(),
	})
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	s.address = listener.Addr().String()
	s.start(func(ctx context.Context) { assert.NoError(t, api.Serve(ctx, listener)) })
	return s
}

// twin opens another gateway on the same store, at the same time.
func (s *site) twin() *site {
	twin := join(s.t, s.db)
	twin.clock.Store(s.clock.Load())
	return twin
}

// start runs work until the test ends or stop is called.
func (s *site) start(work func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { work(ctx) })
	stop = func() { cancel(); running.Wait() }
	s.t.Cleanup(stop)
	return stop
}

func (s *site) startJobs() (stop func()) {
	return s.start(jobs.New(s.wallets, jobs.Options{AllowPrivate: true}).Run)
}

func (s *site) now() time.Time       { return time.UnixMilli(s.clock.Load()) }
func (s *site) pass(d time.Duration) { s.clock.Add(d.Milliseconds()) }

func (s *site) setClock(to string) {
	at, err := time.Parse(time.RFC3339, to)
	require.NoError(s.t, err)
	s.clock.Store(at.UnixMilli())
}

// runUntil sets the clock, and makes every run that is then owed.
func (s *site) runUntil(at string) {
	s.setClock(at)
	require.NoError(s.t, s.drain())
}

func (s *site) drain() error {
	for {
		if round, err := s.wallets.RunSchedules(s.t.Context()); err != nil || round.Oldest == 0 {
			return err
		}
	}
}

// client sends GraphQL as one caller.
type client struct {
	t       *testing.T
	address string
	subject string
	role    auth.Role
}

func (c client) as(subject string, role auth.Role) client {
	return client{c.t, c.address, subject, role}
}

func (c client) try(format string, args ...any) (tree, error) {
	connection := gateway.Client{Address: c.address, Token: gateway.Token(c.subject, c.role)}
	defer connection.Close()
	var data map[string]any
	err := connection.Do(fmt.Sprintf(format, args...), nil, &data)
	for _, only := range data {
		return tree{only}, err
	}
	return tree{}, err
}

// do returns the value of an operation's one root field.
func (c client) do(format string, args ...any) tree {
	c.t.Helper()
	answer, err := c.try(format, args...)
	require.NoError(c.t, err)
	return answer
}

func (c client) deposit(owner, amount string) tree {
	c.t.Helper()
	return c.do(`mutation { deposit(input: {idempotencyKey: %q, to: {owner: %q}, asset: "USD", amount: %q}) { transaction { id } } }`, rand.Text(), owner, amount)
}

func (c client) balance(owner string) string {
	c.t.Helper()
	return c.do(`{ wallet(owner: %q, asset: "USD") { balance } }`, owner).text("balance")
}

// tree is decoded JSON.
type tree struct{ value any }

// at follows a path of names and indexes, such as runs.nodes.0.
func (t tree) at(path string) tree {
	for step := range strings.SplitSeq(path, ".") {
		if i, err := strconv.Atoi(step); err == nil && i < len(t.items()) {
			t = t.items()[i]
		} else {
			object, _ := t.value.(map[string]any)
			t = tree{object[step]}
		}
	}
	return t
}

func (t tree) items() (items []tree) {
	list, _ := t.value.([]any)
	for _, item := range list {
		items = append(items, tree{item})
	}
	return items
}

// text returns the values at some paths, with spaces between and nulls left out.
func (t tree) text(paths ...string) string {
	var values []string
	for _, path := range paths {
		if value := t.at(path).value; value != nil {
			values = append(values, fmt.Sprint(value))
		}
	}
	return strings.Join(values, " ")
}

// rows is text for each item of a list.
func (t tree) rows(paths ...string) (rows []string) {
	for _, item := range t.items() {
		rows = append(rows, item.text(paths...))
	}
	return rows
}

func (t tree) String() string {
	text, _ := json.Marshal(t.value)
	return string(text)
}

// await polls on the test's own goroutine, so that done may fail the test.
func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "still waiting for "+what)
	}
}
