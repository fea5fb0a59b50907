package model

import (
	"context"

	"dompet/ledger"
	"dompet/wallet"
)

// note is the fields that transactions and holds share.
type note struct{ note *ledger.Note }

func (n note) Memo() *string              { return optional(n.note.Memo) }
func (n note) Reference() *string         { return optional(n.note.Reference) }
func (n note) Metadata() *ledger.Metadata { return optional(n.note.Metadata) }

// Transaction is the GraphQL type of that name.
type Transaction struct {
	note
	view  *wallet.Transaction
	batch *Batch
}

// Transaction wraps a transaction, or nil.
func (b *Batch) Transaction(view *wallet.Transaction) *Transaction {
	if view == nil {
		return nil
	}
	for _, leg := range view.Legs {
		b.assets.want(leg.Asset)
		b.holds.want(leg.Hold)
		b.transactions.want(leg.RefundOf)
	}
	b.schedules.want(view.Schedule)
	return &Transaction{note{&view.Note}, view, b}
}

func (*Transaction) IsNode()                     {}
func (t *Transaction) ID() string                { return t.view.ID }
func (t *Transaction) CreatedAt() ledger.Instant { return t.view.CreatedAt }
func (t *Transaction) CreatedBy() *string        { return optional(t.view.Subject) }
func (t *Transaction) IdempotencyKey() *string   { return optional(t.view.Key) }

func (t *Transaction) Legs() []*Leg {
	return All(t.view.Legs, func(leg wallet.Leg) *Leg { return &Leg{leg.Index, leg.Kind, leg.Leg, t.batch} })
}

func (t *Transaction) Schedule(ctx context.Context) (*Schedule, error) {
	return t.batch.schedule(ctx, t.view.Schedule)
}

func (t *Transaction) Refunds(ctx context.Context, first int, after *string) (*TransactionConnection, error) {
	page, err := t.batch.service.Refunds(ctx, t.batch.caller, t.view, Paging(first, after))
	return Connect(page, t.batch.next().Transaction), err
}

// Leg is the GraphQL type of that name.
type Leg struct {
	Index int
	Kind  ledger.LegKind
	leg   *ledger.Leg
	batch *Batch
}

func (l *Leg) From() *Party             { return newParty(l.leg.From.Who()) }
func (l *Leg) To() *Party               { return newParty(l.leg.To.Who()) }
func (l *Leg) Amount() ledger.Decimal   { return show(l.leg.Amount, l.leg.Scale) }
func (l *Leg) Refunded() ledger.Decimal { return show(l.leg.Refunded, l.leg.Scale) }

func (l *Leg) Asset(ctx context.Context) (*Asset, error) { return l.batch.asset(ctx, l.leg.Asset) }
func (l *Leg) Hold(ctx context.Context) (*Hold, error)   { return l.batch.hold(ctx, l.leg.Hold) }

func (l *Leg) RefundOf(ctx context.Context) (*Transaction, error) {
	return l.batch.transaction(ctx, l.leg.RefundOf)
}
