package graph_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestNoDebitCommitsAfterAFreezeIsAcknowledged(t *testing.T) {
	onEachTopology(t, func(t *testing.T, w *world) {
		w.fund(w.budi, "1000")
		var freeze answer

		answers := race(21, func(i int) answer {
			if i == 10 {
				freeze = w.bank.via(i).setStatus(w.budi, "FROZEN")
				return freeze
			}
			return w.budi.via(i).withdraw(w.budi, "1")
		})

		require.Equal(t, 21, answers[ok]+answers["WALLET_FROZEN"])
		w.budi.via(1).withdraw(w.budi, "1").gets("WALLET_FROZEN")
		w.budi.has(freeze.text("wallet.balance"))
	})
}

func TestAFrozenWalletReceivesAndSettlesButDoesNotPay(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, w *world) {
		w.fund(w.budi, "100")
		w.fund(w.sari, "1")
		hold := w.budi.hold(w.budi, w.sari, "10").id()
		w.bank.setStatus(w.budi, "FROZEN").succeeds()

		w.sari.pay(w.budi, "1").succeeds()
		w.bank.transfer(w.budi, w.sari, "1").gets("WALLET_FROZEN")
		w.bank.hold(w.budi, w.sari, "1").gets("WALLET_FROZEN")
		w.sari.capture(hold).gets("WALLET_FROZEN")
		w.bank.capture(hold).succeeds()

		w.bank.setStatus(w.budi, "ACTIVE").succeeds()
		w.budi.withdraw(w.budi, "91").succeeds()
	})
}

func TestOnlyAnEmptyWalletClosesAndThenNothingMoves(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, w *world) {
		w.fund(w.budi, "1")
		w.bank.setStatus(w.budi, "CLOSED").gets("WALLET_NOT_EMPTY")
		withdrawal := w.budi.withdraw(w.budi, "1").id()
		w.limit(w.budi, in{"overdraft": "5"})
		payout := w.bank.hold(w.budi, nil, "5").id()
		w.bank.setStatus(w.budi, "CLOSED").gets("WALLET_NOT_EMPTY")
		w.bank.release(payout).succeeds()

		w.bank.setStatus(w.budi, "CLOSED").succeeds()

		w.bank.deposit(w.budi, "1").gets("WALLET_CLOSED")
		w.bank.withdraw(w.budi, "1").gets("WALLET_CLOSED")
		w.bank.refund(withdrawal).gets("WALLET_CLOSED")
		w.budi.mutate("openWallet", in{"asset": yen}).shows(in{"created": false, "wallet.status": "CLOSED"})
	})
}

func TestACloseRacingADepositNeverTrapsMoney(t *testing.T) {
	onEachTopology(t, func(t *testing.T, w *world) {
		w.open(w.budi)

		answers := race(2, func(i int) answer {
			if i == 0 {
				return w.bank.via(i).setStatus(w.budi, "CLOSED")
			}
			return w.bank.via(i).deposit(w.budi, "1")
		})

		require.Contains(t, []tally{{ok: 1, "WALLET_CLOSED": 1}, {ok: 1, "WALLET_NOT_EMPTY": 1}}, answers)
	})
}

func TestSpendingAndBalanceLimitsHoldUnderARace(t *testing.T) {
	onEachTopology(t, func(t *testing.T, w *world) {
		w.fund(w.budi, "1000")
		w.open(w.sari)
		w.limit(w.budi, in{"perDay": "100", "timeZone": zoneFarFromMidnight()})
		w.limit(w.sari, in{"maxBalance": "100"})

		spent := race(10, func(i int) answer { return w.budi.via(i).withdraw(w.budi, "30") })
		received := race(10, func(i int) answer { return w.bank.via(i).deposit(w.sari, "30") })

		require.Equal(t, tally{ok: 3, "LIMIT_EXCEEDED": 7}, spent)
		require.Equal(t, tally{ok: 3, "LIMIT_EXCEEDED": 7}, received)
		w.budi.withdraw(w.budi, "11").shows(in{"error.__typename": "LimitExceeded", "error.limit": "PER_DAY", "error.remaining": "10"})
		w.bank.deposit(w.sari, "11").shows(in{"error.limit": "MAX_BALANCE", "error.remaining": "10"})
	})
}

func TestDaysAndMonthsBeginInTheWalletsZoneAndNeverGoBack(t *testing.T) {
	onEachEngine(t, func(t *testing.T, w *world) {
		const lastMoment = "2100-01-30T23:59:59.999+07:00"
		w, clocks := w.withClocks(t, lastMoment, lastMoment)
		w.fund(w.budi, "1000")
		w.limit(w.budi, in{"perDay": "100", "perMonth": "250", "timeZone": "Asia/Jakarta"})
		w.budi.withdraw(w.budi, "100").succeeds()
		w.budi.withdraw(w.budi, "1").shows(in{"error.limit": "PER_DAY"})

		clocks[0].set("2100-01-31T00:00:00+07:00")
		w.budi.withdraw(w.budi, "60").succeeds()
		w.budi.via(1).withdraw(w.budi, "41").shows(in{"error.limit": "PER_DAY", "error.remaining": "40"})
		w.budi.via(1).withdraw(w.budi, "40").succeeds()
		w.budi.withdraw(w.budi, "1").shows(in{"error.limit": "PER_DAY"})

		w.limit(w.budi, in{"perDay": nil})
		w.budi.withdraw(w.budi, "51").shows(in{"error.limit": "PER_MONTH", "error.remaining": "50"})
		clocks[0].set("2100-02-01T00:00:00+07:00")
		w.budi.withdraw(w.budi, "250").succeeds()
	})
}

