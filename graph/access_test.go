package graph_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2/ast"

	"dompet/auth"
)

// scene is a world in which Budi, the payer, has dealt in every way with Sari, the payee. Tono is a stranger to it all.
type scene struct {
	*world
	ctx context.Context

	paymentKey, endpointKey             in
	payment, refund, hold, capture      string
	entry, schedule, endpoint, delivery string
}

func newScene(t *testing.T, w *world) *scene {
	s := &scene{world: w, ctx: t.Context(), paymentKey: newKey(), endpointKey: newKey()}
	w.bank.post([]in{depositLeg(w.budi, "7000000"), depositLeg(w.sari, "8000000"), depositLeg(w.tono, "9000000")}).succeeds()
	s.endpoint = s.newEndpoint(w.admin, s.endpointKey).text("endpoint.id")
	s.hold = w.budi.hold(w.budi, w.sari, "10", in{"metadata": in{"a": "payer's secret"}}).id()
	s.payment = w.budi.pay(w.sari, "100", s.paymentKey, in{"metadata": in{"a": "payer's secret"}}).id()
	s.refund = w.sari.refund(s.payment, in{"amount": "1", "metadata": in{"a": "payee's secret"}}).id()
	s.capture = w.sari.capture(s.hold, in{"amount": "1", "keepRemainder": true}).id()
	s.entry = w.budi.query(`wallet(asset: "JPY") { entries { nodes { id } } }`).text("entries.nodes.0.id")
	s.schedule = s.newSchedule(w.budi).text("schedule.id")
	s.delivery = w.admin.query("webhookEndpoints { deliveries { nodes { id } } }").text("0.deliveries.nodes.0.id")
	return s
}

// do sends a mutation that is written out.
func (c caller) do(field, selection string, args ...any) answer {
	return c.send("mutation { it: " + fmt.Sprintf(field, args...) + " { " + selection + " error { code } } }").at("it")
}

func (s *scene) newEndpoint(c caller, key in) answer {
	return c.do(`createWebhookEndpoint(input: {idempotencyKey: %q, url: "https://example.com/hook", events: [HOLD_PLACED]})`,
		"endpoint { id }", key["idempotencyKey"])
}

func (s *scene) newSchedule(c caller) answer {
	return c.do(`createSchedule(input: {idempotencyKey: %q, start: "2100-01-01T00:00", timeZone: "UTC", legs: [
		{transfer: {from: {owner: %q}, to: {owner: %q}, asset: "JPY", amount: "1"}}
	]})`, "schedule { id }", newKey()["idempotencyKey"], s.budi.Subject, s.sari.Subject)
}

// What a caller gets.
const (
	yes       = "yes"
	nothing   = "nothing" // null or an empty list, as if it did not exist
	forbidden = "FORBIDDEN"
	notFound  = "NOT_FOUND"
	badInput  = "BAD_USER_INPUT"
)

// to is what the payer, the payee and a stranger get, and then the read, write and admin roles.
type to [6]string

var (
	everyone    = to{yes, yes, yes, yes, yes, yes}
	bothSee     = to{yes, yes, nothing, yes, yes, yes}
	payerSees   = to{yes, nothing, nothing, yes, yes, yes}
	payeeSees   = to{nothing, yes, nothing, yes, yes, yes}
	adminSees   = to{nothing, nothing, nothing, nothing, nothing, yes}
	payerMay    = to{yes, forbidden, forbidden, forbidden, yes, yes}
	payeeMay    = to{forbidden, yes, notFound, forbidden, yes, yes}
	creatorMay  = to{yes, notFound, notFound, forbidden, yes, yes}
	readersMay  = to{forbidden, forbidden, forbidden, yes, yes, yes}
	servicesMay = to{forbidden, forbidden, forbidden, forbidden, yes, yes}
	adminMay    = to{forbidden, forbidden, forbidden, forbidden, forbidden, yes}
)

