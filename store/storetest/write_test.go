package storetest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"dompet/ledger"
	"dompet/store"
)

func TestWritePath(t *testing.T) {
	suite(t, map[string]func(*testing.T, Database){
		"two stores lose no update":                  twoStoresLoseNoUpdate,
		"retries stop at their bound":                retriesStop,
		"a series that keeps losing is split":        seriesIsSplit,
		"a refusal does not rest on a stale cache":   refusalIsCurrent,
		"a request that fails spares its neighbours": failureSparesNeighbours,
		"a lost reply is no refusal":                 lostReplyIsNoRefusal,
		"a flood shares groups and is shed":          floodIsSharedAndShed,
		"a busy wallet does not hold up others":      otherWalletsGoOn,
	})
}

var errRefused = ledger.Refuse(ledger.CodeInsufficientBalance, "no")

// add changes a balance with no rule at all, and then returns verdict's answer.
func add(t *testing.T, name string, amount int64, verdict func(ledger.Wallet) error) store.Request {
	return store.Request{Caller: name, Keys: []store.Key{keyOf(t, name)}, Decide: func(tx *store.Tx) error {
		w, found := store.Wallets.Get(tx, idOf(t, name))
		if !found {
			w = *wallet(t, name, 0, 0)
		}
		w.Balance = w.Balance.Add(ledger.Units(amount))
		return verdict(store.Wallets.Put(tx, w))
	}}
}

func accept(ledger.Wallet) error { return nil }

func ifCovered(w ledger.Wallet) error {
	if w.Balance.IsNegative() {
		return errRefused
	}
	return nil
}

func requireBalance(t *testing.T, s *store.Store, name string, balance int64) {
	t.Helper()
	require.Equal(t, ledger.Units(balance), stored(t, s.Engine(), name).Balance)
}

// block keeps a wallet's group running, so that later requests for the wallet gather behind it.
func block(t *testing.T, s *store.Store, name string) (release func()) {
	running, released := make(chan struct{}), make(chan struct{})
	announce := sync.OnceFunc(func() { close(running) })
	var write sync.WaitGroup
	write.Go(func() {
		_ = s.Write(t.Context(), add(t, name, 0, func(ledger.Wallet) error {
			announce()
			<-released
			return nil
		}))
	})
	<-running
	return func() {
		close(released)
		write.Wait()
	}
}

// enqueue sends a request that must wait, and returns once it does.
func enqueue(ctx context.Context, t *testing.T, s *store.Store, request store.Request) <-chan error {
	depth, answer := s.QueueDepth(), make(chan error, 1)
	go func() { answer <- s.Write(ctx, request) }()
	require.Eventually(t, func() bool { return s.QueueDepth() > depth }, time.Minute, time.Millisecond)
	return answer
}

func twoStoresLoseNoUpdate(t *testing.T, db Database) {
	stores := []*store.Store{db.Open(t, store.Options{}), db.Open(t, store.Options{})}
	errs := race(200, func(i int) error { return stores[i%2].Write(t.Context(), add(t, "a", 1, accept)) })
	require.NoError(t, errors.Join(errs...))
	require.Equal(t, wallet(t, "a", 200, 200), stored(t, stores[0].Engine(), "a"))
}

func retriesStop(t *testing.T, db Database) {
	loser, rival := db.Open(t, store.Options{MaxTries: 3}), db.Open(t, store.Options{})
	err := loser.Write(t.Context(), add(t, "a", 100, func(ledger.Wallet) error {
		return rival.Write(t.Context(), add(t, "a", 1, accept))
	}))
	require.Equal(t, 3, requireErrorAs[*store.RetriesExhaustedError](t, err).Tries)
	requireBalance(t, rival, "a", 3)
}

// The rival spoils every commit that has more than five of the requests.
func seriesIsSplit(t *testing.T, db Database) {
	s, rival := db.Open(t, store.Options{}), db.Open(t, store.Options{})
	var requests []store.Request
	together := map[*store.Tx]int{}
	for i := range 40 {
		name := fmt.Sprint(i)
		request := add(t, name, 1, accept)
		decide := request.Decide
		request.Decide = func(tx *store.Tx) error {
			if together[tx]++; together[tx] == 6 {
				return errors.Join(decide(tx), rival.Write(t.Context(), add(t, name, 0, accept)))
			}
			return decide(tx)
		}
		requests = append(requests, request)
	}
	requests = append(requests, add(t, "0", -2, ifCovered), add(t, "0", 100, accept))

	made, err := s.WriteSeries(t.Context(), requests)
	require.ErrorIs(t, err, errRefused)
	require.Greater(t, made, 30)
	for i := range made {
		requireBalance(t, s, fmt.Sprint(i), 1)
	}
}

