package graph_test

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// machine sends random requests through two gateways, and requires the model's answers.
type machine struct {
	*world
	t      *rapid.T
	clocks []*clock
	owners []caller
	books  books
	// sent holds each request so far, to be sent again.
	sent []func(caller)
	seen tally
}

func TestRandomRequestsAgreeWithASimpleModel(t *testing.T) {
	onFreshDatabases(t, func(t *testing.T, w *world) {
		w, clocks := w.withClocks(t, noon, noon)
		seen := tally{}

		rapid.Check(t, func(t *rapid.T) {
			m := &machine{world: newWorld(t, w.db, w.gateways...), t: t, clocks: clocks, seen: seen}
			m.owners = []caller{m.budi, m.sari, m.tono}
			for who := range m.owners {
				m.submit([]order{{kind: "move", from: outside, to: who, amount: 50}})
			}
			t.Repeat(map[string]func(*rapid.T){
				"": m.compare, "post": m.post, "post more": m.post, "post yet more": m.post,
				"hold": m.hold, "hold more": m.hold, "release": m.release, "configure": m.configure, "repeat": m.repeat,
			})
		})

		for _, verdict := range []string{ok, "INSUFFICIENT_BALANCE", "LIMIT_EXCEEDED", "WALLET_FROZEN", "HOLD_ENDED", "EXCEEDS_HOLD", "EXCEEDS_REFUNDABLE"} {
			require.Positive(t, seen[verdict], "no request got %s, so the run proves too little", verdict)
		}
		t.Log(seen)
		require.NoError(t, verify(t.Context(), w.gateways[0]))
	})
}

func (m *machine) pick(label string, from, to int) int {
	return rapid.IntRange(from, to).Draw(m.t, label)
}

// recent picks one of n items, mostly a late one.
func (m *machine) recent(n int) int { return n - 1 - m.pick("age", 0, n-1) }

// someHold mostly picks one that is pending.
func (m *machine) someHold() int {
	if i := slices.IndexFunc(m.books.holds, m.books.pending); i >= 0 && m.pick("any hold", 0, 4) < 4 {
		return i
	}
	return m.recent(len(m.books.holds))
}

func (m *machine) wait(hours int) {
	m.books.now += hours
	for _, c := range m.clocks {
		c.set(time.Date(2100, time.January, 1, m.books.now, 0, 0, 0, time.UTC).Format(time.RFC3339))
	}
}

// service lets time pass first, so that a request can meet holds that no read has found lapsed.
func (m *machine) service() caller {
	m.wait(m.pick("hours", 0, 3))
	return m.bank.via(m.pick("gateway", 0, 1))
}

func (m *machine) ref(who int) any {
	switch {
	case who == outside:
		return nil
	case m.pick("by id", 0, 1) == 1 && who < len(m.books.payments): // once its first deposit has opened it
		return in{"id": m.owners[who].walletID()}
	}
	return m.owners[who]
}

// other picks an account, or the outside, that is not who.
func (m *machine) other(who int) int { return (who+1+m.pick("other", 1, 3))%4 - 1 }

// expect sends a request under a new key, and reports whether it succeeded.
func (m *machine) expect(c caller, objections objections, send func(c caller, key in) answer) (answer, bool) {
	key := newKey()
	first := send(c, key)
	m.seen[first.verdict()]++
	if objections == nil {
		first.succeeds()
	} else {
		require.Contains(m.t, objections, first.verdict(), "%v", first)
	}
	m.sent = append(m.sent, func(c caller) { send(c, key).shows(in{"replayed": true, "error": first.at("error").data}) })
	return first, objections == nil
}

func (m *machine) post(*rapid.T) {
	orders := make([]order, m.pick("legs", 1, 3))
	for i := range orders {
		switch kind := m.pick("kind", 0, 2); {
		case kind == 0 && slices.ContainsFunc(m.books.holds, m.books.pending):
			orders[i] = order{kind: "capture", of: m.someHold(), amount: m.pick("amount", 0, 20), keepRemainder: m.pick("keep", 0, 1) == 0}
		case kind == 1:
			orders[i] = order{kind: "refund", of: m.recent(len(m.books.payments)), amount: m.pick("amount", 0, 20)}
		default:
			from := m.pick("from", outside, 2)
			orders[i] = order{kind: "move", from: from, to: m.other(from), amount: m.pick("amount", 1, 60)}
		}
	}
	m.submit(orders)
}

