package graph_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"dompet/auth"
)

func (c caller) outcome(key in, owner ...caller) answer {
	variables := in{"key": key["idempotencyKey"]}
	for _, o := range owner {
		variables["owner"] = o.Subject
	}
	return c.send(`query($key: String!, $owner: String) {
		it: outcome(idempotencyKey: $key, owner: $owner) { result { id } error `+refusalFields+` }
	}`, variables).at("it")
}

func TestTwoAliasedMutationsWithOneKeyMoveMoneyOnce(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, w *world) {
		both := w.bank.send(`mutation($input: DepositInput!) {
			first: deposit(input: $input) { replayed transaction { id } }
			second: deposit(input: $input) { replayed transaction { id } }
		}`, in{"input": merge(newKey(), []in{{"to": w.budi, "asset": yen, "amount": "10"}})})

		both.shows(in{"first.replayed": false, "second.replayed": true, "second.transaction.id": both.text("first.transaction.id")})
		w.budi.has("10")
	})
}

func TestOnePayloadUnderTwoKeysMovesMoneyTwice(t *testing.T) {
	onEachEngine(t, func(t *testing.T, w *world) {
		require.NotEqual(t, w.bank.deposit(w.budi, "10").id(), w.bank.deposit(w.budi, "10").id())
		w.budi.has("20")
	})
}

func TestAnySpellingOfARequestReplays(t *testing.T) {
	onEachEngine(t, func(t *testing.T, w *world) {
		usd, key := in{"asset": "USD"}, newKey()
		from := w.bank.deposit(w.budi, "100", usd).text("wallets.0.id")
		to := w.bank.deposit(w.sari, "1", usd).text("wallets.0.id")
		note := in{"metadata": in{"a": "1", "b": "2"}}
		first := w.budi.pay(w.sari, "10.5", usd, key, note).succeeds()

		for spelling, again := range map[string]answer{
			"another gateway": w.budi.via(1).pay(w.sari, "10.5", usd, key, note),
			"more zeros":      w.budi.pay(w.sari, "010.50", usd, key, note),
			"lower case":      w.budi.pay(w.sari, "10.5", in{"asset": "usd"}, key, note),
			"wallets by id":   w.budi.transfer(in{"id": from}, in{"id": to}, "10.5", usd, key, note),
			"wallets by name": w.budi.pay(in{"owner": w.sari.Subject, "name": "MAIN"}, "10.5", usd, key, note),
			"a one-leg post":  w.budi.post([]in{transferLeg(w.budi, w.sari, "10.5", usd)}, key, note),
			"retryRefused":    w.budi.pay(w.sari, "10.5", usd, key, note, in{"retryRefused": true}),
			"metadata order":  w.budi.pay(w.sari, "10.5", usd, key, in{"metadata": json.RawMessage(`{"b": "2", "a": "1"}`)}),
		} {
			require.Equal(t, replayed, again.verdict(), spelling)
			require.Equal(t, first.at("transaction").data, again.at("transaction").data, spelling)
		}
		w.budi.has("89.50", usd)
	})
}

func TestAnyOtherRequestUnderAKeyIsRefused(t *testing.T) {
	onEachEngine(t, func(t *testing.T, w *world) {
		w.fund(w.budi, "100")
		w.open(w.sari, w.tono)
		key := newKey()
		id := w.budi.pay(w.sari, "10", key).id()

		for difference, other := range map[string]answer{
			"amount":          w.budi.pay(w.sari, "100", key),
			"payee":           w.budi.pay(w.tono, "10", key),
			"asset":           w.budi.pay(w.sari, "10", key, in{"asset": "USD"}),
			"memo":            w.budi.pay(w.sari, "10", key, in{"memo": "x"}),
			"reference":       w.budi.pay(w.sari, "10", key, in{"reference": "x"}),
			"metadata":        w.budi.pay(w.sari, "10", key, in{"metadata": in{"x": "x"}}),
			"expectedVersion": w.budi.pay(w.sari, "10", key, in{"expectedVersion": 1}),
			"retryRefused":    w.budi.pay(w.sari, "11", key, in{"retryRefused": true}),
			"a second leg":    w.budi.post([]in{transferLeg(w.budi, w.sari, "10"), transferLeg(w.budi, w.sari, "10")}, key),
			"a withdrawal":    w.budi.withdraw(w.budi, "10", key),
			"a hold":          w.budi.hold(w.budi, w.sari, "10", key),
			"a refund":        w.budi.refund(id, key),
		} {
			require.Equal(t, "IDEMPOTENCY_KEY_REUSED", other.verdict(), difference)
		}
		w.budi.wallet().shows(in{"balance": "90", "held": "0"})
		w.budi.pay(w.sari, "10", key).gets(replayed)
	})
}

