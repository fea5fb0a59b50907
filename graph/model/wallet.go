package model

import (
	"context"

	"dompet/ledger"
)

// Wallet is the GraphQL type of that name.
type Wallet struct {
	*ledger.Wallet
	batch *Batch
}

// Wallet wraps a wallet, or nil.
func (b *Batch) Wallet(w *ledger.Wallet) *Wallet {
	if w == nil {
		return nil
	}
	b.assets.want(w.Asset)
	return &Wallet{w, b}
}

func (*Wallet) IsNode()                     {}
func (w *Wallet) Balance() ledger.Decimal   { return show(w.Wallet.Balance, w.Scale) }
func (w *Wallet) Held() ledger.Decimal      { return show(w.Wallet.Held, w.Scale) }
func (w *Wallet) Available() ledger.Decimal { return show(w.Wallet.Available(), w.Scale) }
func (w *Wallet) Limits() *WalletLimits     { return newLimits(w.Wallet.Limits, w.Scale) }

func (w *Wallet) Asset(ctx context.Context) (*Asset, error) {
	return w.batch.asset(ctx, w.Wallet.Asset)
}

func (w *Wallet) BalanceAt(ctx context.Context, time ledger.Instant) (ledger.Decimal, error) {
	balance, err := w.batch.service.BalanceAt(ctx, w.Wallet, time)
	return show(balance, w.Scale), err
}

func (w *Wallet) Entries(ctx context.Context, first int, after *string, since, until *ledger.Instant, order Order) (*EntryConnection, error) {
	page, err := w.batch.service.Entries(ctx, w.Wallet, Period(since, until, order), Paging(first, after))
	return Connect(page, w.batch.next().Entry), err
}

func (w *Wallet) Holds(ctx context.Context, first int, after *string, status *ledger.HoldStatus) (*HoldConnection, error) {
	page, err := w.batch.service.HoldsOf(ctx, w.batch.caller, w.Wallet, status, Paging(first, after))
	return Connect(page, w.batch.next().Hold), err
}

// Party is the GraphQL type of that name.
type Party struct{ WalletID, Owner string }

func newParty(party *ledger.Party) *Party {
	if party == nil {
		return nil
	}
	return &Party{party.Wallet, party.Owner}
}
