package wallet

import (
	"cmp"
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
		holds, err := poll(ctx, s, store.Holds, due)
		if len(holds) == 0 {
			return err
		}
		due = due.After(due.Index.Key(holds[len(holds)-1])) // An expired hold has no key, so this comes first.
		if err := s.settleHolds(ctx, holds); err != nil || len(holds) < expiryBatch {
			return err
		}
	}
}

// settleHolds stores the expiry of those holds that have lapsed, and replaces them with what
// they then are, so that no gateway can capture a hold that was shown as expired.
func (s *Service) settleHolds(ctx context.Context, holds []*ledger.Hold) error {
	var requests []store.Request
	now := s.store.Now()
	for i, hold := range holds {
		if hold.Lapsed(now) {
			keys := []store.Key{store.Holds.Key(hold.ID), store.Wallets.Key(hold.From.Wallet)}
			requests = append(requests, store.Request{Caller: expiryCaller, Keys: keys, Decide: inBook(func(b book) error {
				holds[i] = new(ledger.ExpireHold(b, hold.ID))
				return nil
			})})
		}
	}
	return s.write(ctx, requests...)
}

// settled returns a wallet whose Held counts no lapsed hold. Their expiry is
// stored first, so that no gateway can capture money that was shown as available.
func (s *Service) settled(ctx context.Context, w *ledger.Wallet) (*ledger.Wallet, error) {
	if !w.MayHaveLapsedHolds(s.store.Now()) {
		return w, nil
	}
	return s.settle(ctx, w.ID)
}

// settleAll is settled, in place, for lists that may name one wallet many times.
func (s *Service) settleAll(ctx context.Context, lists ...[]*ledger.Wallet) (err error) {
	now, settled := s.store.Now(), map[string]*ledger.Wallet{}
	for _, wallets := range lists {
		for i, w := range wallets {
			if settled[w.ID] == nil && w.MayHaveLapsedHolds(now) {
				if settled[w.ID], err = s.settle(ctx, w.ID); err != nil {
					return err
				}
			}
			wallets[i] = cmp.Or(settled[w.ID], w)
		}
	}
	return nil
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
