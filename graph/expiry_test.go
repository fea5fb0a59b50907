package graph_test

import (
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"dompet/store"
)

// Nothing in these tests runs the sweeper.
const (
	noon        = "2100-01-01T12:00:00Z"
	aMinutePast = "2100-01-01T12:01:00Z"
)

var forAMinute = in{"expiresInSeconds": 60}

func TestAHoldExpiresWhileNothingRuns(t *testing.T) {
	onEachEngine(t, func(t *testing.T, w *world) {
		w, clocks := w.withClocks(t, noon)
		w.fund(w.budi, "10")
		w.fund(w.tono, "10")
		w.open(w.sari)
		hold := w.budi.hold(w.budi, w.sari, "10", forAMinute).shows(in{"hold.expiresAt": "2100-01-01T12:01:00.000Z"}).id()
		w.tono.hold(w.tono, w.sari, "10", forAMinute).succeeds()

		clocks[0].set("2100-01-01T12:00:59.999Z")
		w.budi.wallet().shows(in{"held": "10", "available": "0"})
		clocks[0].set(aMinutePast)

		w.budi.wallet().shows(in{"held": "0", "available": "10"})
		w.tono.withdraw(w.tono, "10").succeeds().shows(in{"wallets.0.held": "0"})
		w.sari.capture(hold).gets("HOLD_ENDED")
		w.sari.query(`wallet(asset: "JPY") { balance entries { nodes { id } } holds { nodes { status } } }`).
			shows(in{"balance": "0", "entries.nodes": list(), "holds.nodes.*.status": list("EXPIRED", "EXPIRED")})
	})
}

func TestAHoldLastsAWeekByDefault(t *testing.T) {
	onEachEngine(t, func(t *testing.T, w *world) {
		w, _ = w.withClocks(t, noon)
		w.fund(w.budi, "10")
		w.open(w.sari)

		w.budi.hold(w.budi, w.sari, "10").shows(in{"hold.expiresAt": "2100-01-08T12:00:00.000Z"})
	})
}

func TestGatewaysWhoseClocksDifferCannotBothSpendAndCaptureAHold(t *testing.T) {
	onEachEngine(t, func(t *testing.T, w *world) {
		w, _ = w.withClocks(t, noon, aMinutePast)
		for range 10 {
			w := newWorld(t, w.db, w.gateways...)
			w.fund(w.budi, "10")
			w.open(w.sari)
			hold := w.budi.hold(w.budi, w.sari, "10", forAMinute).id()

			answers := race(2, func(i int) answer {
				if i == 0 {
					return w.sari.via(0).capture(hold)
				}
				return w.budi.via(1).withdraw(w.budi, "10")
			})

			require.Contains(t, []tally{{ok: 1, "HOLD_ENDED": 1}, {ok: 1, "INSUFFICIENT_BALANCE": 1}}, answers)
			w.budi.wallet().shows(in{"balance": "0", "held": "0"})
		}
	})
}

func TestOnceAnyAnswerShowsAnExpiryASlowerClockCannotCapture(t *testing.T) {
	onEachEngine(t, func(t *testing.T, w *world) {
		w, _ = w.withClocks(t, noon, aMinutePast)
		for way, showExpiry := range map[string]func(w *world, hold string, key in){
			"its wallet": func(w *world, _ string, _ in) { w.budi.via(1).wallet().shows(in{"available": "10"}) },
			"a payment":  func(w *world, _ string, _ in) { w.budi.via(1).withdraw(w.budi, "1").succeeds() },
			"a capture":  func(w *world, hold string, _ in) { w.sari.via(1).capture(hold).gets("HOLD_ENDED") },
			"a release":  func(w *world, hold string, _ in) { w.sari.via(1).release(hold).gets("HOLD_ENDED") },
			"the hold": func(w *world, hold string, _ in) {
				w.sari.via(1).query("hold(id: %q) { status }", hold).shows(in{"status": "EXPIRED"})
			},
			"its payee's list": func(w *world, _ string, _ in) {
				w.sari.via(1).query(`wallet(asset: "JPY") { holds { nodes { status } } }`).shows(in{"holds.nodes.0.status": "EXPIRED"})
			},
			"a replay": func(w *world, _ string, key in) {
				w.budi.via(1).hold(w.budi, w.sari, "10", forAMinute, key).shows(in{"hold.status": "EXPIRED"})
			},
		} {
			t.Run(way, func(t *testing.T) {
				w, key := newWorld(t, w.db, w.gateways...), newKey()
				w.fund(w.budi, "10")
				w.open(w.sari)
				hold := w.budi.hold(w.budi, w.sari, "10", forAMinute, key).id()

				showExpiry(w, hold, key)

				w.sari.via(0).capture(hold).gets("HOLD_ENDED")
			})
		}
	})
}

