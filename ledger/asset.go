package ledger

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/bojanz/currency"
)

// Bounds on an asset's definition.
const (
	MaxScale      = 18
	maxCodeLength = 32
)

// Asset is something that wallets count. Its id is its code.
type Asset struct {
	Head              `bson:",inline"`
	Name              string `json:"name"`
	Scale             int    `json:"scale"`
	OwnersMayTransfer bool   `json:"ownersMayTransfer"`
	OwnersMayWithdraw bool   `json:"ownersMayWithdraw"`
	DefaultLimits     Limits `json:"defaultLimits"`
}

// Denomination is what a record needs to show its amounts. It never changes, so records copy it.
type Denomination struct {
	Asset string `json:"asset"`
	Scale int    `json:"scale"`
}

// Denomination returns the asset's code and scale.
func (a Asset) Denomination() Denomination { return Denomination{a.ID, a.Scale} }

// Show returns amount for a message, such as "10.50 USD".
func (d Denomination) Show(amount Amount) string { return amount.Format(d.Scale) + " " + d.Asset }

// ParseAssetCode returns code in upper case.
func ParseAssetCode(code string) (string, error) {
	foreign := func(r rune) bool {
		return !('A' <= r && r <= 'Z' || 'a' <= r && r <= 'z' || '0' <= r && r <= '9' || strings.ContainsRune("_-.:", r))
	}
	if code == "" || len(code) > maxCodeLength || strings.ContainsFunc(code, foreign) {
		return "", errBadAssetCode
	}
	return strings.ToUpper(code), nil
}

var errBadAssetCode = fmt.Errorf("must be 1 to %d of the letters A to Z, the marks _ - . : and digits", maxCodeLength)

// BuiltInAsset returns an ISO 4217 currency as it is before anyone defines or uses it.
func BuiltInAsset(code string) (Asset, bool) {
	digits, ok := currency.GetDigits(code)
	return Asset{Head: Head{ID: code}, Name: code, Scale: int(digits), OwnersMayTransfer: ok, OwnersMayWithdraw: ok}, ok && code != ""
}

// FindAsset returns the stored or built-in asset with that code.
func FindAsset(book Book, code string) (Asset, error) {
	if asset, ok := book.Asset(code); ok {
		return asset, nil
	}
	if asset, ok := BuiltInAsset(code); ok {
		return asset, nil
	}
	return Asset{}, Refuse(CodeUnknownAsset, "%s is neither an ISO 4217 currency nor a defined asset", code)
}

// AssetDefinition creates or changes an asset. What is nil stays as it is.
type AssetDefinition struct {
	Code              string
	Scale             int
	Name              *string
	OwnersMayTransfer *bool
	OwnersMayWithdraw *bool
	DefaultLimits     LimitsChange
}

// DefineAsset stores a definition. Once an asset is stored, its scale is fixed.
func DefineAsset(book Book, d AssetDefinition) (Asset, error) {
	code, err := ParseAssetCode(d.Code)
	if err != nil {
		return Asset{}, Invalid("code", err)
	}
	if d.Scale < 0 || d.Scale > MaxScale {
		return Asset{}, Invalid("scale", errors.New("must be 0 to "+number(MaxScale)))
	}
	asset, stored := book.Asset(code)
	if !stored {
		asset, _ = BuiltInAsset(code)
	} else if asset.Scale != d.Scale {
		return Asset{}, Refuse(CodeScaleFixed, "%s already has scale %d, which cannot change", code, asset.Scale)
	}
	asset.Scale = d.Scale
	asset.Name = *cmp.Or(d.Name, &asset.Name)
	asset.OwnersMayTransfer = *cmp.Or(d.OwnersMayTransfer, &asset.OwnersMayTransfer)
	asset.OwnersMayWithdraw = *cmp.Or(d.OwnersMayWithdraw, &asset.OwnersMayWithdraw)
	asset.DefaultLimits, err = d.DefaultLimits.apply(asset.DefaultLimits, asset.Scale, "defaultLimits.")
	if err := cmp.Or(Invalid("name", CheckName(asset.Name, maxNameLength)), err); err != nil {
		return Asset{}, err
	}
	book.PutAsset(asset)
	return asset, nil
}
