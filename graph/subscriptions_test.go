package graph_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/executor"
	"github.com/stretchr/testify/require"

	"dompet/auth"
	"dompet/graph"
	"dompet/store"
)

// stream starts a subscription, and returns a function that waits for its next event.
// No transport buffers it, so it moves only as fast as that function is called.
func (c caller) stream(ctx context.Context, document string) (next func() answer) {
	t := c.world.t
	ctx, cancel := context.WithTimeout(auth.WithCaller(graphql.StartOperationTrace(ctx), c.Caller), 2*time.Minute)
	context.AfterFunc(ctx, cancel)
	exec := executor.New(c.gateway.schema)
	exec.SetErrorPresenter(graph.PresentError)
	operation, errs := exec.CreateOperationContext(ctx, &graphql.RawParams{Query: document})
	require.Empty(t, errs)
	respond, ctx := exec.DispatchOperation(ctx, operation)
	return func() answer {
		response := respond(ctx)
		require.NotNil(t, response, "the stream ended")
		a := answer{t: t}
		require.NoError(t, json.Unmarshal([]byte(jsonOf(response.Data)), &a.data))
		require.NoError(t, json.Unmarshal([]byte(jsonOf(response.Errors)), &a.errors))
		return a
	}
}

// subscribe is stream for one root field, whose arguments are formatted as by [fmt.Sprintf].
func (c caller) subscribe(ctx context.Context, field string, args ...any) (next func() answer) {
	events := c.stream(ctx, "subscription { it: "+fmt.Sprintf(field, args...)+" }")
	return func() answer { return events().at("it") }
}

func TestEntriesStreamInOrderWhicheverStoreWroteThem(t *testing.T) {
	onEachEngine(t, func(t *testing.T, w *world) {
		w.fund(w.budi, "1")
		next := w.budi.subscribe(t.Context(), "entryPosted(walletId: %q) { sequence balanceAfter transaction { memo } }", w.budi.walletID())
		written := make(chan tally, 1)

		go func() {
			written <- race(40, func(i int) answer { return w.bank.via(i).deposit(w.budi, "1", in{"memo": "live"}) })
		}()

		for sequence := 2; sequence <= 41; sequence++ {
			next().shows(in{"sequence": sequence, "balanceAfter": strconv.Itoa(sequence), "transaction.memo": "live"})
		}
		require.Equal(t, tally{ok: 40}, <-written)
		w.bank.via(1).deposit(w.budi, "1").succeeds()
		next().shows(in{"sequence": 42})
	})
}

func TestAStreamResumesAfterASequenceOnAnotherStore(t *testing.T) {
	onEachEngine(t, func(t *testing.T, w *world) {
		w.bank.post(slices.Repeat([]in{depositLeg(w.budi, "1")}, 3)).succeeds()

		for after := range 3 {
			w.budi.via(1).subscribe(t.Context(), "entryPosted(walletId: %q, afterSequence: %d) { sequence }", w.budi.walletID(), after)().
				shows(in{"sequence": after + 1})
		}
	})
}

func TestASlowReaderHoldsUpNoCommitAndMissesNoEntry(t *testing.T) {
	onEachEngine(t, func(t *testing.T, w *world) {
		w.open(w.budi)
		nextEntry := w.budi.subscribe(t.Context(), "entryPosted(walletId: %q) { sequence }", w.budi.walletID())
		nextState := w.budi.subscribe(t.Context(), "walletChanged(id: %q) { balance }", w.budi.walletID())
		nextState().shows(in{"balance": "0"})

		for i := range 10 {
			w.bank.via(i).post(slices.Repeat([]in{depositLeg(w.budi, "1")}, 25)).succeeds()
		}

		for sequence := 1; sequence <= 250; sequence++ {
			nextEntry().shows(in{"sequence": sequence})
		}
		if nextState().text("balance") != "250" { // One state may have been waiting for the reader.
			nextState().shows(in{"balance": "250"})
		}
	})
}

func TestAnOwnersStreamCoversNewWalletsAndEveryKindOfChange(t *testing.T) {
	onEachEngine(t, func(t *testing.T, w *world) {
		w.fund(w.budi, "10")
		next := w.budi.subscribe(t.Context(), "walletChanged { balance held status asset { code } }")
		elsewhere := w.bank.via(1)
		next().shows(in{"asset.code": yen, "balance": "10"})

		elsewhere.deposit(w.sari, "999").succeeds()
		elsewhere.deposit(w.budi, "5", in{"asset": "USD"}).succeeds()
		next().shows(in{"asset.code": "USD", "balance": "5.00"})
		elsewhere.hold(w.budi, w.sari, "4").succeeds()
		next().shows(in{"asset.code": yen, "held": "4"})
		elsewhere.setStatus(w.budi, "FROZEN").succeeds()
		next().shows(in{"status": "FROZEN"})
	})
}

func TestAnOwnersStreamBeginsWithAllOfTheirWallets(t *testing.T) {
	onEachEngine(t, func(t *testing.T, w *world) {
		names := counting(1, store.MaxPage+1)
		var deposits []in
		for _, name := range names {
			deposits = append(deposits, posting(depositLeg(in{"owner": w.budi.Subject, "name": name}, "1")))
		}
		w.bank.postMany(deposits...).succeeds()

		next := w.budi.via(1).subscribe(t.Context(), "walletChanged { name }")

		var streamed []string
		for range names {
			streamed = append(streamed, next().text("name"))
		}
		require.ElementsMatch(t, names, streamed)
	})
}

func TestAStreamOutlastsAFailedRead(t *testing.T) {
	onEachEngine(t, func(t *testing.T, w *world) {
		engine, tap := w.withTap(t, store.Options{})
		w.fund(w.budi, "1")
		next := w.budi.via(tap).subscribe(t.Context(), "entryPosted(walletId: %q, afterSequence: 0) { sequence }", w.budi.walletID())
		next().shows(in{"sequence": 1})

		engine.failures.Store(1)
		w.fund(w.budi, "1")

		next().shows(in{"sequence": 2})
	})
}
