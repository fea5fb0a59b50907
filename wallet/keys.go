package wallet

import (
	"context"

	"dompet/auth"
	"dompet/ledger"
	"dompet/store"
)

// writeMoves is write for a decision that reads keys, and whatever the resolved moves touch.
func (s *Service) writeMoves(ctx context.Context, caller auth.Caller, moves []ledger.Move, keys []store.Key, decide func(book) error) error {
	if len(moves) == 0 {
		return nil
	}
	keys, err := s.appendKeys(ctx, keys, moves)
	if err != nil {
		return err
	}
	return s.write(ctx, store.Request{
		Caller: caller.Subject, Weight: len(moves), Keys: keys,
		Decide: func(tx *store.Tx) error { return decide(book{tx}) },
	})
}

// appendKeys adds the records that resolved moves will read. The wallets of a hold or a refunded
// transaction never change, so they are looked up here, where the write path does not wait for it.
func (s *Service) appendKeys(ctx context.Context, keys []store.Key, moves []ledger.Move) ([]store.Key, error) {
	var holdIDs, receiptIDs []string
	for i := range moves {
		switch m := &moves[i]; m.Kind {
		case ledger.LegCapture:
			holdIDs = append(holdIDs, m.Hold)
			keys = append(keys, store.Holds.Key(m.Hold))
		case ledger.LegRefund:
			receiptIDs = append(receiptIDs, ledger.ReceiptOf(m.Transaction))
			keys = append(keys, store.Receipts.Key(ledger.ReceiptOf(m.Transaction)))
		default:
			keys = append(keys, store.Assets.Key(m.Asset))
			for _, ref := range []*ledger.WalletRef{m.From, m.To} {
				if ref != nil {
					keys = append(keys, store.Wallets.Key(ref.ID))
				}
			}
		}
	}
	holds, err := store.Holds.FindAll(ctx, s.store, holdIDs)
	if err != nil {
		return nil, err
	}
	for _, hold := range holds {
		keys = appendParties(keys, &hold.From, hold.To)
	}
	receipts, err := store.Receipts.FindAll(ctx, s.store, receiptIDs)
	for _, receipt := range receipts {
		if receipt.Transaction != nil {
			for _, leg := range receipt.Transaction.Legs {
				keys = appendParties(keys, leg.From.Who(), leg.To.Who())
			}
		}
	}
	return keys, err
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
