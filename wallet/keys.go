package wallet

import (
	"context"
	"slices"

	"dompet/auth"
	"dompet/ledger"
	"dompet/store"
)

// movement is a decision that reads keys, and whatever its resolved moves touch.
type movement struct {
	moves  []ledger.Move
	keys   []store.Key
	decide func(book) error
}

// move is write for movements. The wallets of a hold or a refunded transaction never
// change, so they are looked up here, where the write path does not wait for it.
func (s *Service) move(ctx context.Context, caller auth.Caller, movements ...movement) error {
	var holdIDs, receiptIDs []string
	for _, movement := range movements {
		for i := range movement.moves {
			if m := &movement.moves[i]; m.Kind == ledger.LegCapture {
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
	requests := make([]store.Request, len(movements))
	for i, movement := range movements {
		keys := slices.Grow(movement.keys, 3*len(movement.moves))
		for j := range movement.moves {
			keys = appendMoveKeys(keys, &movement.moves[j], holds, receipts)
		}
		requests[i] = store.Request{Caller: caller.Subject, Weight: len(movement.moves), Keys: keys, Decide: inBook(movement.decide)}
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

// findVisible returns, by id, the caller's view of each record that exists and that view does not hide.
// Ids that no record could have are left out unasked.
func findVisible[T, V any](ctx context.Context, s *Service, table store.Table[T], ids []string, view func(*T) *V) (map[string]*V, error) {
	var possible []string
	for _, id := range ids {
		if ledger.CheckID(id) == nil {
			possible = append(possible, id)
		}
	}
	records, err := table.FindAll(ctx, s.store, possible)
	visible := make(map[string]*V, len(records))
	for id, record := range records {
		if v := view(record); v != nil {
			visible[id] = v
		}
	}
	return visible, err
}
