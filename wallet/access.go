package wallet

import (
	"dompet/auth"
	"dompet/ledger"
)

// servicesSpace is the key space that all callers with the write role
// share, so that two services handling one notification act on it once.
const servicesSpace = "services"

func ownerSpace(owner string) string { return "owner:" + owner }

// originOf places a caller's idempotency key in its key space.
func originOf(caller auth.Caller, key string) ledger.Origin {
	origin := ledger.Origin{Space: servicesSpace, Key: key, Subject: caller.Subject}
	if !caller.Has(auth.Write) {
		origin.Space = ownerSpace(caller.Subject)
	}
	return origin
}

// senderOf returns the owner whose rules bind a caller, or empty for a service.
func senderOf(caller auth.Caller) string {
	if caller.Has(auth.Write) {
		return ""
	}
	return caller.Subject
}

func mayRead(caller auth.Caller, owner string) bool {
	return caller.Has(auth.Read) || owner == caller.Subject
}

func owns(caller auth.Caller, party *ledger.Party) bool {
	return party != nil && party.Owner == caller.Subject
}

func forbid(format string, args ...any) error {
	return ledger.Refuse(ledger.CodeForbidden, format, args...)
}

// need refuses a caller who lacks the role for an action.
func need(caller auth.Caller, role auth.Role, action string) error {
	if caller.Has(role) {
		return nil
	}
	return forbid("%s needs the %s role", action, role)
}

func notYours() error { return forbid("you may spend only from your own wallets") }

// checkMoves resolves moves, and refuses what is wrong with them whatever the state.
// These refusals are not remembered under the key.
func checkMoves(caller auth.Caller, moves []ledger.Move) error {
	if err := ledger.ResolveMoves(moves); err != nil {
		return err
	}
	for i := range moves {
		if err := checkRole(caller, &moves[i]); err != nil {
			return ledger.AtLeg(i, err)
		}
	}
	return nil
}

func checkRole(caller auth.Caller, m *ledger.Move) error {
	switch {
	case caller.Has(auth.Write):
		return nil
	case m.Kind == ledger.LegDeposit:
		return need(caller, auth.Write, "a deposit")
	case m.To != nil && m.To.OpenIfMissing:
		return need(caller, auth.Write, "openIfMissing")
	case m.From != nil && m.From.Owner != "" && m.From.Owner != caller.Subject:
		return notYours()
	}
	return nil
}

func (b book) authorizeAll(caller auth.Caller, moves []ledger.Move) error {
	for i := range moves {
		if err := b.authorize(caller, &moves[i]); err != nil {
			return ledger.AtLeg(i, err)
		}
	}
	return nil
}

// authorize refuses a checked move that the state forbids to an owner.
func (b book) authorize(caller auth.Caller, m *ledger.Move) error {
	switch {
	case caller.Has(auth.Write):
		return nil
	case m.Kind == ledger.LegCapture:
		_, err := b.authorizePayee(caller, m.Hold)
		return err
	case m.Kind == ledger.LegRefund:
		return b.authorizeRefund(caller, m)
	case !b.isOwn(caller, m.From):
		return notYours()
	case m.To != nil && b.isOwn(caller, m.To):
		return nil
	}
	return b.authorizeAsset(m.Asset, m.To == nil)
}

func (b book) isOwn(caller auth.Caller, ref *ledger.WalletRef) bool {
	if ref.Owner != "" {
		return ref.Owner == caller.Subject
	}
	w, found := b.Wallet(ref.ID)
	return found && w.Owner == caller.Subject
}

func (b book) authorizeAsset(code string, withdrawal bool) error {
	switch asset, err := ledger.FindAsset(b, code); {
	case err != nil:
		return err
	case withdrawal && !asset.OwnersMayWithdraw:
		return forbid("owners may not withdraw %s", code)
	case !withdrawal && !asset.OwnersMayTransfer:
		return forbid("owners may not transfer %s", code)
	}
	return nil
}

// authorizePayee lets an owner end a hold that its payer placed for them.
func (b book) authorizePayee(caller auth.Caller, holdID string) (ledger.Hold, error) {
	switch hold, found := b.Hold(holdID); {
	case !found || !mayReadHold(caller, &hold):
		return hold, ledger.NoSuchHold(holdID)
	case !owns(caller, hold.To):
		return hold, forbid("only its payee or the write role may capture or release a hold")
	case !hold.ByPayer:
		return hold, need(caller, auth.Write, "ending a hold that a service placed")
	default:
		return hold, nil
	}
}

func (b book) authorizeRelease(caller auth.Caller, holdID string) error {
	if caller.Has(auth.Write) {
		return nil
	}
	hold, err := b.authorizePayee(caller, holdID)
	if err == nil && owns(caller, &hold.From) {
		return forbid("a payer may not release their own hold")
	}
	return err
}

// authorizeRefund lets an owner give back what another owner paid them.
// Refunding a deposit would be a withdrawal that no limit counts.
func (b book) authorizeRefund(caller auth.Caller, m *ledger.Move) error {
	transaction, _ := b.Transaction(m.Transaction)
	var known bool
	var denial error
	for i := range transaction.Legs {
		leg := &transaction.Legs[i]
		if m.Leg != nil && *m.Leg != i {
			continue
		}
		known = known || mayReadLeg(caller, leg)
		if !owns(caller, leg.To.Who()) || leg.From == nil || owns(caller, leg.From.Who()) {
			denial = forbid("an owner may refund only a leg in which another owner paid them")
		} else if denial == nil {
			denial = b.authorizeAsset(leg.Asset, false)
		}
	}
	if !known {
		return ledger.NoSuchLeg(m)
	}
	return denial
}
