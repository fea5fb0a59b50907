package graph

import (
	"context"
	"errors"
	"log/slog"

	"dompet/auth"
	"dompet/graph/model"
	"dompet/ledger"
	"dompet/wallet"
)

func (s subscription) WalletChanged(ctx context.Context, id, owner *string) (<-chan *model.Wallet, error) {
	var stream wallet.Stream[*ledger.Wallet]
	var err error
	switch {
	case id == nil:
		stream, err = s.service.WatchOwner(auth.CallerOf(ctx), owner)
	case owner == nil:
		stream, err = s.service.WatchWallet(ctx, auth.CallerOf(ctx), *id)
	default:
		err = ledger.Invalid("walletChanged", errors.New("takes either id or owner"))
	}
	if err != nil {
		return nil, err
	}
	return channel(ctx, stream, func(w *ledger.Wallet) []*model.Wallet { return []*model.Wallet{s.batch(ctx).Wallet(w)} }), nil
}

func (s subscription) EntryPosted(ctx context.Context, walletID string, afterSequence *int64) (<-chan *model.Entry, error) {
	stream, err := s.service.WatchEntries(ctx, auth.CallerOf(ctx), walletID, afterSequence)
	if err != nil {
		return nil, err
	}
	return channel(ctx, stream, func(entries []wallet.Entry) []*model.Entry { return model.All(entries, s.batch(ctx).Entry) }), nil
}

// channel runs a stream into a channel with no buffer, so that the stream moves at its reader's pace.
func channel[Update, T any](ctx context.Context, stream wallet.Stream[Update], events func(Update) []T) <-chan T {
	out := make(chan T)
	go func() {
		defer close(out)
		err := stream(ctx, func(update Update) {
			for _, event := range events(update) {
				select {
				case out <- event:
				case <-ctx.Done():
					return
				}
			}
		})
		if ctx.Err() == nil {
			slog.ErrorContext(ctx, "a subscription failed", "error", err)
		}
	}()
	return out
}
