// Package sample lets a test put postings, holds and refunds in a store, a line each.
package sample

import (
	"crypto/rand"
	"testing"

	"github.com/stretchr/testify/require"

	"dompet/auth"
	"dompet/ledger"
	"dompet/store"
	"dompet/wallet"
)

// Admin is the caller that makes every change.
var Admin = auth.Caller{Subject: "sample", Role: auth.Admin}

// Book makes changes that must succeed.
type Book struct {
	*wallet.Service
	t testing.TB
}

// On returns a book that writes to a store.
func On(t testing.TB, records *store.Store) Book {
	return Book{wallet.New(records, wallet.Options{}), t}
}

// Move returns a movement of dollars between owners. An empty one is the outside.
func Move(from, to string, amount ledger.Decimal) ledger.Move {
	return ledger.Movement(ledger.OwnerRef(from), ledger.OwnerRef(to), "USD", amount)
}

// WalletID returns the id of an owner's main wallet of dollars.
func WalletID(owner string) string { return ledger.WalletID(owner, "USD", ledger.MainWallet) }

// Post makes a transaction under a new key, and returns its id.
func (b Book) Post(memo string, moves ...ledger.Move) string {
	posted, err := b.Service.Post(b.t.Context(), Admin, wallet.PostRequest{Key: rand.Text(), Moves: moves, Note: ledger.Note{Memo: memo}})
	require.NoError(b.t, err)
	return posted.Transaction.ID
}

// Hold reserves what a move would pay, and returns the hold's id.
func (b Book) Hold(move ledger.Move) string {
	held, err := b.PlaceHold(b.t.Context(), Admin, wallet.HoldRequest{Key: rand.Text(), Move: move})
	require.NoError(b.t, err)
	return held.Hold.ID
}

// Capture pays part of a hold, and keeps the rest.
func (b Book) Capture(hold string, amount ledger.Decimal) string {
	return b.Post("", ledger.Move{Kind: ledger.LegCapture, Hold: hold, Amount: &amount, KeepRemainder: true})
}

// Refund gives back part of a transaction with one leg.
func (b Book) Refund(transaction string, amount ledger.Decimal) string {
	return b.Post("", ledger.Move{Kind: ledger.LegRefund, Transaction: transaction, Amount: &amount})
}

// Balance returns the dollars of an owner who has a wallet.
func (b Book) Balance(owner string) string {
	w, err := b.Wallet(b.t.Context(), Admin, WalletID(owner))
	require.NoError(b.t, err)
	require.NotNil(b.t, w, "%s has no wallet", owner)
	return w.Balance.Format(w.Scale)
}