func TestChangingTheZoneKeepsWhatWasSpent(t *testing.T) {
	onEachEngine(t, func(t *testing.T, w *world) {
		w, clocks := w.withClocks(t, noon)
		w.fund(w.budi, "1000")
		w.budi.withdraw(w.budi, "100").succeeds()

		w.limit(w.budi, in{"perDay": "100", "timeZone": "Asia/Jakarta"})

		w.budi.withdraw(w.budi, "1").gets("LIMIT_EXCEEDED")
		clocks[0].set("2100-01-02T00:00:00+07:00")
		w.budi.withdraw(w.budi, "100").succeeds()
	})
}

func TestHeldMoneyCountsAsSpentOnceAndRefundsPaidDoNot(t *testing.T) {
	onEachEngine(t, func(t *testing.T, w *world) {
		w, _ = w.withClocks(t, noon)
		w.fund(w.budi, "1000")
		w.fund(w.sari, "500")
		received := w.sari.pay(w.budi, "500").id()
		w.limit(w.budi, in{"perDay": "100"})

		captured, released := w.budi.hold(w.budi, w.sari, "60").id(), w.budi.hold(w.budi, w.sari, "10").id()
		w.sari.capture(captured).succeeds()
		w.sari.release(released).succeeds()
		w.budi.refund(received).succeeds()

		w.budi.pay(w.sari, "31").gets("LIMIT_EXCEEDED").shows(in{"error.remaining": "30"})
	})
}

func TestSplittingAPaymentIntoLegsDoesNotDodgeItsLimit(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, w *world) {
		w.fund(w.budi, "1000")
		w.open(w.sari)
		w.limit(w.budi, in{"perTransaction": "100"})

		w.budi.post([]in{transferLeg(w.budi, w.sari, "60"), withdrawLeg(w.budi, "60")}).
			shows(in{"error.limit": "PER_TRANSACTION", "error.leg": 1, "error.remaining": "40"})
		w.budi.hold(w.budi, w.sari, "101").shows(in{"error.limit": "PER_TRANSACTION"})
		w.budi.pay(w.sari, "100").succeeds()
		w.budi.pay(w.sari, "100").succeeds()
	})
}

func TestAnOverdraftCanBeLoweredBelowADebt(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, w *world) {
		w.open(w.budi)
		w.limit(w.budi, in{"overdraft": "100"})
		w.budi.withdraw(w.budi, "70").succeeds()
		payout := w.bank.hold(w.budi, nil, "30").id()
		w.budi.withdraw(w.budi, "1").gets("INSUFFICIENT_BALANCE")

		w.limit(w.budi, in{"overdraft": nil})

		w.fund(w.budi, "10")
		w.bank.capture(payout).succeeds()
		w.budi.withdraw(w.budi, "1").shows(in{"error.available": "-90"})
		w.fund(w.budi, "91")
		w.budi.withdraw(w.budi, "1").succeeds()
	})
}

func TestALimitLeftOutStaysAndNullRemovesIt(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, w *world) {
		w.open(w.budi)
		w.limit(w.budi, in{"perDay": "1", "perMonth": "2", "timeZone": "Asia/Jakarta", "acceptsOwnerPayments": false})

		w.limit(w.budi, in{"perDay": nil, "maxBalance": "0"})

		w.budi.wallet().shows(in{"limits": in{
			"overdraft": "0", "maxBalance": "0", "perTransaction": nil, "perDay": nil, "perMonth": "2",
			"timeZone": "Asia/Jakarta", "acceptsOwnerPayments": false,
		}})
		w.bank.mutate("setWalletLimits", in{"walletId": w.budi.walletID(), "limits": in{}, "expectedVersion": 1}).gets("VERSION_MISMATCH")
	})
}

func TestAWalletThatRefusesOwnerPaymentsCannotBePaidAnyOtherWay(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, w *world) {
		w.fund(w.budi, "100")
		w.fund(w.sari, "10")
		hold, received := w.budi.hold(w.budi, w.sari, "10").id(), w.sari.pay(w.budi, "10").id()
		w.limit(w.sari, in{"acceptsOwnerPayments": false})

		w.budi.pay(w.sari, "1").gets("FORBIDDEN")
		w.budi.hold(w.budi, w.sari, "1").gets("FORBIDDEN")
		w.budi.refund(received).gets("FORBIDDEN")
		w.sari.capture(hold).gets("FORBIDDEN")
		w.bank.transfer(w.budi, w.sari, "1").succeeds()
	})
}

func TestABalanceStopsAt34Digits(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, w *world) {
		most := strings.Repeat("9", 34)
		w.fund(w.budi, most[1:]+"8")
		w.fund(w.budi, "1")
		w.fund(w.sari, "1")

		w.bank.deposit(w.budi, "1").gets("BALANCE_OVERFLOW")
		w.sari.pay(w.budi, "1").gets("BALANCE_OVERFLOW")
		w.budi.has(most)

		w.limit(w.budi, in{"overdraft": most})
		payout := w.bank.hold(w.budi, nil, most).id()
		w.bank.hold(w.budi, nil, "1").gets("BALANCE_OVERFLOW")
		w.bank.release(payout).succeeds()
		w.budi.post([]in{withdrawLeg(w.budi, most), withdrawLeg(w.budi, most)}).succeeds()
		w.budi.has("-" + most)
	})
}

// zoneFarFromMidnight keeps a day from ending while a test on the real clock runs.
func zoneFarFromMidnight() string {
	if time.Now().UTC().Hour() == 23 {
		return "Asia/Jakarta"
	}
	return "UTC"
}
