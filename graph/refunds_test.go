package graph_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAPaymentIsRefundedOnceUnderAnyNumberOfKeys(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, w *world) {
		w.fund(w.budi, "500")
		w.open(w.sari)
		payment := w.budi.pay(w.sari, "1").id()

		for i, verdict := range []string{ok, "EXCEEDS_REFUNDABLE", "EXCEEDS_REFUNDABLE"} {
			w.sari.via(i).refund(payment).gets(verdict)
			w.budi.has("500")
			w.sari.has("0")
		}
	})
}

func TestConcurrentPartialRefundsStopAtTheLeg(t *testing.T) {
	onEachTopology(t, func(t *testing.T, w *world) {
		w.fund(w.budi, "100")
		w.fund(w.sari, "1000")
		payment := w.budi.pay(w.sari, "100").id()

		answers := race(10, func(i int) answer { return w.sari.via(i).refund(payment, in{"amount": "30"}) })

		require.Equal(t, tally{ok: 3, "EXCEEDS_REFUNDABLE": 7}, answers)
		w.budi.query("transaction(id: %q) { legs { refunded } refunds { nodes { legs { amount refundOf { id } } } } }", payment).shows(in{
			"legs.0.refunded":                    "90",
			"refunds.nodes.*.legs.0.amount":      list("30", "30", "30"),
			"refunds.nodes.0.legs.0.refundOf.id": payment,
		})
		w.sari.refund(payment).shows(in{"transaction.legs.0.amount": "10"})
		w.budi.has("100")
	})
}

func TestRefundsInOnePostingShareTheLegsCap(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, w *world) {
		w.fund(w.budi, "100")
		w.fund(w.sari, "1000")
		refund := in{"refund": in{"transactionId": w.budi.pay(w.sari, "100").id(), "leg": 0, "amount": "50"}}

		w.sari.post([]in{refund, refund, refund}).gets("EXCEEDS_REFUNDABLE").shows(in{"error.leg": 2})
		w.sari.post([]in{refund, refund}).succeeds()

		w.budi.has("100")
	})
}

func TestAWholeRefundUndoesEveryLegLastFirst(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, w *world) {
		w.fund(w.budi, "100")
		w.open(w.sari, w.tono)
		sale := w.bank.post([]in{transferLeg(w.budi, w.sari, "100"), transferLeg(w.sari, w.tono, "5")}).id()

		w.bank.refund(sale, in{"amount": "1"}).isInvalid("leg", "several legs")
		w.bank.refund(sale, in{"leg": 2}).gets("NOT_FOUND")
		w.bank.refund(sale, in{"leg": 0}).gets("INSUFFICIENT_BALANCE")
		w.bank.refund(sale).shows(in{"transaction.legs.*.amount": list("5", "100"), "transaction.legs.*.kind": list("REFUND", "REFUND")})

		w.budi.has("100")
		w.sari.has("0")
		w.tono.has("0")
	})
}

func TestAnOwnerRefundsOnlyTheLegsThatPaidThem(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, w *world) {
		w.fund(w.budi, "100")
		w.fund(w.tono, "100")
		w.open(w.sari)
		split := w.budi.post([]in{transferLeg(w.budi, w.sari, "60"), transferLeg(w.budi, w.tono, "40")}).id()

		w.sari.refund(split).gets("FORBIDDEN")
		w.sari.refund(split, in{"leg": 1}).gets("NOT_FOUND")
		w.sari.refund(split, in{"leg": 0}).succeeds()

		w.budi.has("60")
		w.tono.has("140")
	})
}

func TestARefundCannotBeRefunded(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, w *world) {
		w.fund(w.budi, "10")
		w.open(w.sari)
		refund := w.sari.refund(w.budi.pay(w.sari, "10").id()).id()

		w.budi.refund(refund).gets("EXCEEDS_REFUNDABLE")
		w.bank.refund(refund).gets("EXCEEDS_REFUNDABLE")
	})
}

func TestOnlyAServiceRefundsMoneyThatCrossedTheBoundary(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, w *world) {
		deposit := w.bank.deposit(w.budi, "100").id()
		withdrawal := w.budi.withdraw(w.budi, "30").id()

		w.budi.refund(withdrawal).gets("FORBIDDEN")
		w.budi.refund(deposit, in{"amount": "1"}).gets("FORBIDDEN")
		w.bank.refund(deposit).gets("INSUFFICIENT_BALANCE")
		w.bank.refund(withdrawal).shows(in{"transaction.legs.0.from": nil, "wallets.0.balance": "100"})
		w.bank.refund(deposit).shows(in{"transaction.legs.0.to": nil, "wallets.0.balance": "0"})
	})
}

func TestARefundSparesHeldMoneyAndStopsAtAFreeze(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, w *world) {
		w.fund(w.budi, "10")
		w.open(w.sari)
		payment := w.budi.pay(w.sari, "10").id()
		payout := w.bank.hold(w.sari, nil, "1").id()

		w.sari.refund(payment).gets("INSUFFICIENT_BALANCE")
		w.bank.release(payout).succeeds()
		w.bank.setStatus(w.sari, "FROZEN").succeeds()
		w.bank.refund(payment).gets("WALLET_FROZEN")
	})
}
