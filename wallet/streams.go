package wallet

import (
	"cmp"
	"context"
	"errors"
	"time"

	"dompet/auth"
	"dompet/ledger"
	"dompet/store"
)

const streamRetryDelay = time.Second

// Stream calls send for each update, and waits for it, until ctx ends or it cannot go on.
type Stream[T any] func(ctx context.Context, send func(T)) error

// WatchWallet streams a wallet as it is now, and then after each change.
func (s *Service) WatchWallet(ctx context.Context, caller auth.Caller, id string) (Stream[*ledger.Wallet], error) {
	if _, err := s.watchable(ctx, caller, id); err != nil {
		return nil, err
	}
	return func(ctx context.Context, send func(*ledger.Wallet)) error {
		send = newerOnly(send)
		return s.follow(ctx, id, func([]string) error { return s.sendWallets(ctx, caller, []string{id}, send) })
	}, nil
}

// WatchOwner is [Service.WatchWallet] for every wallet of an owner (default: the caller), new ones included.
func (s *Service) WatchOwner(caller auth.Caller, owner *string) (Stream[*ledger.Wallet], error) {
	whose := *cmp.Or(owner, &caller.Subject)
	if !mayRead(caller, whose) {
		return nil, need(caller, auth.Read, "watching another owner")
	}
	if err := ledger.CheckName(whose, ledger.MaxOwnerLength); err != nil {
		return nil, ledger.Invalid("owner", err)
	}
	// Reading as the owner leaves out the wallets of anyone who shares their tag.
	reader := auth.Caller{Subject: whose}
	return func(ctx context.Context, send func(*ledger.Wallet)) error {
		send = newerOnly(send)
		return s.follow(ctx, ledger.OwnerTag(whose), func(changed []string) error {
			if changed != nil {
				return s.sendWallets(ctx, reader, changed, send)
			}
			return s.sendAllWallets(ctx, reader, send)
		})
	}, nil
}

// WatchEntries streams each entry of a wallet after a sequence (default: its last), with no gap or repeat.
func (s *Service) WatchEntries(ctx context.Context, caller auth.Caller, walletID string, after *int64) (Stream[[]Entry], error) {
	w, err := s.watchable(ctx, caller, walletID)
	if err != nil {
		return nil, err
	}
	sent := *cmp.Or(after, &w.Sequence)
	return func(ctx context.Context, send func([]Entry)) error {
		return s.follow(ctx, walletID, func([]string) error {
			w, err := store.Wallets.Find(ctx, s.store, walletID)
			for err == nil && w != nil && sent < w.Sequence {
				var entries []Entry
				entries, err = s.entriesBetween(ctx, w, sent+1, min(sent+store.MaxPage, w.Sequence))
				send(entries)
				sent += int64(len(entries))
			}
			return err
		})
	}, nil
}

func (s *Service) watchable(ctx context.Context, caller auth.Caller, id string) (*ledger.Wallet, error) {
	w, err := s.Wallet(ctx, caller, id)
	if w == nil && err == nil {
		err = ledger.Refuse(ledger.CodeNotFound, "there is no such wallet")
	}
	return w, err
}

// follow calls catchUp at once, and then with the ids that have changed; nil means any.
// The feed only wakes it: what is sent is read from the store, so a lost wake-up loses nothing.
func (s *Service) follow(ctx context.Context, topic string, catchUp func(changed []string) error) error {
	watcher := s.store.WatchWallets(topic)
	defer watcher.Stop()
	var changed []string
	for {
		err := catchUp(changed)
		if errors.Is(err, store.ErrUnavailable) && ctx.Err() == nil {
			time.Sleep(streamRetryDelay)
			continue
		}
		if err == nil {
			changed, err = watcher.Next(ctx)
		}
		if err != nil {
			return err
		}
	}
}

func (s *Service) sendWallets(ctx context.Context, caller auth.Caller, ids []string, send func(*ledger.Wallet)) error {
	for _, id := range ids {
		w, err := s.Wallet(ctx, caller, id)
		if err != nil {
			return err
		}
		if w != nil {
			send(w)
		}
	}
	return nil
}

func (s *Service) sendAllWallets(ctx context.Context, owner auth.Caller, send func(*ledger.Wallet)) error {
	for paging := (store.Paging{First: store.MaxPage}); ; {
		page, err := s.Wallets(ctx, owner, nil, nil, paging)
		if err != nil {
			return err
		}
		for _, w := range page.Items {
			send(w)
		}
		if !page.More {
			return nil
		}
		paging.After = page.Cursors[len(page.Cursors)-1]
	}
}

// newerOnly drops a wallet that has not changed since it was last sent.
func newerOnly(send func(*ledger.Wallet)) func(*ledger.Wallet) {
	sent := map[string]int64{}
	return func(w *ledger.Wallet) {
		if w.Version > sent[w.ID] {
			sent[w.ID] = w.Version
			send(w)
		}
	}
}
