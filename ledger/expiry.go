package ledger

// maxExpiries bounds the lapsed holds that one operation ends on a wallet.
const maxExpiries = 500

// BacklogError is no answer yet: the wallet has too many lapsed holds. [Settle] it, and ask again.
type BacklogError struct{ Wallet string }

func (e *BacklogError) Error() string { return "wallet " + e.Wallet + " has a backlog of lapsed holds" }

// ExpireHold stores the expiry of a hold that has lapsed, and leaves any other alone. It returns the hold as it then is.
func ExpireHold(book Book, id string) Hold {
	hold, _ := book.Hold(id)
	if hold.Lapsed(book.Now()) {
		endAndSave(book, hold, HoldExpired)
		hold.Status = HoldExpired
	}
	return hold
}

// Settle stores the expiry of an existing wallet's lapsed holds, and finds when the next one is due.
// Repeat it while the wallet [Wallet.MayHaveLapsedHolds]. No hold may have been placed in the same book.
func Settle(book Book, walletID string) Wallet {
	d := draft{book: book}
	w := d.take(walletID)
	if !w.MayHaveLapsedHolds(book.Now()) {
		return w.Wallet
	}
	var next Instant
	expired := 0
	for hold := range book.ExpiringHolds(walletID) {
		if expired++; !hold.Lapsed(book.Now()) || expired > maxExpiries {
			next = hold.ExpiresAt
			break
		}
		d.endHold(hold, HoldExpired)
	}
	w.FirstExpiry = next
	d.save()
	return w.Wallet
}

// expireHolds ends lapsed holds on w until enough says to stop. Their expiry is
// stored with whatever relies on it, so that a slower clock cannot capture them later.
func (d *draft) expireHolds(w *draftWallet, enough func() bool) error {
	if enough() || !w.MayHaveLapsedHolds(d.book.Now()) {
		return nil
	}
	expired := 0
	for hold := range d.book.ExpiringHolds(w.ID) {
		if enough() || !hold.Lapsed(d.book.Now()) {
			break
		}
		if expired++; expired > maxExpiries {
			return &BacklogError{w.ID}
		}
		d.endHold(hold, HoldExpired)
	}
	return nil
}