// rule is a row of the access table. Its name begins with its root field.
type rule struct {
	name string
	want to
	try  func(caller) answer
}

func (s *scene) readingRules() []rule {
	read := func(path, field string, args ...any) func(caller) answer {
		return func(c caller) answer { return c.query(field, args...).at(path) }
	}
	payer, wallet := s.budi.Subject, s.budi.walletID()
	watch := func(field string, args ...any) func(caller) answer {
		return func(c caller) answer { return c.subscribe(s.ctx, field, args...)().at("id") }
	}
	return []rule{
		{"viewer", everyone, read("subject", "viewer { subject }")},
		{"asset", everyone, read("id", `asset(code: "JPY") { id }`)},
		{"assets", everyone, read("*.id", "assets { id }")},
		{"wallet by id", payerSees, read("id", "wallet(id: %q) { id }", wallet)},
		{"wallet by owner", payerSees, read("id", `wallet(asset: "JPY", owner: %q) { id }`, payer)},
		{"wallets of the payer", payerSees, read("nodes", "wallets(owner: %q) { nodes { id } }", payer)},
		{"transaction", bothSee, read("id", "transaction(id: %q) { id }", s.payment)},
		{"transaction metadata", payerSees, read("metadata", "transaction(id: %q) { metadata }", s.payment)},
		{"transaction key", payerSees, read("idempotencyKey", "transaction(id: %q) { idempotencyKey }", s.payment)},
		{"transaction author", payerSees, read("createdBy", "transaction(id: %q) { createdBy }", s.payment)},
		{"transaction refunds", bothSee, read("refunds.nodes", "transaction(id: %q) { refunds { nodes { id } } }", s.payment)},
		{"transaction refund's metadata", payeeSees, read("refunds.nodes.0.metadata", "transaction(id: %q) { refunds { nodes { metadata } } }", s.payment)},
		{"transaction refunded one's metadata", payerSees, read("legs.0.refundOf.metadata", "transaction(id: %q) { legs { refundOf { metadata } } }", s.refund)},
		{"transaction captured hold", bothSee, read("legs.0.hold", "transaction(id: %q) { legs { hold { id } } }", s.capture)},
		{"transaction captured hold's metadata", payerSees, read("legs.0.hold.metadata", "transaction(id: %q) { legs { hold { metadata } } }", s.capture)},
		{"transactions", readersMay, read("nodes", "transactions { nodes { id } }")},
		{"hold", bothSee, read("id", "hold(id: %q) { id }", s.hold)},
		{"hold metadata", payerSees, read("metadata", "hold(id: %q) { metadata }", s.hold)},
		{"holds", readersMay, read("nodes", "holds { nodes { id } }")},
		{"outcome", payerSees, func(c caller) answer { return c.outcome(s.paymentKey, s.budi).at("result") }},
		{"outcome of a webhook's key", adminSees, func(c caller) answer { return c.outcome(s.endpointKey) }},
		{"schedule", payerSees, read("id", "schedule(id: %q) { id }", s.schedule)},
		{"schedules", payerSees, read("nodes", "schedules { nodes { id } }")},
		{"schedules of the payee's wallet", payerSees, read("nodes", "schedules(walletId: %q) { nodes { id } }", s.sari.walletID())},
		{"webhookEndpoints", adminMay, read("*.id", "webhookEndpoints { id }")},
		{"node asset", everyone, read("id", `node(id: "ast_JPY") { id }`)},
		{"node wallet", payerSees, read("id", "node(id: %q) { id }", wallet)},
		{"node entry", payerSees, read("id", "node(id: %q) { id }", s.entry)},
		{"node transaction", bothSee, read("id", "node(id: %q) { id }", s.payment)},
		{"node hold", bothSee, read("id", "node(id: %q) { id }", s.hold)},
		{"node schedule", payerSees, read("id", "node(id: %q) { id }", s.schedule)},
		{"node endpoint", adminSees, read("id", "node(id: %q) { id }", s.endpoint)},
		{"node delivery", adminSees, read("id", "node(id: %q) { id }", s.delivery)},
		{"walletChanged by id", to{yes, badInput, badInput, yes, yes, yes}, watch("walletChanged(id: %q) { id }", wallet)},
		{"walletChanged by owner", to{yes, forbidden, forbidden, yes, yes, yes}, watch("walletChanged(owner: %q) { id }", payer)},
		{"entryPosted", to{yes, badInput, badInput, yes, yes, yes}, watch("entryPosted(walletId: %q, afterSequence: 0) { id }", wallet)},
	}
}

