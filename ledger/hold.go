package ledger

import (
	"cmp"
	"strings"
	"time"
)

const (
	// defaultHoldLife is how long a hold with a payee lasts, unless its caller says.
	defaultHoldLife = 7 * 24 * time.Hour
	// MaxOwnerHolds bounds the pending holds that an owner may place on one wallet.
	MaxOwnerHolds = 100
)

// HoldStatus says whether and how a hold has ended.
type HoldStatus string

// The statuses of a hold.
const (
	HoldPending  HoldStatus = "PENDING"
	HoldCaptured HoldStatus = "CAPTURED"
	HoldReleased HoldStatus = "RELEASED"
	HoldExpired  HoldStatus = "EXPIRED"
)

// Hold is money reserved now, and paid or given back later. Each change to it also changes
// the payer's wallet, so that the wallet's version guards all of its holds.
type Hold struct {
	Head         `bson:",inline"`
	From         Party  `json:"from"`
	To           *Party `json:"to,omitempty"` // nil for a payout
	Denomination `bson:",inline"`
	Amount       Amount     `json:"amount"`
	Captured     Amount     `json:"captured"`
	Status       HoldStatus `json:"status"`
	Note         `bson:",inline"`
	Origin       `bson:",inline"`
	// ByPayer says that the payer placed it with their own token.
	ByPayer   bool    `json:"placedByPayer,omitempty"`
	CreatedAt Instant `json:"createdAt"`
	ExpiresAt Instant `json:"expiresAt,omitempty"`
}

// Remaining is what has not been captured.
func (h *Hold) Remaining() Amount { return h.Amount.Sub(h.Captured) }

// Lapsed reports whether the hold's time has run out, while it is still stored as pending.
func (h *Hold) Lapsed(now Instant) bool {
	return h.Status == HoldPending && h.ExpiresAt != 0 && h.ExpiresAt <= now
}

// statusAt is the status that a caller sees at now.
func (h *Hold) statusAt(now Instant) HoldStatus {
	if h.Lapsed(now) {
		return HoldExpired
	}
	return h.Status
}

// Reservation asks for a hold on what a resolved transfer or withdrawal would move.
type Reservation struct {
	ID string
	Move
	// Life is zero for the default: a week, or for ever for a payout.
	Life time.Duration
	Note
	Origin
	// Sender is the owner who asks with their own token, or empty for a service.
	Sender string
}

// PlaceHold reserves money. It counts toward the payer's limits now, and not again at capture.
func PlaceHold(book Book, r Reservation) error {
	d := draft{book: book, sender: r.Sender}
	from, to, amount, err := d.terms(&r.Move)
	if err != nil {
		return err
	}
	hold := Hold{
		Head: Head{ID: r.ID}, From: from.Party(), Denomination: from.Denomination, Amount: amount,
		Status: HoldPending, Note: r.Note, Origin: r.Origin, ByPayer: r.Sender != "", CreatedAt: d.time(),
	}
	if err := d.spend(from, amount); err != nil {
		return err
	}
	if to != nil {
		if err := cmp.Or(to.checkOpen(), d.checkAccepts(&to.Wallet)); err != nil {
			return err
		}
		hold.To, r.Life = new(to.Party()), cmp.Or(r.Life, defaultHoldLife)
		if !to.opened {
			d.wallets = []*draftWallet{from} // Nothing changes for the payee yet.
		}
	}
	if r.Life != 0 {
		hold.ExpiresAt = hold.CreatedAt.Add(r.Life)
	}
	if err := d.reserve(from, &hold); err != nil {
		return err
	}
	book.PutHold(hold)
	d.save()
	book.Announce(Event{Type: HoldPlaced, At: hold.CreatedAt, Hold: &hold})
	return nil
}

func (d *draft) reserve(w *draftWallet, hold *Hold) error {
	if hold.ByPayer {
		if err := d.expireHolds(w, func() bool { return w.OwnerHolds < MaxOwnerHolds }); err != nil {
			return err
		}
		if w.OwnerHolds++; w.OwnerHolds > MaxOwnerHolds {
			return Refuse(CodeLimitExceeded, "an owner may have at most %d holds pending on a wallet", MaxOwnerHolds)
		}
	}
	if w.Held = w.Held.Add(hold.Amount); !w.Held.Fits() {
		return w.overflow()
	}
	if hold.ExpiresAt != 0 {
		w.FirstExpiry = min(cmp.Or(w.FirstExpiry, hold.ExpiresAt), hold.ExpiresAt)
	}
	return nil
}

// ReleaseHold gives what remains of a hold back to its payer.
func ReleaseHold(book Book, id string) error {
	hold, err := pendingHold(book, id)
	if err == nil {
		endAndSave(book, hold, HoldReleased)
	}
	return err
}

func endAndSave(book Book, hold Hold, status HoldStatus) {
	d := draft{book: book}
	d.endHold(hold, status)
	d.save()
}

// NoSuchHold refuses the use of a hold that does not exist, or that its caller may not know of.
func NoSuchHold(id string) error { return Refuse(CodeNotFound, "there is no hold %s", id) }

func pendingHold(book Book, id string) (Hold, error) {
	hold, ok := book.Hold(id)
	if !ok {
		return hold, NoSuchHold(id)
	}
	if status := hold.statusAt(book.Now()); status != HoldPending {
		return hold, &Refusal{Code: CodeHoldEnded, Message: "the hold is already " + strings.ToLower(string(status)), Hold: id}
	}
	return hold, nil
}

func (d *draft) endHold(hold Hold, status HoldStatus) {
	payer := d.take(hold.From.Wallet)
	if payer.Held = payer.Held.Sub(hold.Remaining()); payer.Held.IsZero() {
		payer.FirstExpiry = 0
	}
	if hold.ByPayer {
		payer.OwnerHolds--
	}
	hold.Status = status
	d.book.PutHold(hold)
	d.book.Announce(Event{Type: HoldEnded, At: d.time(), Hold: &hold})
}
