package graph

import (
	"context"
	"errors"

	"dompet/auth"
	"dompet/graph/generated"
	"dompet/graph/model"
	"dompet/ledger"
	"dompet/wallet"
)

func (q query) Wallet(ctx context.Context, id, asset, owner, name *string) (*model.Wallet, error) {
	var w *ledger.Wallet
	var err error
	switch {
	case id != nil && asset == nil && owner == nil && name == nil:
		w, err = q.service.Wallet(ctx, auth.CallerOf(ctx), *id)
	case id == nil && asset != nil:
		w, err = q.service.WalletAt(ctx, auth.CallerOf(ctx), wallet.Address{Asset: *asset, Owner: owner, Name: name})
	default:
		err = ledger.Invalid("wallet", errors.New("takes either id alone, or asset with an optional owner and name"))
	}
	return q.batch(ctx).Wallet(w), err
}

func (q query) Wallets(ctx context.Context, first int, after, owner, asset *string) (*model.WalletConnection, error) {
	page, err := q.service.Wallets(ctx, auth.CallerOf(ctx), owner, asset, model.Paging(first, after))
	if err != nil {
		return nil, err
	}
	return model.Connect(page, q.batch(ctx).Wallet), nil
}

func (m mutation) OpenWallet(ctx context.Context, in generated.OpenWalletInput) (*generated.OpenWalletPayload, error) {
	w, created, err := m.service.OpenWallet(ctx, auth.CallerOf(ctx), wallet.Address{Asset: in.Asset, Owner: in.Owner, Name: &in.Name})
	refusal, err := answer(err)
	return &generated.OpenWalletPayload{Wallet: m.batch(ctx).Wallet(w), Created: created, Error: refusal}, err
}

func (m mutation) SetWalletStatus(ctx context.Context, in generated.SetWalletStatusInput) (*generated.WalletPayload, error) {
	w, err := m.service.SetWalletStatus(ctx, auth.CallerOf(ctx), in.WalletID, in.ExpectedVersion, in.Status)
	return m.walletPayload(ctx, w, err)
}

func (m mutation) SetWalletLimits(ctx context.Context, in generated.SetWalletLimitsInput) (*generated.WalletPayload, error) {
	w, err := m.service.SetWalletLimits(ctx, auth.CallerOf(ctx), in.WalletID, in.ExpectedVersion, limitsChange(*in.Limits))
	return m.walletPayload(ctx, w, err)
}

func (m mutation) walletPayload(ctx context.Context, w *ledger.Wallet, err error) (*generated.WalletPayload, error) {
	refusal, err := answer(err)
	return &generated.WalletPayload{Wallet: m.batch(ctx).Wallet(w), Error: refusal}, err
}
