package graph_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"dompet/ledger"
)

func TestHeldMoneyCannotBeHeldOrSpentAgain(t *testing.T) {
	onEachTopology(t, func(t *testing.T, w *world) {
		w.fund(w.budi, "5000")
		w.open(w.sari)

		answers := race(6, func(i int) answer { return w.budi.via(i).hold(w.budi, w.sari, "1000") })

		require.Equal(t, tally{ok: 5, "INSUFFICIENT_BALANCE": 1}, answers)
		w.budi.via(1).withdraw(w.budi, "1").gets("INSUFFICIENT_BALANCE").shows(in{"error.available": "0"})
		w.budi.wallet().shows(in{"balance": "5000", "held": "5000", "available": "0"})
	})
}

func TestOfCapturesAndAReleaseExactlyOneWins(t *testing.T) {
	onEachTopology(t, func(t *testing.T, w *world) {
		w.fund(w.budi, "50")
		w.open(w.sari)
		captured := 0
		for range 5 {
			hold := w.budi.hold(w.budi, w.sari, "10").id()

			answers := race(4, func(i int) answer {
				if i == 3 {
					return w.sari.via(i).release(hold)
				}
				return w.sari.via(i).capture(hold)
			})

			require.Equal(t, tally{ok: 1, "HOLD_ENDED": 3}, answers)
			if w.budi.query("hold(id: %q) { status }", hold).text("status") == "CAPTURED" {
				captured += 10
			}
		}
		w.sari.has(strconv.Itoa(captured))
		w.budi.wallet().shows(in{"balance": strconv.Itoa(50 - captured), "held": "0"})
	})
}

func TestASecondReleaseReplaysOnlyUnderItsKey(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, w *world) {
		w.fund(w.budi, "20")
		w.open(w.sari)
		hold, other, key := w.budi.hold(w.budi, w.sari, "10").id(), w.budi.hold(w.budi, w.sari, "10").id(), newKey()
		w.sari.release(hold, key).succeeds().shows(in{"hold.status": "RELEASED"})

		w.sari.via(1).release(hold, key).gets(replayed).shows(in{"hold.status": "RELEASED"})
		w.sari.via(1).release(hold).gets("HOLD_ENDED")
		w.sari.release(other, key).gets("IDEMPOTENCY_KEY_REUSED")
		w.budi.wallet().shows(in{"held": "10"})
	})
}

func TestAPartialCaptureReleasesTheRestUnlessToldToKeepIt(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, w *world) {
		w.fund(w.budi, "100")
		w.open(w.sari)
		hold := w.budi.hold(w.budi, w.sari, "100", in{"memo": "shoes", "reference": "order-1"}).id()

		w.sari.capture(hold, in{"amount": "30", "keepRemainder": true}).shows(in{
			"transaction.memo": "shoes", "transaction.reference": "order-1", "transaction.legs.0.kind": "CAPTURE",
		})
		w.budi.wallet().shows(in{"balance": "70", "held": "70"})
		w.sari.capture(hold, in{"amount": "71"}).gets("EXCEEDS_HOLD")
		w.sari.capture(hold, in{"amount": "20", "memo": "laces"}).shows(in{"transaction.memo": "laces"})

		w.budi.wallet().shows(in{"balance": "50", "held": "0"})
		w.budi.query("hold(id: %q) %s", hold, holdFields).shows(in{"status": "CAPTURED", "amount": "100", "captured": "50"})
	})
}

func TestConcurrentPartialCapturesStopAtTheHold(t *testing.T) {
	onEachTopology(t, func(t *testing.T, w *world) {
		w.fund(w.budi, "1000")
		w.open(w.sari)
		hold := w.budi.hold(w.budi, w.sari, "100").id()

		answers := race(10, func(i int) answer { return w.sari.via(i).capture(hold, in{"amount": "30", "keepRemainder": true}) })

		require.Equal(t, tally{ok: 3, "EXCEEDS_HOLD": 7}, answers)
		w.budi.wallet().shows(in{"balance": "910", "held": "10"})
	})
}

func TestAHoldCannotBeCapturedTwiceInOnePosting(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, w *world) {
		w.fund(w.budi, "100")
		w.open(w.sari)
		capture := in{"capture": in{"holdId": w.budi.hold(w.budi, w.sari, "10").id()}}

		w.sari.post([]in{capture, capture}).gets("HOLD_ENDED").shows(in{"error.leg": 1})

		w.budi.wallet().shows(in{"balance": "100", "held": "10"})
	})
}

func TestAPayoutPaysTheOutsideAndNeverExpires(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, w *world) {
		w.fund(w.budi, "100")
		w.budi.hold(w.budi, nil, "60").gets("FORBIDDEN")
		payout := w.bank.hold(w.budi, nil, "60").shows(in{"hold.to": nil, "hold.expiresAt": nil}).id()

		w.bank.capture(payout).shows(in{"transaction.legs.0.to": nil, "transaction.legs.0.amount": "60"})

		w.budi.wallet().shows(in{"balance": "40", "held": "0"})
	})
}

func TestAnOwnersPendingHoldsAreCapped(t *testing.T) {
	onEachEngine(t, func(t *testing.T, w *world) {
		w.fund(w.budi, "1000")
		w.open(w.sari)
		first := w.budi.hold(w.budi, w.sari, "1").id()

		answers := race(ledger.MaxOwnerHolds, func(i int) answer { return w.budi.via(i).hold(w.budi, w.sari, "1") })

		require.Equal(t, tally{ok: ledger.MaxOwnerHolds - 1, "LIMIT_EXCEEDED": 1}, answers)
		w.bank.hold(w.budi, w.sari, "1").succeeds()
		w.sari.release(first).succeeds()
		w.budi.hold(w.budi, w.sari, "1").succeeds()
	})
}

func TestEscrowIsSplitWithAFeeInOneTransaction(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, w *world) {
		w.fund(w.budi, "100")
		w.open(w.sari, w.tono)
		hold := w.bank.hold(w.budi, w.sari, "100").id()

		w.bank.post([]in{{"capture": in{"holdId": hold}}, transferLeg(w.sari, w.tono, "5")}).succeeds()

		w.budi.has("0")
		w.sari.has("95")
		w.tono.has("5")
	})
}
