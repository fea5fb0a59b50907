package graph_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"dompet/ledger"
	"dompet/store"
	"dompet/wallet"
)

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

func TestAFailedReadIsNeverTakenForAnAbsentRecord(t *testing.T) {
	onEachEngine(t, func(t *testing.T, w *world) {
		engine, tap := w.withTap(t, store.Options{})
		w.fund(w.budi, "10")
		key := newKey()
		engine.failures.Store(math.MaxInt32)

		w.bank.via(tap).withdraw(w.budi, "10", key).fails("UNAVAILABLE", "no definite answer")
		w.budi.via(tap).check(withdrawLeg(w.budi, "10")).fails("UNAVAILABLE", "no definite answer")
		w.budi.via(tap).outcome(key).fails("UNAVAILABLE", "no definite answer")
		w.budi.via(tap).wallet().fails("UNAVAILABLE", "no definite answer")
		engine.failures.Store(0)

		w.bank.via(tap).withdraw(w.budi, "10", key).succeeds()
	})
}

func TestNoAnswerRestsOnAStaleCache(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, w *world) {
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
