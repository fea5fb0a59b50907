package wallet

import (
	"context"
	"slices"

	"dompet/auth"
	"dompet/ledger"
	"dompet/store"
)

// decision is a change that reads keys, and whatever its resolved moves touch.
type decision struct {
	moves  []ledger.Move
	keys   []store.Key
	decide func(book) error
}

// submit names the records that each decision will read, and takes the decisions down the write path. The wallets
// of a hold or a refunded transaction never change, so they are looked up here, where the write path does not wait for it.
func (s *Service) submit(ctx context.Context, caller auth.Caller, decisions ...decision) error {
	var holdIDs, receiptIDs []string
	for _, d := range decisions {
		for i := range d.moves {
			if m := &d.moves[i]; m.Kind == ledger.LegCapture {
				holdIDs = append(holdIDs, m.Hold)
			} else if m.Kind == ledger.LegRefund {
				receiptIDs = append(receiptIDs, ledger.ReceiptOf(m.Transaction))
			}
		}
	}
	holds, err := store.Holds.FindAll(ctx, s.store, holdIDs)
	if err != nil {
		return err
	}
	receipts, err := store.Receipts.FindAll(ctx, s.store, receiptIDs)
	if err != nil {
		return err
	}
	requests := make([]store.Request, len(decisions))
	for i, d := range decisions {
		keys := slices.Grow(d.keys, 3*len(d.moves))
		for j := range d.moves {
			keys = appendMoveKeys(keys, &d.moves[j], holds, receipts)
		}
		requests[i] = store.Request{Caller: caller.Subject, Weight: len(d.moves), Keys: keys, Decide: inBook(d.decide)}
	}
	return s.write(ctx, requests...)
}

func appendMoveKeys(keys []store.Key, m *ledger.Move, holds map[string]*ledger.Hold, receipts map[string]*ledger.Receipt) []store.Key {
	switch m.Kind {
	case ledger.LegCapture:
		if hold := holds[m.Hold]; hold != nil {
			keys = appendParties(keys, &hold.From, hold.To)
		}
		return append(keys, store.Holds.Key(m.Hold))
	case ledger.LegRefund:
		id := ledger.ReceiptOf(m.Transaction)
		if receipt := receipts[id]; receipt != nil && receipt.Transaction != nil {
			keys = appendParties(keys, receipt.Transaction.Parties()...)
		}
		return append(keys, store.Receipts.Key(id))
	default:
		for _, ref := range []*ledger.WalletRef{m.From, m.To} {
			if ref != nil {
				keys = append(keys, store.Wallets.Key(ref.ID))
			}
		}
		return append(keys, store.Assets.Key(m.Asset))
	}
}

func appendParties(keys []store.Key, parties ...*ledger.Party) []store.Key {
	for _, party := range parties {
		if party != nil {
			keys = append(keys, store.Wallets.Key(party.Wallet))
		}
	}
	return keys
}
