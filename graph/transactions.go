package graph

import (
	"context"

	"dompet/auth"
	"dompet/graph/generated"
	"dompet/graph/model"
	"dompet/ledger"
)

func (q query) Transaction(ctx context.Context, id string) (*model.Transaction, error) {
	return q.batch(ctx).FindTransaction(ctx, id)
}

func (q query) Transactions(ctx context.Context, first int, after, reference *string, since, until *ledger.Instant, order model.Order) (*model.TransactionConnection, error) {
	page, err := q.service.Transactions(ctx, auth.CallerOf(ctx), reference, model.Period(since, until, order), model.Paging(first, after))
	return model.Connect(page, q.batch(ctx).Transaction), err
}

func (q query) Outcome(ctx context.Context, idempotencyKey string, owner *string) (*generated.Outcome, error) {
	outcome, err := q.service.Outcome(ctx, auth.CallerOf(ctx), idempotencyKey, owner)
	if outcome == nil {
		return nil, err
	}
	result, err := q.Node(ctx, outcome.Result)
	if result == nil && outcome.Refusal == nil {
		return nil, err // The key was for a webhook endpoint or delivery, which is deleted or not for this caller to see.
	}
	return &generated.Outcome{Result: result, Error: model.NewRefusal(outcome.Refusal)}, err
}
