package model

import (
	"context"
	"fmt"
	"slices"

	"dompet/ledger"
	"dompet/wallet"
)

// Entry is the GraphQL type of that name.
type Entry struct {
	*ledger.Entry
	scale int
	batch *Batch
}

// Entry wraps an entry.
func (b *Batch) Entry(entry wallet.Entry) *Entry {
	b.transactions.want(entry.Transaction)
	return &Entry{entry.Entry, entry.Scale, b}
}

func (*Entry) IsNode()                        {}
func (e *Entry) WalletID() string             { return e.Wallet() }
func (e *Entry) Amount() ledger.Decimal       { return show(e.Entry.Amount, e.scale) }
func (e *Entry) BalanceAfter() ledger.Decimal { return show(e.Entry.BalanceAfter, e.scale) }

func (e *Entry) Transaction(ctx context.Context) (*Transaction, error) {
	transaction, err := e.batch.transaction(ctx, e.Entry.Transaction)
	if transaction == nil && err == nil {
		err = fmt.Errorf("entry %s has no transaction: run dompet verify", e.ID)
	}
	return transaction, err
}

func (e *Entry) Leg(ctx context.Context) (*Leg, error) {
	transaction, err := e.Transaction(ctx)
	if err != nil {
		return nil, err
	}
	legs := transaction.Legs()
	return legs[slices.IndexFunc(legs, func(leg *Leg) bool { return leg.Index == e.Entry.Leg })], nil
}

func (e *Entry) Counterparty(ctx context.Context) (*Party, error) {
	switch leg, err := e.Leg(ctx); {
	case err != nil:
		return nil, err
	case e.Entry.Amount.IsNegative():
		return leg.To(), nil
	default:
		return leg.From(), nil
	}
}