func TestMoreLapsedHoldsThanOneCommitEndsStillGiveTheirMoneyBack(t *testing.T) {
	onEachEngine(t, func(t *testing.T, w *world) {
		w, clocks := w.withClocks(t, noon)
		w.fund(w.budi, "520")
		require.Equal(t, tally{ok: 520}, race(520, func(int) answer { return w.bank.hold(w.budi, nil, "1", forAMinute) }))
		clocks[0].set(aMinutePast)

		w.budi.withdraw(w.budi, "520").succeeds().shows(in{"wallets.0.balance": "0", "wallets.0.held": "0"})
	})
}

func TestListsOfHoldsByStatusKnowOfExpiry(t *testing.T) {
	onFreshDatabases(t, func(t *testing.T, w *world) {
		w, clocks := w.withClocks(t, noon)
		w.fund(w.budi, "100")
		w.open(w.sari)
		order := in{"reference": "order-1"}
		lapsing := w.budi.hold(w.budi, w.sari, "1", forAMinute, order).id()
		clocks[0].set("2100-01-01T12:00:01Z")
		pending := w.budi.hold(w.budi, w.sari, "1", order).id()
		clocks[0].set("2100-01-01T12:00:02Z")
		released := w.sari.release(w.budi.hold(w.budi, w.sari, "1").id()).id()
		clocks[0].set(aMinutePast)

		w.auditor.send(`{
			pending: holds(status: PENDING) { nodes { id } }
			expired: holds(status: EXPIRED, reference: "order-1") { nodes { id } }
			order: holds(reference: "order-1") { nodes { id } }
			all: holds { nodes { id } }
		}`).shows(in{
			"pending.nodes.*.id": list(pending), "expired.nodes.*.id": list(lapsing),
			"order.nodes.*.id": list(pending, lapsing), "all.nodes.*.id": list(released, pending, lapsing),
		})
		for _, party := range []caller{w.budi, w.sari} {
			party.query(`wallet(asset: "JPY") { holds(status: RELEASED) { nodes { id } } }`).shows(in{"holds.nodes.*.id": list(released)})
		}
	})
}

func TestABatchStoresAnExpiryOnceAndNotForEachItem(t *testing.T) {
	onEachEngine(t, func(t *testing.T, w *world) {
		w, _ = w.withClocks(t, noon)
		w.fund(w.budi, "10")
		w.bank.hold(w.budi, nil, "10", forAMinute).succeeds()
		var later clock
		var commits atomic.Int32
		later.set(aMinutePast)
		_, tap := w.withTap(t, store.Options{Now: later.read, OnCommit: func(int, time.Duration, error) { commits.Add(1) }})
		var deposits []in
		for range 20 {
			deposits = append(deposits, posting(depositLeg(w.budi, "1")))
		}

		w.bank.via(tap).postMany(deposits...).shows(in{"*.wallets.0.held": slices.Repeat(list("0"), 20)})

		require.Less(t, int(commits.Load()), 20)
	})
}
