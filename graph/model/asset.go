package model

import "dompet/ledger"

// AssetPrefix turns an asset's code into its global id.
const AssetPrefix = "ast_"

// Asset is the GraphQL type of that name.
type Asset struct{ *ledger.Asset }

// NewAsset wraps an asset, or nil.
func NewAsset(asset *ledger.Asset) *Asset {
	if asset == nil {
		return nil
	}
	return &Asset{asset}
}

func (*Asset) IsNode()        {}
func (a *Asset) ID() string   { return AssetPrefix + a.Code() }
func (a *Asset) Code() string { return a.Asset.ID }

func (a *Asset) DefaultLimits() *WalletLimits { return newLimits(a.Asset.DefaultLimits, a.Scale) }

// WalletLimits is the GraphQL type of that name.
type WalletLimits struct {
	Overdraft                                    ledger.Decimal
	MaxBalance, PerTransaction, PerDay, PerMonth *ledger.Decimal
	TimeZone                                     string
	AcceptsOwnerPayments                         bool
}

func newLimits(l ledger.Limits, scale int) *WalletLimits {
	return &WalletLimits{
		Overdraft:            show(l.Credit(), scale),
		MaxBalance:           showOptional(l.MaxBalance, scale),
		PerTransaction:       showOptional(l.PerTransaction, scale),
		PerDay:               showOptional(l.PerDay, scale),
		PerMonth:             showOptional(l.PerMonth, scale),
		TimeZone:             l.Zone(),
		AcceptsOwnerPayments: !l.RefusesOwnerPayments,
	}
}
