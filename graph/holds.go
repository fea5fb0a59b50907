package graph

import (
	"context"
	"time"

	"dompet/auth"
	"dompet/graph/generated"
	"dompet/graph/model"
	"dompet/ledger"
	"dompet/wallet"
)

func (q query) Hold(ctx context.Context, id string) (*model.Hold, error) {
	return q.batch(ctx).FindHold(ctx, id)
}

func (q query) Holds(ctx context.Context, first int, after *string, status *ledger.HoldStatus, reference *string) (*model.HoldConnection, error) {
	page, err := q.service.Holds(ctx, auth.CallerOf(ctx), reference, status, model.Paging(first, after))
	return model.Connect(page, q.batch(ctx).Hold), err
}

func (m mutation) PlaceHold(ctx context.Context, in generated.PlaceHoldInput) (*generated.HoldPayload, error) {
	request := wallet.HoldRequest{
		Key: in.IdempotencyKey, RetryRefused: in.RetryRefused,
		Move: move(in.From, in.To, in.Asset, in.Amount, nil), Note: note(in.Memo, in.Reference, in.Metadata),
	}
	if in.ExpiresInSeconds != nil {
		request.Life = new(time.Duration(*in.ExpiresInSeconds) * time.Second)
	}
	held, err := m.service.PlaceHold(ctx, auth.CallerOf(ctx), request)
	return m.holdPayload(ctx, held, err)
}

func (m mutation) CaptureHold(ctx context.Context, in generated.CaptureHoldInput) (*generated.TransactionPayload, error) {
	return m.post(ctx, in.IdempotencyKey, in.RetryRefused, note(in.Memo, in.Reference, in.Metadata),
		capture(in.HoldID, in.Amount, in.KeepRemainder))
}

func (m mutation) ReleaseHold(ctx context.Context, in generated.ReleaseHoldInput) (*generated.HoldPayload, error) {
	held, err := m.service.ReleaseHold(ctx, auth.CallerOf(ctx), in.IdempotencyKey, in.HoldID)
	return m.holdPayload(ctx, held, err)
}

func (m mutation) holdPayload(ctx context.Context, held wallet.Held, err error) (*generated.HoldPayload, error) {
	refusal, err := answer(err)
	batch := m.batch(ctx)
	return &generated.HoldPayload{Hold: batch.Hold(held.Hold), Wallets: model.All(held.Wallets, batch.Wallet), Replayed: held.Replayed, Error: refusal}, err
}
