package graph_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLegsApplyInOrder(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, w *world) {
		w.open(w.budi, w.sari)
		topUp, payment := depositLeg(w.budi, "10"), transferLeg(w.budi, w.sari, "7")

		w.bank.post([]in{payment, topUp}).gets("INSUFFICIENT_BALANCE").shows(in{"error.leg": 0})
		w.bank.post([]in{topUp, payment, withdrawLeg(w.sari, "2")}).shows(in{
			"transaction.legs.*.kind": list("DEPOSIT", "TRANSFER", "WITHDRAWAL"),
			"wallets.*.balance":       list("3", "5"),
		})
	})
}

func TestARefusedLastLegLeavesNoTraceOfTheFirst(t *testing.T) {
	onEachEngine(t, func(t *testing.T, w *world) {
		w.fund(w.budi, "100")
		w.open(w.sari)
		payment, hold := w.budi.pay(w.sari, "10").id(), w.budi.hold(w.budi, w.sari, "10").id()
		everything := func() any {
			return w.auditor.send(`query($budi: String, $sari: String, $tono: String) {
				budi: wallets(owner: $budi) { ...all } sari: wallets(owner: $sari) { ...all } tono: wallets(owner: $tono) { ...all }
			}
			fragment all on WalletConnection {
				nodes { balance held version holds { nodes { status captured } } entries { nodes { leg { refunded } } } }
			}`, in{"budi": w.budi.Subject, "sari": w.sari.Subject, "tono": w.tono.Subject}).succeeds().data
		}
		before := everything()

		w.bank.post([]in{
			depositLeg(w.tono, "5"),
			{"capture": in{"holdId": hold}},
			{"refund": in{"transactionId": payment, "leg": 0}},
			withdrawLeg(w.budi, "1000"),
		}).gets("INSUFFICIENT_BALANCE").shows(in{"error.leg": 3})

		require.Equal(t, before, everything())
	})
}

func TestARefusedPostingDoesNotChangeItsNeighboursAnswers(t *testing.T) {
	onEachTopology(t, func(t *testing.T, w *world) {
		w.fund(w.budi, "20")
		w.open(w.sari)
		w.limit(w.budi, in{"perDay": "20"})
		doomed := []in{transferLeg(w.budi, w.sari, "1"), transferLeg(w.sari, w.tono, "1")}

		answers := race(40, func(i int) answer {
			if i%4 < 2 {
				return w.bank.via(i).post(doomed)
			}
			return w.budi.via(i).pay(w.sari, "1")
		})

		require.Equal(t, 20, answers[ok])
		require.Equal(t, 20, answers["NOT_FOUND"]+answers["INSUFFICIENT_BALANCE"])
		w.sari.has("20")
	})
}

func TestAWalletNamedByIDAndByOwnerIsOneWallet(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, w *world) {
		w.fund(w.budi, "10")
		byID := in{"id": w.budi.wallet().text("id")}

		w.budi.post([]in{withdrawLeg(byID, "6"), withdrawLeg(w.budi, "6")}).gets("INSUFFICIENT_BALANCE").shows(in{"error.available": "4"})
		w.budi.transfer(byID, w.budi, "1").gets("SAME_WALLET")
		w.budi.post([]in{withdrawLeg(byID, "6"), withdrawLeg(w.budi, "4")}).shows(in{"wallets.*.balance": list("0")})
	})
}

func TestAMistypedPayeeLosesNothing(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, w *world) {
		w.fund(w.budi, "10")
		w.open(w.sari)
		opening := in{"owner": w.tono.Subject, "openIfMissing": true}

		w.budi.pay(in{"owner": strings.ToUpper(w.sari.Subject)}, "1").gets("NOT_FOUND")
		w.bank.transfer(w.budi, w.tono, "1").gets("NOT_FOUND")
		w.budi.pay(opening, "1").gets("FORBIDDEN")
		w.bank.transfer(w.budi, opening, "1").succeeds()

		w.budi.has("9")
		w.tono.has("1")
	})
}

func TestAssetsNeverMix(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, w *world) {
		w.fund(w.budi, "10")
		dollars := in{"id": w.bank.deposit(w.sari, "1", in{"asset": "USD"}).text("wallets.0.id")}

		w.budi.pay(dollars, "1").gets("ASSET_MISMATCH")
		w.budi.hold(w.budi, dollars, "1").gets("ASSET_MISMATCH")
		w.bank.deposit(dollars, "1").gets("ASSET_MISMATCH")
		w.bank.withdraw(dollars, "1").gets("ASSET_MISMATCH")
	})
}

func TestPostManyDecidesEachItemAloneAndInOrder(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, w *world) {
		first := posting(depositLeg(w.budi, "10"))

		w.bank.postMany(
			first,
			posting(withdrawLeg(w.budi, "11")),
			posting(withdrawLeg(w.budi, "1e3")),
			posting(withdrawLeg(w.budi, "0.5")),
			first,
			posting(withdrawLeg(w.budi, "4")),
		).shows(in{
			"*.error.code": list(nil, "INSUFFICIENT_BALANCE", "INVALID_INPUT", "INVALID_INPUT", nil, nil),
			"*.replayed":   list(false, false, false, false, true, false),
		})

		w.budi.has("6")
	})
}

func TestPostingsAreBoundedInLegs(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, w *world) {
		hundred := slices.Repeat([]in{depositLeg(w.budi, "1")}, 100)
		var thousand []in
		for range 10 {
			thousand = append(thousand, posting(hundred...))
		}

		w.bank.post([]in{}).isInvalid("legs", "1 to 100")
		w.bank.post(append(hundred, hundred[0])).isInvalid("legs", "1 to 100")
		w.bank.postMany(append(thousand, posting(hundred[0]))...).fails("BAD_USER_INPUT", "at most 1000 legs")
		w.budi.wallet().isNull()

		w.bank.postMany(thousand...).succeeds()
		w.budi.has("1000")
	})
}

func TestCheckForetellsARefusalAndChangesNothing(t *testing.T) {
	onEachEngine(t, func(t *testing.T, w *world) {
		w.fund(w.budi, "10")
		w.open(w.sari)
		before := w.budi.wallet().data

		w.budi.check(transferLeg(w.budi, w.sari, "10")).succeeds()
		w.budi.check(transferLeg(w.budi, w.sari, "10"), withdrawLeg(w.budi, "1")).gets("INSUFFICIENT_BALANCE").shows(in{"error.leg": 1})
		w.budi.check(withdrawLeg(w.budi, "x")).isInvalid("legs.0.withdraw.amount", "digits")
		w.sari.check(withdrawLeg(w.budi, "11")).gets("FORBIDDEN")
		w.bank.check(depositLeg(w.tono, "1")).succeeds()

		require.Equal(t, before, w.budi.wallet().data)
		w.tono.wallet().isNull()
	})
}
