package ledger

import (
	"cmp"
	"errors"
	"slices"
)

// Refund links a transaction to one that refunds some of it. There is a link for each
// Owner in a refunded leg, since owners see only their own legs, and one with no Owner.
type Refund struct {
	Head      `bson:",inline"`
	Of        string  `json:"of"`
	By        string  `json:"by"`
	Owner     string  `json:"owner,omitempty"`
	CreatedAt Instant `json:"createdAt"`
}

func (p *poster) refund(m *Move) error {
	original, ok := p.book.Transaction(m.Transaction)
	switch {
	case !ok || m.Leg != nil && *m.Leg >= len(original.Legs):
		return NoSuchLeg(m)
	case m.Leg == nil && m.Amount != nil && len(original.Legs) > 1:
		return m.invalid("leg", errors.New("is needed with an amount, since the transaction has several legs"))
	}
	original.Legs = slices.Clone(original.Legs)
	legsBefore := len(p.transaction.Legs)
	for i := range slices.Backward(original.Legs) {
		if leg := &original.Legs[i]; (m.Leg == nil || *m.Leg == i) && !leg.refundable().IsZero() {
			if err := p.refundLeg(m, leg, i); err != nil {
				return err
			}
		}
	}
	if len(p.transaction.Legs) == legsBefore {
		return Refuse(CodeExceedsRefundable, "nothing is left to refund: it has been refunded in full, or is itself a refund")
	}
	p.book.AmendTransaction(original)
	return nil
}

// NoSuchLeg refuses a refund of something that does not exist, or that its caller may not know of.
func NoSuchLeg(m *Move) error {
	if m.Leg == nil {
		return Refuse(CodeNotFound, "there is no transaction %s", m.Transaction)
	}
	return Refuse(CodeNotFound, "there is no transaction %s with a leg %d", m.Transaction, *m.Leg)
}

func (p *poster) refundLeg(m *Move, leg *Leg, index int) error {
	amount, err := m.AmountAt(leg.Scale, leg.refundable())
	if err != nil {
		return err
	}
	if leg.refundable().Less(amount) {
		return Refuse(CodeExceedsRefundable, "only %s is left to refund", leg.Show(leg.refundable()))
	}
	from, to := p.takeParty(leg.To.Who()), p.takeParty(leg.From.Who())
	if from != nil {
		if err := cmp.Or(from.checkActive(), p.afford(from, amount)); err != nil {
			return err
		}
	}
	leg.Refunded = leg.Refunded.Add(amount)
	return p.pay(Leg{Kind: LegRefund, Amount: amount, RefundOf: m.Transaction, RefundOfLeg: index}, from, to)
}

func (p *poster) linkRefund(leg *Leg) {
	t := p.transaction
	for _, side := range []*Side{{}, leg.From, leg.To} {
		if side != nil {
			id := DeriveID(26, "refund", leg.RefundOf, t.ID, side.Owner)
			p.book.PutRefund(Refund{Head: Head{ID: id}, Of: leg.RefundOf, By: t.ID, Owner: side.Owner, CreatedAt: t.CreatedAt})
		}
	}
}
