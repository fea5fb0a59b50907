package ledger

// LegKind says what sort of movement a leg is.
type LegKind string

// The kinds of leg.
const (
	LegDeposit    LegKind = "DEPOSIT"
	LegWithdrawal LegKind = "WITHDRAWAL"
	LegTransfer   LegKind = "TRANSFER"
	LegCapture    LegKind = "CAPTURE"
	LegRefund     LegKind = "REFUND"
)

// Transaction is movements of money that happened together.
type Transaction struct {
	ID        string `json:"id"`
	Legs      []Leg  `json:"legs"`
	Note      `bson:",inline"`
	Origin    `bson:",inline"`
	Schedule  string  `json:"schedule,omitempty"`
	CreatedAt Instant `json:"createdAt"`
}

// Leg is one movement. From or To is nil for the outside, which has no balance.
type Leg struct {
	Kind         LegKind `json:"kind"`
	From         *Side   `json:"from,omitempty"`
	To           *Side   `json:"to,omitempty"`
	Denomination `bson:",inline"`
	Amount       Amount `json:"amount"`
	Refunded     Amount `json:"refunded"`
	// Hold is what a capture drew on.
	Hold string `json:"hold,omitempty"`
	// RefundOf and RefundOfLeg are what a refund gives back.
	RefundOf    string `json:"refundOf,omitempty"`
	RefundOfLeg int    `json:"refundOfLeg,omitempty"`
}

// Side is a wallet in a leg, with the sequence of the entry that the leg made there.
type Side struct {
	Party    `bson:",inline"`
	Sequence int64 `json:"sequence"`
}

// Who returns the side's party, or nil for the outside.
func (s *Side) Who() *Party {
	if s == nil {
		return nil
	}
	return &s.Party
}

// refundable is how much of the leg can still be given back. A refund cannot be refunded.
func (l *Leg) refundable() Amount {
	if l.Kind == LegRefund {
		return Amount{}
	}
	return l.Amount.Sub(l.Refunded)
}

// Parties returns both sides of each leg, with nil for the outside.
func (t *Transaction) Parties() []*Party {
	parties := make([]*Party, 0, 2*len(t.Legs))
	for i := range t.Legs {
		parties = append(parties, t.Legs[i].From.Who(), t.Legs[i].To.Who())
	}
	return parties
}

// Digest covers all that never changes in a transaction, which is all but its legs' Refunded.
func (t *Transaction) Digest() Digest {
	fields := append(make([]string, 0, 32),
		t.ID, t.Memo, t.Reference, string(t.Metadata), t.Space, t.Key, t.Subject, t.Schedule, number(t.CreatedAt))
	for i := range t.Legs {
		leg := &t.Legs[i]
		fields = append(fields,
			string(leg.Kind), leg.Asset, number(leg.Scale), leg.Amount.String(), leg.Hold, leg.RefundOf, number(leg.RefundOfLeg))
		for _, side := range []*Side{leg.From, leg.To} {
			if side == nil {
				side = &Side{}
			}
			fields = append(fields, side.Wallet, side.Owner, number(side.Sequence))
		}
	}
	return DigestOf("transaction", fields...)
}