func TestEachOwnerHasAKeySpaceAndServicesShareOne(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, w *world) {
		key := newKey()
		w.bank.deposit(w.budi, "10", key).succeeds()
		w.caller("another service", auth.Write).deposit(w.budi, "10", key).gets(replayed)
		w.admin.deposit(w.budi, "10", key).gets(replayed)
		w.open(w.sari)

		w.budi.pay(w.sari, "10", key).succeeds()
		w.sari.pay(w.budi, "4", key).succeeds()

		w.budi.has("4")
		w.caller("budi", auth.Write).pay(w.sari, "10", key).gets("IDEMPOTENCY_KEY_REUSED")
	})
}

func TestARefusalIsRememberedUntilItsSenderRetriesIt(t *testing.T) {
	onEachEngine(t, func(t *testing.T, w *world) {
		w.fund(w.budi, "5")
		key, retry := newKey(), in{"retryRefused": true}
		first := w.budi.withdraw(w.budi, "10", key).gets("INSUFFICIENT_BALANCE").shows(in{"replayed": false})
		w.fund(w.budi, "95")

		w.budi.via(1).withdraw(w.budi, "10", key).shows(in{"replayed": true, "error": first.at("error").data})
		w.budi.has("100")

		answers := race(10, func(i int) answer { return w.budi.via(i).withdraw(w.budi, "10", key, retry) })
		require.Equal(t, tally{ok: 1, replayed: 9}, answers)
		w.budi.withdraw(w.budi, "10", key).gets(replayed)
		w.budi.has("90")
	})
}

func TestEveryRefusalThatRestsOnStateIsRemembered(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, w *world) {
		w.fund(w.budi, "100")
		noPayee, noAsset, forbidden := newKey(), newKey(), newKey()
		gems := in{"asset": "GEMS." + w.id}
		w.budi.pay(w.sari, "10", noPayee).gets("NOT_FOUND")
		w.bank.deposit(w.budi, "10", gems, noAsset).gets("UNKNOWN_ASSET")
		w.define("GEMS", 0)
		w.bank.deposit(w.budi, "10", gems).succeeds()
		w.budi.withdraw(w.budi, "1", gems, forbidden).gets("FORBIDDEN")

		w.open(w.sari)
		w.define("GEMS", 0, in{"ownersMayWithdraw": true})

		w.budi.pay(w.sari, "10", noPayee).gets("NOT_FOUND").shows(in{"replayed": true})
		w.bank.deposit(w.budi, "10", gems, noAsset).gets("UNKNOWN_ASSET").shows(in{"replayed": true})
		w.budi.withdraw(w.budi, "1", gems, forbidden).gets("FORBIDDEN").shows(in{"replayed": true})
	})
}

func TestMalformedInputAndAMissingRoleLeaveTheKeyFree(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, w *world) {
		w.fund(w.budi, "100")
		key := newKey()

		w.budi.withdraw(w.budi, "ten", key).gets("INVALID_INPUT")
		w.budi.withdraw(w.budi, "10.5", key).gets("INVALID_INPUT")
		w.budi.deposit(w.budi, "10", key).gets("FORBIDDEN")

		w.budi.outcome(key).isNull()
		w.budi.withdraw(w.budi, "10", key).succeeds()
	})
}

func TestASuccessReplaysWhateverHasHappenedSince(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, w *world) {
		w.fund(w.budi, "10")
		request := merge(newKey(), []in{{"expectedVersion": w.budi.wallet().at("version").data}})
		id := w.budi.withdraw(w.budi, "10", request).id()
		w.bank.setStatus(w.budi, "CLOSED").succeeds()

		w.budi.withdraw(w.budi, "10", request).gets(replayed).shows(in{"transaction.id": id, "wallets.0.balance": "0"})
	})
}

func TestOutcomeTellsWhatBecameOfAKey(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, w *world) {
		deposited, reserved, refused := newKey(), newKey(), newKey()
		transaction := w.bank.deposit(w.budi, "10", deposited).id()
		w.open(w.sari)
		hold := w.budi.hold(w.budi, w.sari, "10", reserved).id()
		w.budi.pay(w.sari, "1", refused).gets("INSUFFICIENT_BALANCE")

		w.auditor.outcome(deposited).shows(in{"result.id": transaction, "error": nil})
		w.budi.outcome(reserved).shows(in{"result.id": hold, "error": nil})
		w.auditor.outcome(reserved, w.budi).shows(in{"result.id": hold})
		w.budi.outcome(refused).shows(in{"result": nil, "error.available": "0"})
		w.budi.outcome(deposited).isNull()
		w.auditor.outcome(reserved).isNull()
		w.sari.outcome(reserved, w.budi).isNull()
	})
}