func (m *machine) submit(orders []order) {
	c := m.service()
	next := m.books.clone()
	var objections objections
	var legs []in
	for _, o := range orders {
		if legs = append(legs, m.leg(o)); objections == nil {
			objections = next.pay(o)
		}
	}
	if posted, ok := m.expect(c, objections, func(c caller, key in) answer { return c.post(legs, key) }); ok {
		for i := range orders {
			p := &next.payments[len(m.books.payments)+i]
			p.transaction, p.leg = posted.id(), i
		}
		m.books = next
	}
}

func (m *machine) leg(o order) in {
	switch amount := strconv.Itoa(o.amount); {
	case o.kind == "capture":
		return in{"capture": in{"holdId": m.books.holds[o.of].id, "amount": unlessZero(o.amount), "keepRemainder": o.keepRemainder}}
	case o.kind == "refund":
		paid := m.books.payments[o.of]
		return in{"refund": in{"transactionId": paid.transaction, "leg": paid.leg, "amount": unlessZero(o.amount)}}
	case o.from == outside:
		return depositLeg(m.ref(o.to), amount)
	case o.to == outside:
		return withdrawLeg(m.ref(o.from), amount)
	default:
		return transferLeg(m.ref(o.from), m.ref(o.to), amount)
	}
}

func unlessZero(amount int) any {
	if amount == 0 {
		return nil
	}
	return strconv.Itoa(amount)
}

func (m *machine) hold(*rapid.T) {
	c, payer, hours := m.service(), m.pick("from", 0, 2), 2*m.pick("life", 1, 20)
	h := reservation{from: payer, to: m.other(payer), amount: m.pick("amount", 1, 60), at: m.books.now, expires: m.books.now + hours}
	from, to, next := m.ref(h.from), m.ref(h.to), m.books.clone()
	placed, ok := m.expect(c, next.hold(h), func(c caller, key in) answer {
		return c.hold(from, to, strconv.Itoa(h.amount), in{"expiresInSeconds": hours * 3600}, key)
	})
	if ok {
		next.holds[len(next.holds)-1].id = placed.id()
		m.books = next
	}
}

func (m *machine) release(t *rapid.T) {
	if len(m.books.holds) == 0 {
		t.Skip("there is no hold yet")
	}
	index, c := m.someHold(), m.service()
	m.expect(c, m.books.release(index), func(c caller, key in) answer { return c.release(m.books.holds[index].id, key) })
}

func (m *machine) configure(*rapid.T) {
	who := m.pick("who", 0, 2)
	a := account{
		frozen: m.pick("frozen", 0, 3) == 3, overdraft: 20 * m.pick("overdraft", 0, 2),
		maxBalance: 60 * m.pick("maxBalance", 0, 2), perDay: 30 * m.pick("perDay", 0, 2),
	}
	m.service().setStatus(m.owners[who], map[bool]string{false: "ACTIVE", true: "FROZEN"}[a.frozen]).succeeds()
	m.limit(m.owners[who], in{"overdraft": unlessZero(a.overdraft), "maxBalance": unlessZero(a.maxBalance), "perDay": unlessZero(a.perDay)})
	m.books.accounts[who] = a
}

func (m *machine) repeat(*rapid.T) { m.sent[m.recent(len(m.sent))](m.service()) }

// compare requires the model's figures, whose balances add up to what came in less what went out.
func (m *machine) compare(*rapid.T) {
	for who, owner := range m.owners {
		owner.via(who).query(`wallet(asset: "JPY") { balance held available }`).shows(in{
			"balance": strconv.Itoa(m.books.balance(who)), "held": strconv.Itoa(m.books.held(who)), "available": strconv.Itoa(m.books.available(who)),
		})
	}
}
