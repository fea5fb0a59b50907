package wallet

import (
	"context"

	"dompet/ledger"
	"dompet/store"
)

const (
	expiryCaller = "hold expiry"
	expiryBatch  = 200
)

// ExpireHolds stores the expiry of every hold that has lapsed. No answer depends on its
// being called: it is what makes an idle wallet's subscribers and webhooks hear of it.
func (s *Service) ExpireHolds(ctx context.Context) error {
	due := store.HoldsByExpiry.Due("", s.store.Now(), expiryBatch)
	for {
		records, err := s.store.Engine().Recent().Scan(ctx, due)
		if err != nil || len(records) == 0 {
			return store.Unavailable(err)
		}
		var keys []store.Key
		for _, record := range records {
			hold := store.Holds.Of(record)
			keys = append(keys, store.Holds.Key(hold.ID), store.Wallets.Key(hold.From.Wallet))
		}
		err = s.store.Write(ctx, store.Request{Caller: expiryCaller, Weight: len(records), Keys: keys, Decide: func(tx *store.Tx) error {
			for _, record := range records {
				ledger.ExpireHold(book{tx}, record.Header().ID)
			}
			return nil
		}})
		if err != nil || len(records) < expiryBatch {
			return err
		}
		due = due.After(due.Index.Key(records[len(records)-1]))
	}
}

// settled returns a wallet whose Held counts no lapsed hold. Their expiry is
// stored first, so that no gateway can capture money that was shown as available.
func (s *Service) settled(ctx context.Context, w *ledger.Wallet) (*ledger.Wallet, error) {
	if !w.MayHaveLapsedHolds(s.store.Now()) {
		return w, nil
	}
	return s.settle(ctx, w.ID)
}

func (s *Service) settleAll(ctx context.Context, wallets []*ledger.Wallet) (err error) {
	for i := 0; i < len(wallets) && err == nil; i++ {
		wallets[i], err = s.settled(ctx, wallets[i])
	}
	return err
}

func (s *Service) settle(ctx context.Context, walletID string) (*ledger.Wallet, error) {
	var w ledger.Wallet
	for more := true; more; {
		err := s.store.Write(ctx, store.Request{
			Caller: expiryCaller, Keys: []store.Key{store.Wallets.Key(walletID)}, Alone: true,
			Decide: func(tx *store.Tx) error {
				w = ledger.Settle(book{tx}, walletID)
				more = w.MayHaveLapsedHolds(tx.Now())
				return nil
			},
		})
		if err != nil {
			return nil, err
		}
	}
	return &w, nil
}
