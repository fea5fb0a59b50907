package graph

import (
	"context"

	"dompet/auth"
	"dompet/graph/generated"
	"dompet/graph/model"
	"dompet/ledger"
	"dompet/wallet"
)

func (m mutation) Deposit(ctx context.Context, in generated.DepositInput) (*generated.TransactionPayload, error) {
	return m.post(ctx, in.IdempotencyKey, in.RetryRefused, note(in.Memo, in.Reference, in.Metadata),
		move(nil, in.To, in.Asset, in.Amount, nil))
}

func (m mutation) Withdraw(ctx context.Context, in generated.WithdrawInput) (*generated.TransactionPayload, error) {
	return m.post(ctx, in.IdempotencyKey, in.RetryRefused, note(in.Memo, in.Reference, in.Metadata),
		move(in.From, nil, in.Asset, in.Amount, in.ExpectedVersion))
}

func (m mutation) Transfer(ctx context.Context, in generated.TransferInput) (*generated.TransactionPayload, error) {
	return m.post(ctx, in.IdempotencyKey, in.RetryRefused, note(in.Memo, in.Reference, in.Metadata),
		move(in.From, in.To, in.Asset, in.Amount, in.ExpectedVersion))
}

func (m mutation) Refund(ctx context.Context, in generated.RefundInput) (*generated.TransactionPayload, error) {
	return m.post(ctx, in.IdempotencyKey, in.RetryRefused, note(in.Memo, in.Reference, in.Metadata),
		refund(in.TransactionID, in.Leg, in.Amount))
}

func (m mutation) Post(ctx context.Context, in generated.PostInput) (*generated.TransactionPayload, error) {
	return m.post(ctx, in.IdempotencyKey, in.RetryRefused, note(in.Memo, in.Reference, in.Metadata), moves(in.Legs)...)
}

func (m mutation) post(ctx context.Context, key string, retryRefused bool, note ledger.Note, moves ...ledger.Move) (*generated.TransactionPayload, error) {
	posted, err := m.service.Post(ctx, auth.CallerOf(ctx), wallet.PostRequest{Key: key, RetryRefused: retryRefused, Moves: moves, Note: note})
	if err != nil && posted.Refusal == nil {
		return nil, err
	}
	return transactionPayload(m.batch(ctx), posted), nil
}

func (m mutation) PostMany(ctx context.Context, inputs []*generated.PostInput) ([]*generated.TransactionPayload, error) {
	answers, err := m.service.PostMany(ctx, auth.CallerOf(ctx), model.All(inputs, func(in *generated.PostInput) wallet.PostRequest {
		return wallet.PostRequest{
			Key: in.IdempotencyKey, RetryRefused: in.RetryRefused,
			Moves: moves(in.Legs), Note: note(in.Memo, in.Reference, in.Metadata),
		}
	}))
	if err != nil {
		return nil, err
	}
	batch := m.batch(ctx)
	return model.All(answers, func(posted wallet.Posted) *generated.TransactionPayload { return transactionPayload(batch, posted) }), nil
}

func transactionPayload(batch *model.Batch, posted wallet.Posted) *generated.TransactionPayload {
	return &generated.TransactionPayload{
		Transaction: batch.Transaction(posted.Transaction),
		Wallets:     model.All(posted.Wallets, batch.Wallet),
		Replayed:    posted.Replayed,
		Error:       model.NewRefusal(posted.Refusal),
	}
}

func (q query) Check(ctx context.Context, legs []*generated.LegInput) (model.Refusal, error) {
	refusal, err := q.service.Check(ctx, auth.CallerOf(ctx), moves(legs))
	return model.NewRefusal(refusal), err
}
