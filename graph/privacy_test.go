package graph_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2/ast"
)

// everyPath returns fragments, named such as Wallet3, that select every field of a type to that
// many levels. They come from the schema, so a new field is covered on the day it is added.
func everyPath(schema *ast.Schema, roots ...string) string {
	const depth = 6
	var document strings.Builder
	written := map[string]bool{}
	var fragment func(name string, levels int) string
	fragment = func(name string, levels int) string {
		label := fmt.Sprint(name, levels)
		if written[label] {
			return "..." + label
		}
		written[label] = true
		selections := []string{"__typename"}
		for _, object := range schema.GetPossibleTypes(schema.Types[name]) {
			for _, field := range object.Fields {
				selection := object.Name + "_" + field.Name + ": " + field.Name
				if field.Arguments.ForName("time") != nil {
					selection += `(time: "2200-01-01T00:00:00Z")`
				}
				if !schema.Types[field.Type.Name()].IsLeafType() {
					if levels == 0 || field.Name == "edges" {
						continue
					}
					selection += " { " + fragment(field.Type.Name(), levels-1) + " }"
				}
				selections = append(selections, "... on "+object.Name+" { "+selection+" }")
			}
		}
		fmt.Fprintf(&document, "fragment %s on %s { %s }\n", label, name, strings.Join(selections, " "))
		return "..." + label
	}
	for _, root := range roots {
		spread := fragment(root, depth)
		fmt.Fprintf(&document, "fragment every%s on %[1]s { %s }\n", root, spread)
	}
	return document.String()
}

func TestNoPathThroughTheGraphShowsAnotherOwnersSecrets(t *testing.T) {
	onFreshDatabases(t, func(t *testing.T, w *world) {
		s := newScene(t, w)
		sale := w.bank.post([]in{transferLeg(w.budi, w.sari, "500"), transferLeg(w.sari, w.tono, "313")},
			in{"idempotencyKey": "service's key", "metadata": in{"a": "service's secret"}}).id()
		feeRefund := w.bank.refund(sale, in{"leg": 1, "amount": "212"}).id()
		roots := []string{"wallets { ...everyWalletConnection }"}
		for i, id := range []string{
			w.budi.walletID(), w.sari.walletID(), w.tono.walletID(),
			s.payment, s.refund, s.hold, s.capture, s.entry, s.schedule, s.endpoint, s.delivery, sale, feeRefund,
		} {
			roots = append(roots, fmt.Sprintf("n%d: node(id: %q) { ...everyNode }", i, id))
		}
		document := "{ " + strings.Join(roots, " ") + " }" + everyPath(w.gateways[0].schema.Schema(), "Node", "WalletConnection")

		quoted := func(text string) string { return `"` + text + `"` }
		knownTo := map[string][]caller{
			quoted(w.budi.balance()): {w.budi}, "payer's secret": {w.budi}, s.paymentKey["idempotencyKey"].(string): {w.budi}, s.schedule: {w.budi},
			quoted(w.sari.balance()): {w.sari}, "payee's secret": {w.sari},
			quoted(w.tono.balance()): {w.tono},
			quoted("500"):            {w.budi, w.sari}, w.budi.Subject: {w.budi, w.sari},
			quoted("313"): {w.sari, w.tono}, quoted("212"): {w.sari, w.tono}, feeRefund: {w.sari, w.tono}, w.tono.Subject: {w.sari, w.tono},
			"service's key": {}, "service's secret": {}, w.bank.Subject: {},
		}
		for _, c := range []caller{w.budi, w.sari, w.tono, w.auditor} {
			seen := c.send(document).succeeds().String()
			for secret, insiders := range knownTo {
				require.Equal(t, c == w.auditor || slices.Contains(insiders, c), strings.Contains(seen, secret), "whether %s sees %s", c.Subject, secret)
			}
			require.NotContains(t, seen, "example.com/hook")
		}
	})
}

func TestAPayloadAndItsReplayShowOnlyTheCallersWallets(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, w *world) {
		w.fund(w.budi, "100")
		w.open(w.sari)
		payers, payees, key := in{"wallets.*.owner": list(w.budi.Subject)}, in{"wallets.*.owner": list(w.sari.Subject)}, newKey()

		payment := w.budi.pay(w.sari, "10", key).shows(payers).id()
		w.budi.pay(w.sari, "10", key).gets(replayed).shows(payers)
		w.sari.refund(payment).shows(payees)
		w.sari.capture(w.budi.hold(w.budi, w.sari, "10").shows(payers).id()).shows(payees)
		w.sari.release(w.budi.hold(w.budi, w.sari, "10", in{"metadata": in{"a": "b"}}).id()).shows(in{"wallets": list(), "hold.metadata": nil})
	})
}

func TestARefusalDoesNotShowAnotherOwnersRoom(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, w *world) {
		w.fund(w.budi, "1000")
		w.fund(w.sari, "23")
		w.limit(w.sari, in{"maxBalance": "100"})
		key := newKey()
		discreet := in{"error.limit": "MAX_BALANCE", "error.remaining": nil, "error.message": "this would exceed the wallet's maximum balance"}

		w.budi.pay(w.sari, "78", key).shows(discreet)
		w.budi.pay(w.sari, "78", key).shows(discreet)
		w.budi.outcome(key).shows(discreet)
		w.auditor.outcome(key, w.budi).shows(in{"error.remaining": "77"})
	})
}

func TestARequestThatFailsAnywayCannotProbeAnotherOwnersRoom(t *testing.T) {
	onEachEngine(t, func(t *testing.T, w *world) {
		w.fund(w.budi, "1000")
		w.open(w.sari, w.tono)
		w.limit(w.sari, in{"maxBalance": "100"})
		w.limit(w.tono, in{"maxBalance": "0"})

		for way, probe := range map[string]func(amount string) answer{
			"check": func(amount string) answer { return w.budi.check(transferLeg(w.budi, w.sari, amount)) },
			"a later leg that names no wallet": func(amount string) answer {
				return w.budi.post([]in{transferLeg(w.budi, w.sari, amount), transferLeg(w.budi, in{"owner": "nobody"}, "1")})
			},
			"a later leg to a full wallet": func(amount string) answer {
				return w.budi.post([]in{transferLeg(w.budi, w.sari, amount), transferLeg(w.budi, w.tono, "1")})
			},
			"a stale version": func(amount string) answer { return w.budi.pay(w.sari, amount, in{"expectedVersion": 99}) },
		} {
			require.Equal(t, probe("100").String(), probe("101").String(), way)
		}
		w.sari.has("0")
	})
}

func TestAPayerCannotEndAHoldByBeingItsPayeeToo(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, w *world) {
		savings := in{"owner": w.budi.Subject, "name": "savings"}
		w.bank.post([]in{depositLeg(w.budi, "100"), depositLeg(savings, "1")}).succeeds()

		w.budi.release(w.budi.hold(w.budi, savings, "10").id()).gets("FORBIDDEN")
		w.budi.capture(w.bank.hold(w.budi, savings, "10").id()).gets("FORBIDDEN")
		w.budi.refund(w.bank.transfer(w.budi, savings, "10").id()).gets("FORBIDDEN")
	})
}
