package graph_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"dompet/auth"
)

func TestABadAmountIsRefusedWithItsFieldAndCause(t *testing.T) {
	onEachEngine(t, func(t *testing.T, w *world) {
		usd := in{"asset": "USD"}
		w.bank.deposit(w.sari, "1", usd).succeeds()
		w.bank.deposit(w.budi, "100", usd).succeeds()
		payment, hold := w.budi.pay(w.sari, "1", usd).id(), w.budi.hold(w.budi, w.sari, "1", usd).id()
		before := w.budi.wallet(usd).data

		for amount, cause := range map[string]string{
			"0": "more than zero", "0.00": "more than zero", "-1": "negative",
			"1e3": "exponent", "NaN": "digits", "Infinity": "digits", "1,000": "grouping", "+1": "sign", "1 000": "spaces",
			"": "digits", ".5": "digits", "5.": "digits", "1.2.3": "digits", "0x10": "digits", "١٢": "digits", "1\x00": "digits",
			"25.000": "has 3 decimals, but the asset has 2", "0.001": "has 3 decimals",
			strings.Repeat("9", 35): "34 digits", strings.Repeat("9", 33): "34 digits",
		} {
			w.bank.deposit(w.budi, amount, usd).isInvalid("amount", cause)
			w.budi.withdraw(w.budi, amount, usd).isInvalid("amount", cause)
			w.budi.hold(w.budi, w.sari, amount, usd).isInvalid("amount", cause)
			w.sari.capture(hold, in{"amount": amount}).isInvalid("amount", cause)
			w.sari.refund(payment, in{"amount": amount}).isInvalid("amount", cause)
			w.budi.post([]in{withdrawLeg(w.budi, "1", usd), transferLeg(w.budi, w.sari, amount, usd)}).
				isInvalid("legs.1.transfer.amount", cause).shows(in{"error.leg": 1})
		}

		require.Equal(t, before, w.budi.wallet(usd).data)
	})
}

func TestANumberIsNoAmount(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, w *world) {
		for _, number := range []any{10, 10.5, true} {
			w.bank.deposit(w.budi, number).fails("BAD_USER_INPUT", "must be a string")
			w.bank.send(`mutation { deposit(input: {idempotencyKey: "k", to: `+`{owner: "`+w.budi.Subject+`"}, asset: "JPY", amount: `+
				jsonOf(number)+`}) { replayed } }`).fails("BAD_USER_INPUT", "must be a string")
		}
		w.budi.wallet().isNull()
	})
}

func TestOtherBadInputIsRefusedWithItsFieldAndCause(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, w *world) {
		crowded := in{}
		for i := range 51 {
			crowded[strconv.Itoa(i)] = ""
		}
		for _, bad := range []struct {
			input        in
			field, cause string
		}{
			{in{"idempotencyKey": ""}, "idempotencyKey", "empty"},
			{in{"idempotencyKey": strings.Repeat("é", 256)}, "idempotencyKey", "255 characters"},
			{in{"idempotencyKey": "a\x00"}, "idempotencyKey", "NUL"},
			{in{"memo": "a\x00b"}, "memo", "NUL"},
			{in{"memo": strings.Repeat("a", 1001)}, "memo", "1000 characters"},
			{in{"reference": "\x00"}, "reference", "NUL"},
			{in{"metadata": in{"a\x00": ""}}, "metadata", "NUL"},
			{in{"metadata": in{"a": "\x00"}}, "metadata", "NUL"},
			{in{"metadata": in{"a": strings.Repeat("a", 8192)}}, "metadata", "8192 bytes"},
			{in{"metadata": crowded}, "metadata", "at most 50"},
			{in{"asset": ""}, "asset", "letters"},
			{in{"asset": "JPY "}, "asset", "letters"},
			{in{"to": in{}}, "to", "either an id"},
			{in{"to": in{"owner": ""}}, "to", "either an id"},
			{in{"to": in{"owner": "a", "id": "b"}}, "to", "either an id"},
			{in{"to": in{"id": "a", "name": "b"}}, "to", "either an id"},
			{in{"to": in{"id": "a\x00"}}, "to.id", "NUL"},
			{in{"to": in{"owner": "a\x00"}}, "to.owner", "NUL"},
			{in{"to": in{"owner": w.budi.Subject, "name": ""}}, "to.name", "empty"},
		} {
			w.bank.deposit(w.budi, "1", bad.input).isInvalid(bad.field, bad.cause)
		}
		w.bank.deposit(w.budi, "1", in{"asset": "NOPE"}).gets("UNKNOWN_ASSET")
		w.bank.deposit(w.budi, "1", in{"metadata": in{"a": 1}}).fails("BAD_USER_INPUT", "all strings")
		w.bank.deposit(w.budi, "1", in{"metadata": "{}"}).fails("BAD_USER_INPUT", "an object")
		w.bank.transfer(w.budi, in{"owner": w.budi.Subject, "name": "Main"}, "1").gets("SAME_WALLET")
		w.bank.withdraw(w.budi, "1", in{"expectedVersion": -1}).fails("BAD_USER_INPUT", "a Long")
		w.bank.hold(w.budi, nil, "1", in{"expiresInSeconds": 0}).isInvalid("expiresInSeconds", "at least 1")
		w.bank.withdraw(in{"owner": w.budi.Subject, "openIfMissing": true}, "1").isInvalid("from.openIfMissing", "receiving side")
		w.bank.capture("hld_a").gets("NOT_FOUND")
		w.bank.refund("txn_a").gets("NOT_FOUND")
		w.bank.setStatus(w.budi, "FROZEN").gets("NOT_FOUND")
		w.bank.refund("txn_a", in{"leg": -1}).isInvalid("leg", "negative")
		w.bank.post([]in{merge(depositLeg(w.budi, "1"), []in{withdrawLeg(w.budi, "1")})}).isInvalid("legs.0", "exactly one")
		w.bank.post([]in{{}}).isInvalid("legs.0", "exactly one")

		w.budi.query("wallets { nodes { id } }").shows(in{"nodes": list()})
	})
}

