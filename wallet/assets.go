package wallet

import (
	"context"

	"dompet/auth"
	"dompet/ledger"
	"dompet/store"
)

// DefineAsset creates or changes an asset.
func (s *Service) DefineAsset(ctx context.Context, caller auth.Caller, definition ledger.AssetDefinition) (*ledger.Asset, error) {
	if err := need(caller, auth.Admin, "defining an asset"); err != nil {
		return nil, s.refused(caller, err)
	}
	return change(ctx, s, caller, func(b book) (ledger.Asset, error) { return ledger.DefineAsset(b, definition) })
}

// FindAssets returns stored and built-in assets by their upper-case codes. Every caller may read them.
func (s *Service) FindAssets(ctx context.Context, _ auth.Caller, codes ...string) (map[string]*ledger.Asset, error) {
	assets, err := findVisible(ctx, s, store.Assets, codes, func(asset *ledger.Asset) *ledger.Asset { return asset })
	for _, code := range codes {
		if asset, builtIn := ledger.BuiltInAsset(code); builtIn && assets[code] == nil {
			assets[code] = &asset
		}
	}
	return assets, err
}

// Assets returns the assets that were defined or are in use, by code.
func (s *Service) Assets(ctx context.Context) ([]*ledger.Asset, error) {
	const batch = 1_000
	var assets []*ledger.Asset
	for record, err := range store.Walk(ctx, s.store, store.Assets.ByID.Under("", batch)) {
		if err != nil {
			return nil, err
		}
		assets = append(assets, store.Assets.Of(record))
	}
	return assets, nil
}
