package graph_test

import (
	"cmp"
	"slices"
)

// books is a model of the ledger that shares no code with it. It keeps facts, and adds them up whenever it is asked.
type books struct {
	now      int // in hours
	accounts [3]account
	holds    []reservation
	payments []payment
}

// outside stands for an account in money that enters or leaves.
const outside = -1

// An account's limits are zero for none.
type account struct {
	frozen                        bool
	overdraft, maxBalance, perDay int
}

type reservation struct {
	id               string
	from, to         int
	amount, captured int
	at, expires      int
	ended            bool
}

type payment struct {
	transaction      string
	leg              int
	kind             string
	from, to         int
	amount, refunded int
	at               int
}

// order is one leg that is asked for. For a capture or refund, of indexes the holds or payments, and a zero amount means the rest.
type order struct {
	kind          string
	from, to      int
	amount, of    int
	keepRemainder bool
}

func (b books) clone() books {
	b.holds, b.payments = slices.Clone(b.holds), slices.Clone(b.payments)
	return b
}

func (b *books) pending(h reservation) bool { return !h.ended && b.now < h.expires }

func (b *books) balance(who int) (sum int) {
	for _, p := range b.payments {
		if p.to == who {
			sum += p.amount
		}
		if p.from == who {
			sum -= p.amount
		}
	}
	return sum
}

func (b *books) held(who int) (sum int) {
	for _, h := range b.holds {
		if h.from == who && b.pending(h) {
			sum += h.amount - h.captured
		}
	}
	return sum
}

func (b *books) available(who int) int {
	return b.balance(who) - b.held(who) + b.accounts[who].overdraft
}

func (b *books) spentToday(who int) (sum int) {
	for _, p := range b.payments {
		if p.from == who && p.kind == "move" && p.at/24 == b.now/24 {
			sum += p.amount
		}
	}
	for _, h := range b.holds {
		if h.from == who && h.at/24 == b.now/24 {
			sum += h.amount
		}
	}
	return sum
}

// objections are the refusals that would be right. The ledger may give any one of them.
type objections []string

func (o *objections) add(code string, applies bool) {
	if applies {
		*o = append(*o, code)
	}
}

func (b *books) objectToDebit(o *objections, from, amount int, isSpending bool) {
	if from == outside {
		return
	}
	a := b.accounts[from]
	o.add("WALLET_FROZEN", a.frozen)
	o.add("INSUFFICIENT_BALANCE", b.available(from) < amount)
	o.add("LIMIT_EXCEEDED", isSpending && a.perDay != 0 && b.spentToday(from)+amount > a.perDay)
}

func (b *books) hold(h reservation) (o objections) {
	b.objectToDebit(&o, h.from, h.amount, true)
	b.holds = append(b.holds, h)
	return o
}

func (b *books) release(index int) (o objections) {
	o.add("HOLD_ENDED", !b.pending(b.holds[index]))
	b.holds[index].ended = true
	return o
}

// pay applies a leg whether or not it objects, so it is called on a clone.
func (b *books) pay(leg order) (o objections) {
	p := payment{kind: leg.kind, from: leg.from, to: leg.to, amount: leg.amount, at: b.now}
	switch leg.kind {
	case "move":
		b.objectToDebit(&o, p.from, p.amount, true)
	case "capture":
		h := &b.holds[leg.of]
		p.from, p.to, p.amount = h.from, h.to, cmp.Or(leg.amount, h.amount-h.captured)
		o.add("HOLD_ENDED", !b.pending(*h))
		h.captured += p.amount
		o.add("EXCEEDS_HOLD", h.captured > h.amount)
		h.ended = !leg.keepRemainder || h.captured == h.amount
	case "refund":
		paid := &b.payments[leg.of]
		p.from, p.to, p.amount = paid.to, paid.from, cmp.Or(leg.amount, paid.amount-paid.refunded)
		paid.refunded += p.amount
		o.add("EXCEEDS_REFUNDABLE", paid.kind == "refund" || p.amount == 0 || paid.refunded > paid.amount)
		b.objectToDebit(&o, p.from, p.amount, false)
	}
	b.payments = append(b.payments, p)
	if p.to != outside {
		most := b.accounts[p.to].maxBalance
		o.add("LIMIT_EXCEEDED", most != 0 && b.balance(p.to) > most)
	}
	return o
}
