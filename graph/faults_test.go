package graph_test

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"dompet/ledger"
	"dompet/store"
	"dompet/store/storetest"
	"dompet/wallet"
)

// tapped is a real engine whose commits a test can get between, and whose reads it can count.
type tapped struct {
	store.Engine
	around atomic.Pointer[func(commit func() error) error]
	reads  atomic.Int32
}

// withTap adds a gateway on a tapped engine, and returns its index.
func (w *world) withTap(t *testing.T, options store.Options) (*tapped, int) {
	engine := &tapped{Engine: w.db.Engine(t)}
	w.gateways = append(slices.Clone(w.gateways), newGateway(storetest.OpenOn(t, engine, options)))
	return engine, len(w.gateways) - 1
}

func (e *tapped) aroundCommits(around func(commit func() error) error) { e.around.Store(&around) }
func (e *tapped) heal()                                                { e.around.Store(nil) }

func (e *tapped) Commit(ctx context.Context, changes []store.Change) error {
	commit := func() error { return e.Engine.Commit(ctx, changes) }
	if around := e.around.Load(); around != nil {
		return (*around)(commit)
	}
	return commit()
}

func (e *tapped) Current() store.Reader { return countedReader{e.Engine.Current(), &e.reads} }
func (e *tapped) Recent() store.Reader  { return countedReader{e.Engine.Recent(), &e.reads} }

type countedReader struct {
	store.Reader
	reads *atomic.Int32
}

func (r countedReader) Get(ctx context.Context, kind *store.Kind, ids []string) ([]store.Record, error) {
	r.reads.Add(1)
	return r.Reader.Get(ctx, kind, ids)
}

func (r countedReader) Scan(ctx context.Context, span store.Range) ([]store.Record, error) {
	r.reads.Add(1)
	return r.Reader.Scan(ctx, span)
}

var errConnectionLost = errors.New("connection to db.internal lost")

func TestACommitOfUnknownOutcomeIsNeverARefusalAndPaysOnce(t *testing.T) {
	onEachEngine(t, func(t *testing.T, w *world) {
		engine, tap := w.withTap(t, store.Options{})
		w.bank.via(tap).deposit(w.budi, "10").succeeds()
		key := newKey()
		engine.aroundCommits(func(commit func() error) error {
			if err := commit(); err != nil {
				return err
			}
			return errConnectionLost
		})

		lost := w.budi.via(tap).withdraw(w.budi, "10", key)
		engine.heal()

		lost.fails("UNAVAILABLE", "same idempotency key")
		require.NotContains(t, lost.String(), "db.internal")
		w.budi.via(tap).withdraw(w.budi, "10", key).gets(replayed).shows(in{"wallets.0.balance": "0"})
		w.budi.via(tap).withdraw(w.budi, "10").gets("INSUFFICIENT_BALANCE")
	})
}

func TestNoAnswerRestsOnAGroupThatFailed(t *testing.T) {
	onEachEngine(t, func(t *testing.T, w *world) {
		engine, tap := w.withTap(t, store.Options{})
		w.fund(w.budi, "10")
		first, second := posting(withdrawLeg(w.budi, "10")), posting(withdrawLeg(w.budi, "10"))
		engine.aroundCommits(func(func() error) error { return errConnectionLost })

		w.budi.via(tap).postMany(first, first, second).fails("UNAVAILABLE", "no definite answer")
		engine.heal()

		w.budi.outcome(first).isNull()
		w.budi.via(tap).mutate("post", second).succeeds()
		w.budi.has("0")
	})
}

func TestNoAnswerRestsOnAStaleCache(t *testing.T) {
	onEachEngine(t, func(t *testing.T, w *world) {
		w.fund(w.budi, "1")
		elsewhere := w.bank.via(1)

		elsewhere.deposit(w.budi, "9").succeeds()
		w.budi.check(withdrawLeg(w.budi, "10")).succeeds()
		elsewhere.deposit(w.budi, "10").succeeds()
		key := newKey()
		w.budi.withdraw(w.budi, "15", key).succeeds()
		elsewhere.withdraw(w.budi, "5").succeeds()
		w.budi.withdraw(w.budi, "15", key).gets(replayed).shows(in{"wallets.0.balance": "0"})
		elsewhere.setStatus(w.budi, "FROZEN").succeeds()
		w.bank.setStatus(w.budi, "ACTIVE").succeeds()

		w.budi.via(1).wallet().shows(in{"status": "ACTIVE"})
	})
}

func TestARecordThatCannotBeStoredIsAnInternalErrorWithNoDetail(t *testing.T) {
	onEachEngine(t, func(t *testing.T, w *world) {
		engine, tap := w.withTap(t, store.Options{})
		engine.aroundCommits(func(func() error) error {
			return &store.RecordError{Key: store.Wallets.Key("secret"), Err: errors.New("secret")}
		})

		failed := w.bank.via(tap).deposit(w.budi, "1")

		failed.fails("INTERNAL", "internal error")
		require.NotContains(t, failed.String(), "secret")
	})
}

