package graph_test

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/99designs/gqlgen/client"

	"dompet/auth"
	"dompet/ledger"
)

// yen is the asset of every request that names no other.
const yen = "JPY"

// caller sends requests through one gateway. As an input, it is a reference to its subject's main wallet.
type caller struct {
	auth.Caller
	world   *world
	gateway *gateway
}

func (c caller) MarshalJSON() ([]byte, error) { return json.Marshal(in{"owner": c.Subject}) }

func (c caller) walletID() string { return ledger.WalletID(c.Subject, yen, ledger.MainWallet) }

// via picks one of the world's gateways, in turn.
func (c caller) via(i int) caller {
	c.gateway = c.world.gateways[i%len(c.world.gateways)]
	return c
}

// send returns the whole of a response's data.
func (c caller) send(document string, variables ...in) answer {
	response, err := c.gateway.client.RawPost(document, func(r *client.Request) {
		r.Variables = merge(in{}, variables)
		r.HTTP = r.HTTP.WithContext(auth.WithCaller(r.HTTP.Context(), c.Caller))
	})
	a := answer{t: c.world.t}
	if err == nil && response.Errors != nil {
		err = json.Unmarshal(response.Errors, &a.errors)
	}
	if err != nil {
		a.errors = []failure{{Message: err.Error()}}
		return a
	}
	a.data = response.Data
	return a
}

// query returns the value of one root field. Its arguments are formatted as by [fmt.Sprintf].
func (c caller) query(field string, args ...any) answer {
	return c.send("{ it: " + fmt.Sprintf(field, args...) + " }").at("it")
}

const (
	refusalFields = `{
		__typename code message leg
		... on InsufficientBalance { walletId available requested }
		... on VersionMismatch { walletId currentVersion }
		... on InvalidInput { field }
		... on LimitExceeded { walletId limit remaining }
	}`
	walletFields = `{
		id owner name balance held available version status
		limits { overdraft maxBalance perTransaction perDay perMonth timeZone acceptsOwnerPayments }
	}`
	transactionFields = `{
		id memo reference metadata createdAt createdBy idempotencyKey
		legs { index kind from { owner } to { owner } amount refunded }
	}`
	holdFields = `{ id status amount captured memo reference metadata createdAt expiresAt from { owner } to { owner } }`

	posted = `transaction ` + transactionFields + ` wallets { id owner balance held available } replayed`
	held   = `hold ` + holdFields + ` wallets { id owner balance held available } replayed`
)

var payloads = map[string]string{
	"deposit": posted, "withdraw": posted, "transfer": posted, "post": posted, "refund": posted, "captureHold": posted,
	"placeHold": held, "releaseHold": held,
	"openWallet":      "created wallet " + walletFields,
	"setWalletStatus": "wallet " + walletFields,
	"setWalletLimits": "wallet " + walletFields,
	"defineAsset":     "asset { id code name scale ownersMayTransfer ownersMayWithdraw }",
}

// mutate returns the payload of one mutation.
func (c caller) mutate(field string, input in) answer {
	inputType := strings.ToUpper(field[:1]) + field[1:] + "Input"
	document := fmt.Sprintf("mutation($input: %s!) { it: %s(input: $input) { %s error %s } }", inputType, field, payloads[field], refusalFields)
	return c.send(document, in{"input": input}).at("it")
}

// keyed is mutate under a new idempotency key, unless more has one.
func (c caller) keyed(field string, input in, more []in) answer {
	return c.mutate(field, merge(merge(newKey(), []in{input}), more))
}

func (c caller) deposit(to any, amount any, more ...in) answer {
	return c.keyed("deposit", in{"to": to, "asset": yen, "amount": amount}, more)
}

func (c caller) withdraw(from any, amount any, more ...in) answer {
	return c.keyed("withdraw", in{"from": from, "asset": yen, "amount": amount}, more)
}

func (c caller) transfer(from, to any, amount any, more ...in) answer {
	return c.keyed("transfer", in{"from": from, "to": to, "asset": yen, "amount": amount}, more)
}

// pay transfers from the caller's own wallet.
func (c caller) pay(to any, amount any, more ...in) answer { return c.transfer(c, to, amount, more...) }

// hold places a hold, or with a nil payee a payout.
func (c caller) hold(from, to any, amount any, more ...in) answer {
	return c.keyed("placeHold", in{"from": from, "to": to, "asset": yen, "amount": amount}, more)
}

func (c caller) capture(holdID string, more ...in) answer {
	return c.keyed("captureHold", in{"holdId": holdID}, more)
}

func (c caller) release(holdID string, more ...in) answer {
	return c.keyed("releaseHold", in{"holdId": holdID}, more)
}

func (c caller) refund(transactionID string, more ...in) answer {
	return c.keyed("refund", in{"transactionId": transactionID}, more)
}

func (c caller) post(legs []in, more ...in) answer { return c.keyed("post", in{"legs": legs}, more) }

func (c caller) postMany(inputs ...in) answer {
	document := "mutation($inputs: [PostInput!]!) { it: postMany(inputs: $inputs) { " + posted + " error " + refusalFields + " } }"
	return c.send(document, in{"inputs": inputs}).at("it")
}

func (c caller) check(legs ...in) answer {
	return c.send("query($legs: [LegInput!]!) { error: check(legs: $legs) "+refusalFields+" }", in{"legs": legs})
}

func (c caller) setStatus(owner caller, status string) answer {
	return c.mutate("setWalletStatus", in{"walletId": owner.walletID(), "status": status})
}

// wallet reads the caller's main wallet.
func (c caller) wallet(asset ...in) answer {
	return c.query("wallet(asset: %q) %s", merge(in{"asset": yen}, asset)["asset"], walletFields)
}

func (c caller) balance(asset ...in) string { return c.wallet(asset...).text("balance") }

// has requires the balance of the caller's main wallet, through every gateway.
func (c caller) has(balance string, asset ...in) {
	c.world.t.Helper()
	for i := range c.world.gateways {
		c.via(i).wallet(asset...).shows(in{"balance": balance})
	}
}

func depositLeg(to any, amount string, more ...in) in {
	return in{"deposit": merge(in{"to": to, "asset": yen, "amount": amount}, more)}
}

func withdrawLeg(from any, amount string, more ...in) in {
	return in{"withdraw": merge(in{"from": from, "asset": yen, "amount": amount}, more)}
}

func transferLeg(from, to any, amount string, more ...in) in {
	return in{"transfer": merge(in{"from": from, "to": to, "asset": yen, "amount": amount}, more)}
}

// posting is an item of postMany.
func posting(legs ...in) in { return merge(newKey(), []in{{"legs": legs}}) }
