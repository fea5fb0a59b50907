package model

import (
	"context"

	"dompet/ledger"
)

// WebhookEndpoint is the GraphQL type of that name.
type WebhookEndpoint struct {
	*ledger.Endpoint
	batch *Batch
}

// Endpoint wraps an endpoint, or nil.
func (b *Batch) Endpoint(endpoint *ledger.Endpoint) *WebhookEndpoint {
	if endpoint == nil {
		return nil
	}
	return &WebhookEndpoint{endpoint, b}
}

func (*WebhookEndpoint) IsNode() {}

func (e *WebhookEndpoint) Deliveries(ctx context.Context, first int, after *string, status *ledger.DeliveryStatus) (*DeliveryConnection, error) {
	page, err := e.batch.service.Deliveries(ctx, e.Endpoint, status, Paging(first, after))
	return Connect(page, NewDelivery), err
}

// Delivery is the GraphQL type of that name.
type Delivery struct{ delivery *ledger.Delivery }

// NewDelivery wraps a delivery, or nil.
func NewDelivery(delivery *ledger.Delivery) *Delivery {
	if delivery == nil {
		return nil
	}
	return &Delivery{delivery}
}

func (*Delivery) IsNode()                          {}
func (d *Delivery) ID() string                     { return d.delivery.ID }
func (d *Delivery) Event() ledger.EventType        { return d.delivery.Event }
func (d *Delivery) Body() string                   { return d.delivery.Body }
func (d *Delivery) Status() ledger.DeliveryStatus  { return d.delivery.Status }
func (d *Delivery) Attempts() int                  { return d.delivery.Attempts }
func (d *Delivery) LastError() *string             { return optional(d.delivery.LastError) }
func (d *Delivery) CreatedAt() ledger.Instant      { return d.delivery.CreatedAt }
func (d *Delivery) NextAttemptAt() *ledger.Instant { return optional(d.delivery.NextAt) }