func (s *scene) writingRules() []rule {
	payer, payee, byID := s.budi, s.sari, in{"id": s.budi.walletID()}
	newHold := func(by caller) string { return by.hold(payer, payee, "1").id() }
	onSchedule := func(field string, creator caller) func(caller) answer {
		return func(c caller) answer { return c.do(field+"(id: %q)", "", s.newSchedule(creator).text("schedule.id")) }
	}
	open := func(input in) func(caller) answer {
		return func(c caller) answer { return c.mutate("openWallet", merge(in{"asset": "USD"}, []in{input})) }
	}
	return []rule{
		{"defineAsset", adminMay, func(c caller) answer { return c.mutate("defineAsset", in{"code": "GEM", "scale": 0}) }},
		{"openWallet of the caller", everyone, open(nil)},
		{"openWallet of the payer", payerMay, open(in{"owner": payer.Subject})},
		{"openWallet with another name", servicesMay, open(in{"name": "savings"})},
		{"setWalletStatus", servicesMay, func(c caller) answer { return c.setStatus(payer, "ACTIVE") }},
		{"setWalletLimits", servicesMay, func(c caller) answer {
			return c.mutate("setWalletLimits", in{"walletId": payer.walletID(), "limits": in{"overdraft": "1"}})
		}},
		{"deposit", servicesMay, func(c caller) answer { return c.deposit(payer, "1") }},
		{"withdraw", payerMay, func(c caller) answer { return c.withdraw(payer, "1") }},
		{"withdraw by id", payerMay, func(c caller) answer { return c.withdraw(byID, "1") }},
		{"withdraw from a wallet that does not exist", to{forbidden, forbidden, forbidden, forbidden, notFound, notFound},
			func(c caller) answer { return c.withdraw(in{"id": "wal_none"}, "1") }},
		{"transfer", payerMay, func(c caller) answer { return c.transfer(payer, payee, "1") }},
		{"transfer that opens a wallet", servicesMay, func(c caller) answer {
			return c.transfer(payer, in{"owner": "newcomer", "openIfMissing": true}, "1")
		}},
		{"check", payerMay, func(c caller) answer { return c.check(withdrawLeg(byID, "1")) }},
		{"post", payerMay, func(c caller) answer { return c.post([]in{transferLeg(byID, payee, "1")}) }},
		{"post with a leg from each", servicesMay, func(c caller) answer {
			return c.post([]in{transferLeg(byID, payee, "1"), withdrawLeg(in{"id": payee.walletID()}, "1")})
		}},
		{"post with a deposit", servicesMay, func(c caller) answer { return c.post([]in{withdrawLeg(payer, "1"), depositLeg(payer, "1")}) }},
		{"post with a capture", payeeMay, func(c caller) answer { return c.post([]in{{"capture": in{"holdId": newHold(payer)}}}) }},
		{"postMany", payerMay, func(c caller) answer { return c.postMany(posting(withdrawLeg(byID, "1"))).at("0") }},
		{"refund", payeeMay, func(c caller) answer { return c.refund(s.payment, in{"amount": "1"}) }},
		{"placeHold", payerMay, func(c caller) answer { return c.hold(byID, payee, "1") }},
		{"placeHold for a payout", servicesMay, func(c caller) answer { return c.hold(payer, nil, "1") }},
		{"captureHold", payeeMay, func(c caller) answer { return c.capture(newHold(payer)) }},
		{"releaseHold", payeeMay, func(c caller) answer { return c.release(newHold(payer)) }},
		{"captureHold that a service placed", to{forbidden, forbidden, notFound, forbidden, yes, yes},
			func(c caller) answer { return c.capture(newHold(s.bank)) }},
		{"releaseHold that a service placed", to{forbidden, forbidden, notFound, forbidden, yes, yes},
			func(c caller) answer { return c.release(newHold(s.bank)) }},
		{"createSchedule", payerMay, s.newSchedule},
		{"pauseSchedule", creatorMay, onSchedule("pauseSchedule", payer)},
		{"resumeSchedule", creatorMay, onSchedule("resumeSchedule", payer)},
		{"cancelSchedule", creatorMay, onSchedule("cancelSchedule", payer)},
		{"cancelSchedule that a service created", to{forbidden, notFound, notFound, forbidden, yes, yes}, onSchedule("cancelSchedule", s.bank)},
		{"createWebhookEndpoint", adminMay, func(c caller) answer { return s.newEndpoint(c, newKey()) }},
		{"updateWebhookEndpoint", adminMay, func(c caller) answer {
			return c.do("updateWebhookEndpoint(input: {id: %q, rotateSecret: true})", "", s.endpoint)
		}},
		{"redeliver", adminMay, func(c caller) answer { return c.do("redeliver(id: %q)", "", s.delivery) }},
		{"deleteWebhookEndpoint", adminMay, func(c caller) answer { return c.do("deleteWebhookEndpoint(id: %q)", "", s.endpoint) }},
	}
}