func (c caller) withdrawal(amount ledger.Decimal) wallet.PostRequest {
	move := ledger.Movement(&ledger.WalletRef{Owner: c.Subject}, nil, yen, amount)
	return wallet.PostRequest{Key: newKey()["idempotencyKey"].(string), Moves: []ledger.Move{move}}
}

func TestACallerWhoHangsUpMidCommitFailsNoNeighbour(t *testing.T) {
	onEachEngine(t, func(t *testing.T, w *world) {
		engine, tap := w.withTap(t, store.Options{})
		w.fund(w.budi, "100")
		ctx, hangUp := context.WithCancel(t.Context())
		engine.aroundCommits(func(commit func() error) error {
			hangUp()
			return commit()
		})
		abandoned := w.budi.withdrawal("50")

		answers := race(11, func(i int) answer {
			if i == 0 {
				_, _ = w.gateways[tap].service.Post(ctx, w.budi.Caller, abandoned) // Either answer is right.
				return w.budi.query("viewer { subject }")
			}
			return w.budi.via(tap).withdraw(w.budi, "1")
		})

		require.Equal(t, tally{ok: 11}, answers)
		require.Contains(t, []string{ok, replayed}, w.budi.withdraw(w.budi, "50", in{"idempotencyKey": abandoned.Key}).verdict())
		w.budi.has("40")
	})
}

func TestRetriesStopAtTheirBoundAndWriteNothing(t *testing.T) {
	onEachEngine(t, func(t *testing.T, w *world) {
		engine, tap := w.withTap(t, store.Options{MaxTries: 3})
		w.fund(w.budi, "100")
		engine.aroundCommits(func(commit func() error) error {
			w.bank.deposit(w.budi, "1") // A rival always gets there first.
			return commit()
		})
		key := newKey()

		w.budi.via(tap).withdraw(w.budi, "50", key).fails("CONTENTION", "same idempotency key")
		_, err := w.gateways[tap].service.Post(t.Context(), w.budi.Caller, w.budi.withdrawal("50"))

		var exhausted *store.RetriesExhaustedError
		require.ErrorAs(t, err, &exhausted)
		require.Equal(t, 3, exhausted.Tries)
		w.budi.has("106")
		w.budi.withdraw(w.budi, "50", key).succeeds()
	})
}

func TestRefusalsAreTypedGoErrorsAlsoWhenReplayed(t *testing.T) {
	onEachEngine(t, func(t *testing.T, w *world) {
		w.fund(w.budi, "15000")
		w.limit(w.budi, in{"perTransaction": "0"})
		tooMuch, stale, limited := w.budi.withdrawal("25000"), w.budi.withdrawal("1"), w.budi.withdrawal("1")
		stale.Moves[0].ExpectedVersion = new(int64(1))

		for _, g := range w.gateways {
			post := func(request wallet.PostRequest) error {
				request.Moves = slices.Clone(request.Moves)
				request.Moves[0].From = &ledger.WalletRef{Owner: w.budi.Subject}
				_, err := g.service.Post(t.Context(), w.budi.Caller, request)
				return err
			}
			var shortfall *ledger.InsufficientBalanceError
			require.ErrorAs(t, post(tooMuch), &shortfall)
			require.Equal(t, ledger.Units(15000), shortfall.Available)
			require.Equal(t, ledger.Units(25000), shortfall.Requested)

			var mismatch *ledger.VersionMismatchError
			require.ErrorAs(t, post(stale), &mismatch)
			require.EqualValues(t, 2, mismatch.Current)

			var excess *ledger.LimitExceededError
			require.ErrorAs(t, post(limited), &excess)
			require.Equal(t, new(ledger.Units(0)), excess.Remaining)
		}
	})
}

func TestAPageOfEntriesCostsAFixedNumberOfStoreCalls(t *testing.T) {
	onEachEngine(t, func(t *testing.T, w *world) {
		engine, tap := w.withTap(t, store.Options{})
		w.fund(w.budi, "1000")
		w.open(w.sari)
		var captures, refunds []in
		require.Equal(t, tally{ok: 50}, race(50, func(int) answer { return w.budi.hold(w.budi, w.sari, "2") }))
		for _, hold := range w.budi.query(`wallet(asset: "JPY") { holds(first: 50) { nodes { id } } }`).items("holds.nodes") {
			captures = append(captures, posting(in{"capture": in{"holdId": hold.text("id")}}))
		}
		for _, captured := range w.sari.postMany(captures...).items("*") {
			refunds = append(refunds, posting(in{"refund": in{"transactionId": captured.id(), "leg": 0}}))
		}
		w.sari.postMany(refunds...).succeeds()
		engine.reads.Store(0)

		page := w.budi.via(tap).query(`wallet(asset: "JPY") { entries(first: 100) { nodes {
			counterparty { owner } leg { kind }
			transaction { memo schedule { id } legs { asset { code } hold { status } refundOf { id } } }
		} } }`)

		require.Len(t, page.items("entries.nodes"), 100)
		page.shows(in{"entries.nodes.99.transaction.legs.0.hold.status": "CAPTURED", "entries.nodes.0.leg.kind": "REFUND"})
		require.EqualValues(t, 6, engine.reads.Load(), "one each for the wallet, entries, transactions, assets, holds and refunded transactions")
	})
}
