package model

import (
	"context"

	"dompet/ledger"
)

// Hold is the GraphQL type of that name.
type Hold struct {
	note
	hold  *ledger.Hold
	batch *Batch
}

// Hold wraps a hold, or nil.
func (b *Batch) Hold(hold *ledger.Hold) *Hold {
	if hold == nil {
		return nil
	}
	b.assets.want(hold.Asset)
	return &Hold{note{&hold.Note}, hold, b}
}

func (*Hold) IsNode()                      {}
func (h *Hold) ID() string                 { return h.hold.ID }
func (h *Hold) From() *Party               { return newParty(&h.hold.From) }
func (h *Hold) To() *Party                 { return newParty(h.hold.To) }
func (h *Hold) Amount() ledger.Decimal     { return show(h.hold.Amount, h.hold.Scale) }
func (h *Hold) Captured() ledger.Decimal   { return show(h.hold.Captured, h.hold.Scale) }
func (h *Hold) Status() ledger.HoldStatus  { return h.hold.Status }
func (h *Hold) CreatedAt() ledger.Instant  { return h.hold.CreatedAt }
func (h *Hold) ExpiresAt() *ledger.Instant { return optional(h.hold.ExpiresAt) }

func (h *Hold) Asset(ctx context.Context) (*Asset, error) { return h.batch.asset(ctx, h.hold.Asset) }