func TestBadLimitsAreRefusedWhole(t *testing.T) {
	onEachEngine(t, func(t *testing.T, w *world) {
		w.open(w.budi)
		before := w.budi.wallet().data
		set := func(limits in) answer {
			return w.bank.mutate("setWalletLimits", in{"walletId": w.budi.walletID(), "limits": merge(in{"perMonth": "5"}, []in{limits})})
		}

		set(in{"overdraft": "-1"}).isInvalid("limits.overdraft", "negative")
		set(in{"perDay": "1.5"}).isInvalid("limits.perDay", "decimals")
		for _, zone := range []string{"Jakarta", "Local", "+07:00", ""} {
			set(in{"timeZone": zone}).isInvalid("limits.timeZone", "IANA")
		}

		require.Equal(t, before, w.budi.wallet().data)
	})
}

func TestTextComesBackIntact(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, w *world) {
		const text = `"Bu Sari's" ½ 🧾 <b>&amp; \n $set.a|b%7C` + "\u2028"
		owner := w.caller(text, auth.Owner)
		note := in{
			"idempotencyKey": text + w.id, "memo": text + "\n", "reference": text + w.id,
			"metadata": in{"$where": text, "a.b": "", "": "no name", text: "½"},
		}
		id := w.bank.deposit(in{"owner": owner.Subject, "name": "½ $.|"}, "1", note).id()

		w.auditor.via(1).query("transaction(id: %q) %s", id, transactionFields).shows(note).shows(in{"legs.0.to.owner": owner.Subject})
		w.auditor.send("query($r: String) { transactions(reference: $r) { nodes { id } } }", in{"r": note["reference"]}).
			shows(in{"transactions.nodes.*.id": list(id)})
		owner.via(1).query("wallets { nodes { name } }").shows(in{"nodes.*.name": list("½ $.|")})
	})
}

func TestAnIDThatNamesNothingReadsAsNull(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, w *world) {
		w.fund(w.budi, "1")
		for _, id := range []string{
			"", "x", "wal_", "txn_", "hld_", "ast_", "sch_", "whe_", "dlv_", "wal_\x00", "txn_\x00", "dlv_\x00", strings.Repeat("wal_", 500),
			w.budi.walletID() + ":", w.budi.walletID() + ":1", w.budi.walletID() + ":000000000000", w.budi.walletID() + ":000000000002",
		} {
			w.admin.send(`query($id: ID!) { node(id: $id) { id } wallet(id: $id) { id } transaction(id: $id) { id } hold(id: $id) { id } }`, in{"id": id}).
				shows(in{"node": nil, "wallet": nil, "transaction": nil, "hold": nil})
		}
		w.budi.query("wallet { id }").fails("BAD_USER_INPUT", "either id")
	})
}
