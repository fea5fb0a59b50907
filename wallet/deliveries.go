package wallet

import (
	"cmp"
	"context"
	"encoding/hex"
	"slices"

	"github.com/google/uuid"

	"dompet/auth"
	"dompet/ledger"
	"dompet/store"
)

const pruneBatch = 500

// Announce puts a delivery for each endpoint that wants the event. The commit compares the
// endpoints that it went by, so a gateway cannot miss one that another has just created.
func (b book) Announce(event ledger.Event) {
	var body string
	for _, endpoint := range b.webhooks().Endpoints {
		if !slices.Contains(endpoint.Events, event.Type) {
			continue
		}
		if body == "" {
			body = event.Body()
		}
		id := uuid.Must(uuid.NewV7()) // These sort by age.
		store.Deliveries.Insert(b.Tx, ledger.Delivery{
			Head: ledger.Head{ID: ledger.DeliveryPrefix + hex.EncodeToString(id[:])}, Endpoint: endpoint.ID,
			Event: event.Type, Body: body, Status: ledger.DeliveryPending, CreatedAt: b.Now(), NextAt: b.Now(),
		})
	}
}

// Deliveries lists the deliveries of an endpoint from this service, newest first.
func (s *Service) Deliveries(ctx context.Context, of *ledger.Endpoint, status *ledger.DeliveryStatus, paging store.Paging) (store.Page[*ledger.Delivery], error) {
	listing := byStatus(store.DeliveriesByStatus, []string{of.ID}, status,
		ledger.DeliveryPending, ledger.DeliveryUncertain, ledger.DeliveryFailed, ledger.DeliveryDelivered)
	return store.Deliveries.Page(ctx, s.store, listing, paging)
}

// FindDelivery returns the delivery with that id, or nil.
func (s *Service) FindDelivery(ctx context.Context, caller auth.Caller, id string) (*ledger.Delivery, error) {
	found, err := findVisible(ctx, s, store.Deliveries, []string{id}, func(d *ledger.Delivery) *ledger.Delivery { return d })
	if found[id] == nil {
		return nil, err
	}
	if endpoint, err := s.FindEndpoint(ctx, caller, found[id].Endpoint); endpoint == nil {
		return nil, err
	}
	return found[id], nil
}

// Redeliver has a delivery sent again, under the same id: once for an idempotency key, if there is one.
func (s *Service) Redeliver(ctx context.Context, caller auth.Caller, id string, optionalKey *string) (*ledger.Delivery, error) {
	key := keyOrNew(optionalKey)
	if err := cmp.Or(checkWebhookChange(caller, id), checkKey(key)); err != nil {
		return nil, s.refused(caller, err)
	}
	intent := store.Intent{ReceiptID: originOf(caller, key).ReceiptID(), Request: ledger.DigestOf("redeliver", id)}
	var delivery ledger.Delivery
	var pruned error
	_, err := s.once(ctx, caller, intent, decision{keys: []store.Key{store.Deliveries.Key(id)}}, func(b book, receipt *ledger.Receipt) error {
		again, err := b.delivery(id)
		if err != nil {
			return err
		}
		again.Redeliver(b.Now())
		receipt.Result = store.Deliveries.Put(b.Tx, again).ID
		return nil
	}, func(b book) { delivery, pruned = b.delivery(id) })
	if err != nil || pruned != nil {
		return nil, cmp.Or(err, pruned)
	}
	return &delivery, nil
}

// delivery finds one whose endpoint still exists, or refuses.
func (b book) delivery(id string) (ledger.Delivery, error) {
	delivery, _ := store.Deliveries.Get(b.Tx, id)
	if _, err := b.webhooks().Find(delivery.Endpoint); err != nil {
		return delivery, ledger.Refuse(ledger.CodeNotFound, "there is no delivery %s", id)
	}
	return delivery, nil
}

// PruneDeliveries deletes the deliveries that finished long ago, and those of deleted endpoints.
func (s *Service) PruneDeliveries(ctx context.Context) error {
	cutoff := s.store.Now().Add(-ledger.DeliveryRetention)
	if err := s.prune(ctx, store.DeliveriesByFinish.Due("", cutoff, pruneBatch)); err != nil {
		return err
	}
	// One delivery of each endpoint is enough to learn which endpoints have any.
	for rest := store.DeliveriesByStatus.Under("", 1); ; {
		first, err := poll(ctx, s, store.Deliveries, rest)
		if len(first) == 0 {
			return err
		}
		// This is read second, so an endpoint that it lacks was deleted, and is not merely new.
		webhooks, err := readWebhooks(ctx, s.store)
		all := store.DeliveriesByStatus.Under(store.Prefix(first[0].Endpoint), pruneBatch)
		if _, deleted := webhooks.Find(first[0].Endpoint); err == nil && deleted != nil {
			err = s.prune(ctx, all)
		}
		if err != nil {
			return err
		}
		rest.From = all.To
	}
}

// prune empties a range. Each record is deleted at the version that put it in the range.
func (s *Service) prune(ctx context.Context, r store.Range) error {
	for {
		if some, err := poll(ctx, s, store.Deliveries, store.Range{Index: r.Index, From: r.From, To: r.To, Limit: 1}); len(some) == 0 {
			return err
		}
		err := s.store.Write(ctx, store.Request{Caller: "pruning", Weight: r.Limit, Alone: true, Decide: func(tx *store.Tx) error {
			for _, record := range tx.Scan(r) {
				store.Deliveries.Delete(tx, record.Header().ID)
			}
			return nil
		}})
		if err != nil {
			return err
		}
	}
}
