package ledger

import "slices"

// draft is one operation at work: the wallets it has taken from the book, until it puts them back.
type draft struct {
	book Book
	// sender is the owner who asks with their own token, or empty for a service.
	sender  string
	wallets []*draftWallet
}

type draftWallet struct {
	Wallet
	spent  Amount // by this operation
	opened bool
}

// take returns the working copy of a wallet, or nil if there is no such wallet.
func (d *draft) take(id string) *draftWallet {
	if i := slices.IndexFunc(d.wallets, func(w *draftWallet) bool { return w.ID == id }); i >= 0 {
		return d.wallets[i]
	}
	wallet, ok := d.book.Wallet(id)
	if !ok {
		return nil
	}
	return d.add(&draftWallet{Wallet: wallet})
}

func (d *draft) add(w *draftWallet) *draftWallet {
	d.wallets = append(d.wallets, w)
	return w
}

// takeParty is take for the side of a stored leg or hold, which is nil for the outside.
func (d *draft) takeParty(party *Party) *draftWallet {
	if party == nil {
		return nil
	}
	return d.take(party.Wallet)
}

// find takes the wallet of asset that ref names, and opens it if ref allows.
func (d *draft) find(ref *WalletRef, asset Asset) (*draftWallet, error) {
	switch w := d.take(ref.ID); {
	case w == nil && ref.OpenIfMissing && ref.Owner != "":
		return d.open(ref, asset), nil
	case w == nil:
		return nil, ref.notFound(asset.ID)
	case w.Asset != asset.ID:
		return nil, Refuse(CodeAssetMismatch, "wallet %s does not hold %s", w.ID, asset.ID)
	default:
		return w, nil
	}
}

func (d *draft) open(ref *WalletRef, asset Asset) *draftWallet {
	if _, stored := d.book.Asset(asset.ID); !stored {
		d.book.PutAsset(asset) // Its first use fixes a currency's scale, whatever ISO decides later.
	}
	return d.add(&draftWallet{opened: true, Wallet: Wallet{
		Head:         Head{ID: ref.ID},
		Owner:        ref.Owner,
		Name:         ref.WalletName(),
		Denomination: asset.Denomination(),
		Status:       WalletActive,
		Limits:       asset.DefaultLimits,
		Floor:        asset.DefaultLimits.Credit().Neg(),
	}})
}

// time is when the operation happens: now, unless a faster clock has already touched one of its wallets.
func (d *draft) time() Instant {
	at := d.book.Now()
	for _, w := range d.wallets {
		at = max(at, w.UpdatedAt)
	}
	return at
}

// afford refuses unless w has amount available, once lapsed holds have given theirs back.
func (d *draft) afford(w *draftWallet, amount Amount) error {
	if err := d.expireHolds(w, func() bool { return !w.Available().Less(amount) }); err != nil {
		return err
	}
	return w.checkAvailable(amount)
}

// spend is afford for money that counts toward the wallet's limits.
func (d *draft) spend(w *draftWallet, amount Amount) error {
	if err := d.afford(w, amount); err != nil {
		return err
	}
	earlier := w.spent
	w.spent = earlier.Add(amount)
	return w.countSpending(amount, earlier, d.book.Now())
}

// checkAccepts refuses an owner's payment to a wallet that only services may pay.
func (d *draft) checkAccepts(w *Wallet) error {
	if d.sender != "" && w.Limits.RefusesOwnerPayments {
		return Refuse(CodeForbidden, "wallet %s accepts payments only from the write role", w.ID)
	}
	return nil
}

// save puts every wallet back in the book.
func (d *draft) save() {
	at := d.time()
	for _, w := range d.wallets {
		w.UpdatedAt = at
		if w.opened {
			w.CreatedAt = at
		}
		w.raiseFloor()
		w.Wallet = d.book.PutWallet(w.Wallet)
		if w.opened {
			d.book.Announce(Event{Type: WalletOpened, At: at, Wallet: &w.Wallet})
		}
	}
}
