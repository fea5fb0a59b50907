//go:build linux

package chaos

import "github.com/anishathalye/porcupine"

const (
	circleWallets = 3
	outside       = -1 // in place of a wallet
)

// A kind of leg has the name of the mutation that makes it.
const (
	deposit     = "deposit"
	withdraw    = "withdraw"
	transfer    = "transfer"
	refund      = "refund"
	placeHold   = "placeHold"
	captureHold = "captureHold"
	releaseHold = "releaseHold"
	// expireHold is no request. It stands in a history for all the time in which a hold may lapse.
	expireHold = "expireHold"
)

// leg is one step of a posting, between two wallets of a circle.
type leg struct {
	kind     string
	from, to int
	amount   int64
	of       string // the hold or the transaction that it draws on
	keep     bool   // the rest of the hold, after a capture
	lapses   bool   // the hold, after a second
}

func (l leg) movesMoney() bool {
	return l.kind != placeHold && l.kind != releaseHold && l.kind != expireHold
}

// posting is what a client asked under one idempotency key, and the definite answer.
type posting struct {
	key  string
	legs []leg
	answer
}

// answer is the id of a transaction or a hold, or else the code of a refusal.
type answer struct{ id, refusal string }

// reading is what a client saw of one wallet.
type reading struct {
	wallet        int
	balance, held int64
}

// book is what a circle would hold if its requests ran one at a time. It shares no code with the ledger.
type book struct {
	overdraft     int64
	balance, held [circleWallets]int64
	claims        *claim
}

// claim is what remains of a hold, or can still be refunded of a payment. A newer claim hides an older one.
type claim struct {
	id        string
	remaining int64
	older     *claim
}

func (b *book) remaining(id string) (amount int64, known bool) {
	for c := b.claims; c != nil; c = c.older {
		if c.id == id {
			return c.remaining, true
		}
	}
	return 0, false
}

func (b *book) leave(id string, remaining int64) { b.claims = &claim{id, remaining, b.claims} }

// post returns the book after a posting, and the refusal that it must get, if any.
func (b book) post(p posting) (_ book, refusal string) {
	before := b
	for _, l := range p.legs {
		if refusal := b.apply(l); refusal != "" {
			return before, refusal
		}
	}
	if l := p.legs[0]; l.kind == placeHold || l.kind == transfer {
		b.leave(p.id, l.amount)
	}
	return b, ""
}

func (b *book) apply(l leg) (refusal string) {
	if l.of != "" {
		if refusal := b.draw(l); refusal != "" {
			return refusal
		}
	}
	if l.from != outside && b.balance[l.from]-b.held[l.from]+b.overdraft < l.amount {
		return "INSUFFICIENT_BALANCE"
	}
	if l.kind == placeHold {
		b.held[l.from] += l.amount
		return ""
	}
	if l.from != outside {
		b.balance[l.from] -= l.amount
	}
	if l.to != outside {
		b.balance[l.to] += l.amount
	}
	return ""
}

// draw takes a leg's amount from the hold or the payment that it names.
func (b *book) draw(l leg) (refusal string) {
	remaining, known := b.remaining(l.of)
	switch {
	case !known:
		return "NOT_FOUND"
	case l.kind == refund && remaining < l.amount:
		return "EXCEEDS_REFUNDABLE"
	case l.kind == refund:
		b.leave(l.of, remaining-l.amount)
		return ""
	case remaining == 0 && l.kind != expireHold:
		return "HOLD_ENDED"
	case remaining < l.amount:
		return "EXCEEDS_HOLD"
	}
	freed := remaining
	if l.keep {
		freed = l.amount
	}
	b.held[l.from] -= freed
	b.leave(l.of, remaining-freed)
	return ""
}

// model tells porcupine which answers are right. An operation is a reading, or the postings of one request.
func model(overdraft int64) porcupine.Model {
	return porcupine.Model{
		Init: func() any { return book{overdraft: overdraft} },
		Step: func(state, operation, _ any) (bool, any) {
			b := state.(book)
			if seen, ok := operation.(reading); ok {
				return seen.balance == b.balance[seen.wallet] && seen.held == b.held[seen.wallet], b
			}
			for _, p := range operation.([]posting) {
				var refusal string
				if b, refusal = b.post(p); refusal != p.refusal {
					return false, b
				}
			}
			return true, b
		},
		// Porcupine compares only books made by the same operations, which leave the same claims in any order.
		Equal: func(a, b any) bool { return a.(book).balance == b.(book).balance && a.(book).held == b.(book).held },
	}
}
