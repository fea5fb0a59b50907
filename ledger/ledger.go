// Package ledger holds the rules of money: amounts, wallets, postings, holds and refusals.
// It is pure. Records and the time reach it through a [Book], and it has no randomness.
package ledger

import (
	"iter"
	"strings"
	"time"
)

// Book is the state that a rule reads and changes. A rule that refuses may
// have put records already: whoever runs it discards them.
type Book interface {
	Now() Instant

	// Asset finds only stored assets; [FindAsset] knows the built-in ones too.
	Asset(code string) (Asset, bool)
	Wallet(id string) (Wallet, bool)
	Hold(id string) (Hold, bool)
	Transaction(id string) (Transaction, bool)
	// ExpiringHolds yields the pending holds on a wallet that have an expiry, soonest first.
	// It may leave out holds placed at Now.
	ExpiringHolds(walletID string) iter.Seq[Hold]

	PutAsset(Asset)
	// PutWallet returns the wallet with its new version.
	PutWallet(Wallet) Wallet
	PutHold(Hold)
	PutEntry(Entry)
	PutRefund(Refund)
	// AmendTransaction stores new refunded amounts. Nothing else in a transaction changes.
	AmendTransaction(Transaction)

	// Announce tells of a change, in the commit that makes it.
	Announce(Event)
}

// Head is what every stored record starts with. The store keeps Version.
type Head struct {
	ID      string `json:"id" bson:"_id"`
	Version int64  `json:"version"`
}

// Header gives the store the head of any record.
func (h *Head) Header() *Head { return h }

// Instant is a time in Unix milliseconds, which both engines store exactly. Zero means none.
type Instant int64

// InstantOf drops what t has beyond milliseconds.
func InstantOf(t time.Time) Instant { return Instant(t.UnixMilli()) }

var lastInstant = InstantOf(time.Date(9999, time.December, 31, 23, 59, 59, 999e6, time.UTC))

// ParseInstant reads an RFC 3339 time. It rounds up, so that a bound selects the same instants as the exact time would.
func ParseInstant(text string) (Instant, error) {
	at, err := time.Parse(time.RFC3339, strings.ToUpper(text))
	return min(InstantOf(at.Add(time.Millisecond-1)), lastInstant), err
}

// Time returns i in UTC.
func (i Instant) Time() time.Time { return time.UnixMilli(int64(i)).UTC() }

// Add returns the instant d after i.
func (i Instant) Add(d time.Duration) Instant { return i + Instant(d.Milliseconds()) }

// String returns i in RFC 3339 with a fixed width, so that text sorts as time does.
func (i Instant) String() string { return i.Time().Format("2006-01-02T15:04:05.000Z") }