func (a answer) access() string {
	switch verdict := strings.TrimPrefix(a.verdict(), "error "); {
	case verdict != ok:
		return verdict
	case a.data == nil || jsonOf(a.data) == "[]":
		return nothing
	}
	return yes
}

func TestWhoMayDoWhat(t *testing.T) {
	onFreshDatabases(t, func(t *testing.T, w *world) {
		s, nobody := newScene(t, w), w.budi
		nobody.Caller = auth.Caller{}
		covered := map[string]bool{}

		for _, rule := range append(s.readingRules(), s.writingRules()...) {
			covered[strings.Fields(rule.name)[0]] = true
			assert.Equal(t, "UNAUTHENTICATED", rule.try(nobody).access(), rule.name)
			var got to
			for i, c := range []caller{w.budi, w.sari, w.tono, w.auditor, w.bank, w.admin} {
				got[i] = rule.try(c).access()
			}
			assert.Equal(t, rule.want, got, rule.name)
		}

		schema := w.gateways[0].schema.Schema()
		for _, root := range []*ast.Definition{schema.Query, schema.Mutation, schema.Subscription} {
			for _, field := range root.Fields {
				assert.True(t, covered[field.Name] || strings.HasPrefix(field.Name, "__"), "the access table has no row for %s", field.Name)
			}
		}
	})
}

func TestACallerWithNoTokenMayOnlyIntrospect(t *testing.T) {
	onEachEngine(t, func(t *testing.T, w *world) {
		nobody := w.budi
		nobody.Caller = auth.Caller{}

		nobody.send("{ __typename __schema { queryType { name } } }").shows(in{"__schema.queryType.name": "Query"})
		for _, document := range []string{
			"{ __typename ...on Query { assets { id } } }",
			"{ ...hidden } fragment hidden on Query { ... { assets { id } } }",
			"{ __typename: assets { id } }",
		} {
			require.Equal(t, "UNAUTHENTICATED", nobody.send(document).access(), document)
		}
		w.budi.query("viewer { subject roles }").shows(in{"subject": w.budi.Subject, "roles": list()})
		w.bank.query("viewer { roles }").shows(in{"roles": list("READ", "WRITE")})
	})
}
