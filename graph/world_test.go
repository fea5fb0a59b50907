package graph_test

import (
	"crypto/rand"
	"maps"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/99designs/gqlgen/client"
	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/handler"
	"github.com/99designs/gqlgen/graphql/handler/extension"
	"github.com/99designs/gqlgen/graphql/handler/lru"
	"github.com/99designs/gqlgen/graphql/handler/transport"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2/ast"

	"dompet/auth"
	"dompet/graph"
	"dompet/store"
	"dompet/store/storetest"
	"dompet/wallet"
)

// gateway is the API over one store.
type gateway struct {
	store   *store.Store
	service *wallet.Service
	schema  graphql.ExecutableSchema
	client  *client.Client
}

func newGateway(s *store.Store) *gateway {
	service := wallet.New(s, wallet.Options{})
	schema := graph.NewSchema(service)
	server := handler.New(schema)
	server.AddTransport(transport.POST{})
	server.SetQueryCache(lru.New[*ast.QueryDocument](100))
	server.SetErrorPresenter(graph.PresentError)
	server.Use(extension.Introspection{})
	return &gateway{s, service, schema, client.New(server)}
}

// tester is a [testing.T] or a rapid.T.
type tester interface {
	require.TestingT
	Helper()
}

// world is one test's cast. No other world has its subjects.
type world struct {
	t        tester
	id       string
	db       storetest.Database
	gateways []*gateway

	// Budi, Sari and Tono are owners. The others have the read, write and admin roles.
	budi, sari, tono, auditor, bank, admin caller
}

func newWorld(t tester, db storetest.Database, gateways ...*gateway) *world {
	w := &world{t: t, id: rand.Text()[:12], db: db, gateways: gateways}
	w.budi, w.sari, w.tono = w.caller("budi", auth.Owner), w.caller("sari", auth.Owner), w.caller("tono", auth.Owner)
	w.auditor, w.bank, w.admin = w.caller("auditor", auth.Read), w.caller("bank", auth.Write), w.caller("admin", auth.Admin)
	return w
}

func (w *world) caller(name string, role auth.Role) caller {
	return caller{Caller: auth.Caller{Subject: name + "@" + w.id, Role: role}, world: w, gateway: w.gateways[0]}
}

// fund deposits yen, which have no decimals, in an owner's main wallet.
func (w *world) fund(owner caller, amount string) {
	w.t.Helper()
	w.bank.deposit(owner, amount).succeeds()
}

// open opens the owners' main yen wallets.
func (w *world) open(owners ...caller) {
	w.t.Helper()
	for _, owner := range owners {
		owner.mutate("openWallet", in{"asset": yen}).succeeds()
	}
}

func (w *world) limit(owner caller, limits in) {
	w.t.Helper()
	w.bank.mutate("setWalletLimits", in{"walletId": owner.walletID(), "limits": limits}).succeeds()
}

// define defines an asset that no other world has, and returns the input that names it.
func (w *world) define(code string, scale int, more ...in) in {
	w.t.Helper()
	code += "." + w.id
	w.admin.mutate("defineAsset", merge(in{"code": code, "scale": scale}, more)).succeeds()
	return in{"asset": code}
}

// clock stands still until it is set.
type clock struct{ now atomic.Pointer[time.Time] }

func (c *clock) read() time.Time { return *c.now.Load() }

func (c *clock) set(rfc3339 string) {
	at, err := time.Parse(time.RFC3339, rfc3339)
	if err != nil {
		panic(err)
	}
	c.now.Store(&at)
}

// withClocks returns a world with a gateway for each of the times, and their clocks. Times on a shared
// database lie in the 2100s, so that other tests do not expire their holds, and must not list holds by status.
func (w *world) withClocks(t *testing.T, times ...string) (*world, []*clock) {
	var clocks []*clock
	var gateways []*gateway
	for _, at := range times {
		c := new(clock)
		c.set(at)
		clocks = append(clocks, c)
		gateways = append(gateways, newGateway(w.db.Open(t, store.Options{Now: c.read})))
	}
	return newWorld(t, w.db, gateways...), clocks
}

// in is a GraphQL input object, or some of its fields.
type in map[string]any

func merge(base in, more []in) in {
	for _, fields := range more {
		maps.Copy(base, fields)
	}
	return base
}

func newKey() in { return in{"idempotencyKey": rand.Text()} }

// tally counts answers by their verdict.
type tally map[string]int

// race sends n requests at once.
func race(n int, send func(i int) answer) tally {
	answers := make([]answer, n)
	start := make(chan struct{})
	var senders sync.WaitGroup
	for i := range answers {
		senders.Go(func() {
			<-start
			answers[i] = send(i)
		})
	}
	close(start)
	senders.Wait()
	counts := tally{}
	for _, a := range answers {
		counts[a.verdict()]++
	}
	return counts
}
