package graph

import (
	"context"

	"dompet/auth"
	"dompet/graph/generated"
	"dompet/graph/model"
	"dompet/ledger"
	"dompet/wallet"
)

func (q query) WebhookEndpoints(ctx context.Context) ([]*model.WebhookEndpoint, error) {
	endpoints, err := q.service.Endpoints(ctx, auth.CallerOf(ctx))
	return model.All(endpoints, q.batch(ctx).Endpoint), err
}

func (q query) endpoint(ctx context.Context, id string) (*model.WebhookEndpoint, error) {
	endpoint, err := q.service.FindEndpoint(ctx, auth.CallerOf(ctx), id)
	return q.batch(ctx).Endpoint(endpoint), err
}

func (q query) delivery(ctx context.Context, id string) (*model.Delivery, error) {
	delivery, err := q.service.FindDelivery(ctx, auth.CallerOf(ctx), id)
	return model.NewDelivery(delivery), err
}

func (m mutation) CreateWebhookEndpoint(ctx context.Context, in generated.CreateWebhookEndpointInput) (*generated.WebhookEndpointPayload, error) {
	hooked, err := m.service.CreateEndpoint(ctx, auth.CallerOf(ctx), in.IdempotencyKey, ledger.Endpoint{URL: in.URL, Events: in.Events, Mode: in.Mode})
	return m.endpointPayload(ctx, hooked, err)
}

func (m mutation) UpdateWebhookEndpoint(ctx context.Context, in generated.UpdateWebhookEndpointInput) (*generated.WebhookEndpointPayload, error) {
	hooked, err := m.service.UpdateEndpoint(ctx, auth.CallerOf(ctx), in.ID,
		wallet.EndpointChange{Key: in.IdempotencyKey, URL: in.URL, Events: in.Events, Enabled: in.Enabled, RotateSecret: in.RotateSecret})
	return m.endpointPayload(ctx, hooked, err)
}

func (m mutation) DeleteWebhookEndpoint(ctx context.Context, id string) (*generated.WebhookEndpointPayload, error) {
	endpoint, err := m.service.DeleteEndpoint(ctx, auth.CallerOf(ctx), id)
	return m.endpointPayload(ctx, wallet.Hooked{Endpoint: endpoint}, err)
}

func (m mutation) endpointPayload(ctx context.Context, hooked wallet.Hooked, err error) (*generated.WebhookEndpointPayload, error) {
	refusal, err := answer(err)
	payload := &generated.WebhookEndpointPayload{Endpoint: m.batch(ctx).Endpoint(hooked.Endpoint), Error: refusal}
	if hooked.Secret != "" {
		payload.Secret = &hooked.Secret
	}
	return payload, err
}

func (m mutation) Redeliver(ctx context.Context, id string, idempotencyKey *string) (*generated.DeliveryPayload, error) {
	delivery, err := m.service.Redeliver(ctx, auth.CallerOf(ctx), id, idempotencyKey)
	refusal, err := answer(err)
	return &generated.DeliveryPayload{Delivery: model.NewDelivery(delivery), Error: refusal}, err
}
