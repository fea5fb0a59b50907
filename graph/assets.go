package graph

import (
	"context"

	"github.com/99designs/gqlgen/graphql"

	"dompet/auth"
	"dompet/graph/generated"
	"dompet/graph/model"
	"dompet/ledger"
)

func (q query) Asset(ctx context.Context, code string) (*model.Asset, error) {
	code, _ = ledger.ParseAssetCode(code) // A malformed code comes back empty, and names no asset.
	return q.batch(ctx).FindAsset(ctx, code)
}

func (q query) Assets(ctx context.Context) ([]*model.Asset, error) {
	assets, err := q.service.Assets(ctx)
	return model.All(assets, model.NewAsset), err
}

func (m mutation) DefineAsset(ctx context.Context, in generated.DefineAssetInput) (*generated.AssetPayload, error) {
	asset, err := m.service.DefineAsset(ctx, auth.CallerOf(ctx), ledger.AssetDefinition{
		Code: in.Code, Scale: in.Scale, Name: in.Name,
		OwnersMayTransfer: in.OwnersMayTransfer, OwnersMayWithdraw: in.OwnersMayWithdraw,
		DefaultLimits: limitsChange(model.OrZero(in.DefaultLimits)),
	})
	refusal, err := answer(err)
	return &generated.AssetPayload{Asset: model.NewAsset(asset), Error: refusal}, err
}

func limitsChange(in generated.WalletLimitsInput) ledger.LimitsChange {
	return ledger.LimitsChange{
		Overdraft:            update(in.Overdraft),
		MaxBalance:           update(in.MaxBalance),
		PerTransaction:       update(in.PerTransaction),
		PerDay:               update(in.PerDay),
		PerMonth:             update(in.PerMonth),
		TimeZone:             update(in.TimeZone),
		AcceptsOwnerPayments: update(in.AcceptsOwnerPayments),
	}
}

func update[T any](field graphql.Omittable[*T]) ledger.Update[T] {
	return ledger.Update[T]{Given: field.IsSet(), Value: field.Value()}
}
