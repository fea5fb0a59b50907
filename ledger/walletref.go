package ledger

import (
	"errors"
	"strings"
)

// MainWallet is the name of an owner's wallet when none is given.
const MainWallet = "main"

// What the id of each kind of record starts with.
const (
	WalletPrefix      = "wal_"
	TransactionPrefix = "txn_"
	HoldPrefix        = "hld_"
)

const ownerTagLength = 8

// WalletID returns the id of the one wallet with that owner, asset code and name.
func WalletID(owner, asset, name string) string {
	return OwnerTag(owner) + DeriveID(20, "wallet", owner, asset, name)
}

// OwnerTag is how the id of each of an owner's wallets begins, so that a feed of
// changed ids can be routed unread. Owners can share a tag: it grants nothing.
func OwnerTag(owner string) string { return WalletPrefix + DeriveID(ownerTagLength, "owner", owner) }

// OwnerTagOf returns the [OwnerTag] in a wallet's id.
func OwnerTagOf(walletID string) string {
	return walletID[:min(len(walletID), len(WalletPrefix)+ownerTagLength)]
}

// WalletRef names a wallet by ID, or by Owner and Name. The asset comes from the operation.
type WalletRef struct {
	ID            string
	Owner         string
	Name          *string
	OpenIfMissing bool
}

// OwnerRef names an owner's main wallet. For no owner it returns nil: the outside.
func OwnerRef(owner string) *WalletRef {
	if owner == "" {
		return nil
	}
	return &WalletRef{Owner: owner}
}

// Resolve checks a caller's reference and sets its ID. Path is the input field that it came from.
func (r *WalletRef) Resolve(asset, path string) error {
	switch {
	case (r.ID == "") == (r.Owner == ""), r.ID != "" && r.Name != nil:
		return Invalid(path, errors.New("must have either an id, or an owner and optionally a name"))
	case r.ID != "":
		return within(path, Invalid("id", CheckID(r.ID)))
	}
	return within(path, r.ResolveByOwner(asset))
}

// ResolveByOwner checks Owner and Name, and sets the ID that follows from them.
func (r *WalletRef) ResolveByOwner(asset string) error {
	if r.Name != nil {
		if err := CheckName(*r.Name, maxNameLength); err != nil {
			return Invalid("name", err)
		}
	}
	r.ID = WalletID(r.Owner, asset, r.WalletName())
	return Invalid("owner", CheckName(r.Owner, MaxOwnerLength))
}

// WalletName returns the name as it is stored.
func (r *WalletRef) WalletName() string {
	if r.Name == nil {
		return MainWallet
	}
	return strings.ToLower(*r.Name)
}

// within moves an invalid field under path.
func within(path string, err error) error {
	if refusal := RefusalOf(err); refusal != nil && refusal.Field != "" && path != "" {
		refusal.Field, refusal.Message = path+"."+refusal.Field, path+"."+refusal.Message
	}
	return err
}

func (r *WalletRef) notFound(asset string) error {
	if r.Owner == "" {
		return Refuse(CodeNotFound, "there is no wallet %s", r.ID)
	}
	return Refuse(CodeNotFound, "%q has no %s wallet named %q", r.Owner, asset, r.WalletName())
}