func refusalIsCurrent(t *testing.T, db Database) {
	stale, other := db.Open(t, store.Options{}), db.Open(t, store.Options{})
	require.NoError(t, stale.Write(t.Context(), add(t, "a", 1, accept)))
	require.NoError(t, other.Write(t.Context(), add(t, "a", 9, accept)))
	require.NoError(t, stale.Write(t.Context(), add(t, "a", -10, ifCovered)))
	requireBalance(t, other, "a", 0)
}

func failureSparesNeighbours(t *testing.T, db Database) {
	s := db.Open(t, store.Options{})
	release := block(t, s, "a")
	gone, disconnect := context.WithCancel(t.Context())
	send := func(amount int64, verdict func(ledger.Wallet) error) <-chan error {
		return enqueue(t.Context(), t, s, add(t, "a", amount, verdict))
	}
	first := send(1, accept)
	refused := send(10, func(ledger.Wallet) error { return errRefused })
	panicked := send(100, func(ledger.Wallet) error { panic("a fault") })
	unstorable := send(-1000, accept)
	disconnected := enqueue(gone, t, s, add(t, "a", 10000, accept))
	last := send(2, accept)
	disconnect()
	release()

	require.NoError(t, <-first)
	require.ErrorIs(t, <-refused, errRefused)
	require.ErrorContains(t, <-panicked, "a fault")
	requireErrorAs[*store.RecordError](t, <-unstorable)
	require.ErrorIs(t, <-disconnected, store.ErrUnavailable)
	require.NoError(t, <-last)
	requireBalance(t, s, "a", 3)
}

// forgetful commits to a real database, and can lose the reply.
type forgetful struct {
	store.Engine
	loseNext atomic.Bool
}

func (f *forgetful) Commit(ctx context.Context, changes []store.Change) error {
	err := f.Engine.Commit(ctx, changes)
	if f.loseNext.Swap(false) {
		return errors.New("connection reset")
	}
	return err
}

func lostReplyIsNoRefusal(t *testing.T, db Database) {
	engine := &forgetful{Engine: db.Engine(t)}
	s := OpenOn(t, engine, store.Options{})
	require.NoError(t, s.Write(t.Context(), add(t, "a", 10, accept)))
	var answer store.Answer
	pay := store.Request{Decide: func(tx *store.Tx) (err error) {
		answer, err = tx.Once(store.Intent{ReceiptID: idOf(t, "key")}, func(*ledger.Receipt) error { return add(t, "a", -10, ifCovered).Decide(tx) })
		return err
	}}

	engine.loseNext.Store(true)
	require.ErrorIs(t, s.Write(t.Context(), pay), store.ErrUnavailable)
	require.NoError(t, s.Write(t.Context(), pay))
	require.True(t, answer.Replayed)
	require.Nil(t, answer.Refusal)

	engine.loseNext.Store(true)
	require.ErrorIs(t, s.Write(t.Context(), add(t, "b", 1, func(ledger.Wallet) error { return errRefused })), store.ErrUnavailable)
	require.NoError(t, s.Write(t.Context(), add(t, "a", 1, accept)))
	requireBalance(t, s, "a", 1)
}

func floodIsSharedAndShed(t *testing.T, db Database) {
	s := db.Open(t, store.Options{})
	release := block(t, s, "a")
	var decided []string
	request := func(caller string, weight int) store.Request {
		r := add(t, "a", 1, func(ledger.Wallet) error {
			decided = append(decided, caller)
			return nil
		})
		r.Caller, r.Weight = caller, weight
		return r
	}
	var answers []<-chan error
	for range 20 {
		answers = append(answers, enqueue(t.Context(), t, s, request("flood", 500)))
	}
	require.ErrorIs(t, s.Write(t.Context(), request("flood", 1)), store.ErrUnavailable)
	answers = append(answers, enqueue(t.Context(), t, s, request("other", 1)))
	release()

	for _, answer := range answers {
		require.NoError(t, <-answer)
	}
	require.Equal(t, 1, slices.Index(decided, "other"))
	requireBalance(t, s, "a", 21)
}

func otherWalletsGoOn(t *testing.T, db Database) {
	s := db.Open(t, store.Options{})
	defer block(t, s, "busy")()
	errs := race(10, func(i int) error { return s.Write(t.Context(), add(t, fmt.Sprint(i), 1, accept)) })
	require.NoError(t, errors.Join(errs...))
}
