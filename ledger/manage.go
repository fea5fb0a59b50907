package ledger

// OpenWallet finds or creates the wallet that a resolved ref names by its owner.
func OpenWallet(book Book, ref WalletRef, assetCode string) (wallet Wallet, created bool, err error) {
	if wallet, ok := book.Wallet(ref.ID); ok {
		return wallet, false, nil
	}
	asset, err := FindAsset(book, assetCode)
	if err != nil {
		return Wallet{}, false, err
	}
	d := draft{book: book}
	w := d.open(&ref, asset)
	d.save()
	return w.Wallet, true, nil
}

// SetStatus freezes, closes or reactivates a wallet. Only an empty one closes.
func SetStatus(book Book, id string, expectedVersion *int64, status WalletStatus) (Wallet, error) {
	return update(book, id, expectedVersion, func(d *draft, w *draftWallet) error {
		w.Status = status
		if status != WalletClosed {
			return nil
		}
		if err := d.expireHolds(w, func() bool { return w.Held.IsZero() }); err != nil {
			return err
		}
		if !w.Balance.IsZero() || !w.Held.IsZero() {
			return Refuse(CodeWalletNotEmpty, "the wallet has a balance of %s, with %s on hold", w.Show(w.Balance), w.Show(w.Held))
		}
		return nil
	})
}

// SetLimits changes a wallet's limits. An overdraft may be lowered below what is already owed.
func SetLimits(book Book, id string, expectedVersion *int64, change LimitsChange) (Wallet, error) {
	return update(book, id, expectedVersion, func(_ *draft, w *draftWallet) error {
		before := w.Limits
		after, err := change.apply(before, w.Scale, "limits.")
		if err != nil {
			return err
		}
		w.Limits = after
		w.Floor = w.Floor.Min(after.Credit().Neg())
		if after.Zone() == before.Zone() {
			return nil
		}
		// What was spent still counts, until the day and month end in the new zone.
		now := max(book.Now(), w.UpdatedAt)
		if err := w.rollForward(now, before.Zone()); err != nil {
			return err
		}
		return w.endWindows(now, after.Zone())
	})
}

func update(book Book, id string, expectedVersion *int64, change func(*draft, *draftWallet) error) (Wallet, error) {
	d := draft{book: book}
	w := d.take(id)
	if w == nil {
		return Wallet{}, Refuse(CodeNotFound, "there is no wallet %s", id)
	}
	if err := w.checkVersion(expectedVersion); err != nil {
		return Wallet{}, err
	}
	if err := change(&d, w); err != nil {
		return Wallet{}, err
	}
	d.save()
	book.Announce(Event{Type: WalletUpdated, At: w.UpdatedAt, Wallet: &w.Wallet})
	return w.Wallet, nil
}
