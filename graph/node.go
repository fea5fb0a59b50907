package graph

import (
	"context"
	"strings"

	"dompet/auth"
	"dompet/graph/generated"
	"dompet/graph/model"
	"dompet/ledger"
)

func (query) Viewer(ctx context.Context) (*generated.Viewer, error) {
	caller := auth.CallerOf(ctx)
	return &generated.Viewer{Subject: caller.Subject, Roles: generated.AllRole[:caller.Role]}, nil
}

func (q query) Node(ctx context.Context, id string) (model.Node, error) {
	switch is := func(prefix string) bool { return strings.HasPrefix(id, prefix) }; {
	case is(model.AssetPrefix):
		return asNode(q.batch(ctx).FindAsset(ctx, strings.TrimPrefix(id, model.AssetPrefix)))
	case is(ledger.WalletPrefix) && strings.Contains(id, ":"):
		return asNode(q.entry(ctx, id))
	case is(ledger.WalletPrefix):
		return asNode(q.Wallet(ctx, &id, nil, nil, nil))
	case is(ledger.TransactionPrefix):
		return asNode(q.Transaction(ctx, id))
	case is(ledger.HoldPrefix):
		return asNode(q.Hold(ctx, id))
	case is(ledger.SchedulePrefix):
		return asNode(q.Schedule(ctx, id))
	case is(ledger.EndpointPrefix):
		return asNode(q.endpoint(ctx, id))
	case is(ledger.DeliveryPrefix):
		return asNode(q.delivery(ctx, id))
	}
	return nil, nil
}

// asNode keeps a nil pointer from becoming an interface that is not nil.
func asNode[T any, Pointer interface {
	*T
	model.Node
}](object Pointer, err error) (model.Node, error) {
	if object == nil {
		return nil, err
	}
	return object, err
}

func (q query) entry(ctx context.Context, id string) (*model.Entry, error) {
	entry, err := q.service.Entry(ctx, auth.CallerOf(ctx), id)
	if entry == nil {
		return nil, err
	}
	return q.batch(ctx).Entry(*entry), nil
}
