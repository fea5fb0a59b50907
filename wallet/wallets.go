package wallet

import (
	"cmp"
	"context"

	"dompet/auth"
	"dompet/ledger"
	"dompet/store"
)

// Address names a wallet by its asset, its owner (default: the caller) and its name (default: main).
type Address struct {
	Asset       string
	Owner, Name *string
}

func (a Address) resolve(caller auth.Caller) (ref ledger.WalletRef, asset string, err error) {
	if asset, err = ledger.ParseAssetCode(a.Asset); err != nil {
		return ref, "", ledger.Invalid("asset", err)
	}
	ref = ledger.WalletRef{Owner: *cmp.Or(a.Owner, &caller.Subject), Name: a.Name}
	err = ref.ResolveByOwner(asset)
	return ref, asset, err
}

// OpenWallet finds a wallet or creates it.
func (s *Service) OpenWallet(ctx context.Context, caller auth.Caller, address Address) (w *ledger.Wallet, created bool, err error) {
	ref, asset, err := address.resolve(caller)
	if err == nil && (ref.Owner != caller.Subject || ref.WalletName() != ledger.MainWallet) {
		err = need(caller, auth.Write, "opening any wallet but your own main one")
	}
	if err != nil {
		return nil, false, s.refused(caller, err)
	}
	w, err = s.changeWallet(ctx, caller, ref.ID, func(b book) (w ledger.Wallet, err error) {
		w, created, err = ledger.OpenWallet(b, ref, asset)
		return w, err
	})
	return w, created, err
}

// SetWalletStatus freezes, closes or reactivates a wallet.
func (s *Service) SetWalletStatus(ctx context.Context, caller auth.Caller, id string, expectedVersion *int64, status ledger.WalletStatus) (*ledger.Wallet, error) {
	return s.manageWallet(ctx, caller, id, func(b book) (ledger.Wallet, error) {
		return ledger.SetStatus(b, id, expectedVersion, status)
	})
}

// SetWalletLimits changes some of a wallet's limits.
func (s *Service) SetWalletLimits(ctx context.Context, caller auth.Caller, id string, expectedVersion *int64, limits ledger.LimitsChange) (*ledger.Wallet, error) {
	return s.manageWallet(ctx, caller, id, func(b book) (ledger.Wallet, error) {
		return ledger.SetLimits(b, id, expectedVersion, limits)
	})
}

func (s *Service) manageWallet(ctx context.Context, caller auth.Caller, id string, decide func(book) (ledger.Wallet, error)) (*ledger.Wallet, error) {
	if err := cmp.Or(need(caller, auth.Write, "changing a wallet's settings"), ledger.Invalid("walletId", ledger.CheckID(id))); err != nil {
		return nil, s.refused(caller, err)
	}
	return s.changeWallet(ctx, caller, id, decide)
}

func (s *Service) changeWallet(ctx context.Context, caller auth.Caller, id string, decide func(book) (ledger.Wallet, error)) (*ledger.Wallet, error) {
	w, err := change(ctx, s, caller, decide, store.Wallets.Key(id))
	if err != nil {
		return nil, err
	}
	return s.settled(ctx, w)
}

// Wallet returns a wallet by id, or nil.
func (s *Service) Wallet(ctx context.Context, caller auth.Caller, id string) (*ledger.Wallet, error) {
	if ledger.CheckID(id) != nil {
		return nil, nil
	}
	w, err := store.Wallets.Find(ctx, s.store, id)
	if w == nil || !mayRead(caller, w.Owner) {
		return nil, err
	}
	return s.settled(ctx, w)
}

// WalletAt returns a wallet by address, or nil.
func (s *Service) WalletAt(ctx context.Context, caller auth.Caller, address Address) (*ledger.Wallet, error) {
	ref, _, err := address.resolve(caller)
	if err != nil {
		return nil, err
	}
	return s.Wallet(ctx, caller, ref.ID)
}

// Wallets lists the wallets that the caller may read, of one owner or asset if those are given.
func (s *Service) Wallets(ctx context.Context, caller auth.Caller, owner, asset *string, paging store.Paging) (page store.Page[*ledger.Wallet], err error) {
	if !caller.Has(auth.Read) {
		owner = cmp.Or(owner, &caller.Subject)
	}
	index, prefix := store.WalletsByOwner, []string{}
	if owner != nil {
		if err := ledger.Invalid("owner", ledger.CheckName(*owner, ledger.MaxOwnerLength)); err != nil || !mayRead(caller, *owner) {
			return page, err
		}
		prefix = append(prefix, *owner)
	}
	if asset != nil {
		code, err := ledger.ParseAssetCode(*asset)
		if err != nil {
			return page, ledger.Invalid("asset", err)
		}
		if prefix = append(prefix, code); owner == nil {
			index = store.WalletsByAsset
		}
	}
	if page, err = store.Wallets.Page(ctx, s.store, index.List(prefix...), paging); err != nil {
		return page, err
	}
	return page, s.settleAll(ctx, page.Items)
}
