package wallet

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"

	"dompet/auth"
	"dompet/ledger"
	"dompet/store"
)

// Hooked is the answer to a change of an endpoint. Secret is set only when that change issued it.
type Hooked struct {
	Endpoint *ledger.Endpoint
	Secret   string
}

// EndpointChange changes an endpoint. What is nil stays as it is.
type EndpointChange struct {
	URL          *string
	Events       []ledger.EventType
	Enabled      *bool
	RotateSecret bool
}

func needWebhooks(caller auth.Caller) error { return need(caller, auth.Admin, "managing webhooks") }

func (b book) webhooks() ledger.Webhooks {
	webhooks, _ := store.Webhooks.Get(b.Tx, ledger.WebhooksID)
	return webhooks
}

// CreateEndpoint adds an endpoint with the URL, events and mode of e. Every request that begins later is covered.
func (s *Service) CreateEndpoint(ctx context.Context, caller auth.Caller, key string, e ledger.Endpoint) (Hooked, error) {
	if err := cmp.Or(needWebhooks(caller), checkKey(key), e.Resolve()); err != nil {
		return Hooked{}, s.refused(caller, err)
	}
	intent := store.Intent{ReceiptID: originOf(caller, key).ReceiptID(), Request: e.Fingerprint()}
	e.ID, e.Enabled, e.Creator, e.Secret = ledger.EndpointPrefix+intent.ReceiptID, true, caller.Subject, newSecret()

	var created ledger.Endpoint
	var deleted error
	_, err := s.once(ctx, caller, intent, decision{}, func(b book, receipt *ledger.Receipt) error {
		if len(b.webhooks().Endpoints) >= ledger.MaxEndpoints {
			return ledger.Refuse(ledger.CodeLimitExceeded, "there can be at most %d webhook endpoints", ledger.MaxEndpoints)
		}
		receipt.Result, e.CreatedAt = e.ID, b.Now()
		store.Webhooks.Put(b.Tx, b.webhooks().With(e))
		return nil
	}, func(b book) { created, deleted = b.webhooks().Find(e.ID) })
	if err != nil || deleted != nil {
		return Hooked{}, cmp.Or(err, deleted)
	}
	// A replay is for its sender's lost answer. It is no way to read a secret that another was given.
	if created.Creator != caller.Subject || created.RotatedAt != 0 {
		return Hooked{Endpoint: viewEndpoint(created)}, nil
	}
	return Hooked{viewEndpoint(created), created.Secret}, nil
}

// UpdateEndpoint changes an endpoint, for the deliveries that already wait too.
func (s *Service) UpdateEndpoint(ctx context.Context, caller auth.Caller, id string, c EndpointChange) (Hooked, error) {
	var secret string
	if c.RotateSecret {
		secret = newSecret()
	}
	endpoint, err := s.changeEndpoint(ctx, caller, id, func(b book, e *ledger.Endpoint) error {
		e.URL, e.Enabled = *cmp.Or(c.URL, &e.URL), *cmp.Or(c.Enabled, &e.Enabled)
		if c.Events != nil {
			e.Events = c.Events
		}
		if c.RotateSecret {
			e.Rotate(secret, b.Now())
		}
		if err := e.Resolve(); err != nil {
			return err
		}
		store.Webhooks.Put(b.Tx, b.webhooks().With(*e))
		return nil
	})
	if err != nil {
		return Hooked{}, err
	}
	return Hooked{endpoint, secret}, nil
}

// DeleteEndpoint removes an endpoint. Its deliveries vanish with it, and are pruned later.
func (s *Service) DeleteEndpoint(ctx context.Context, caller auth.Caller, id string) (*ledger.Endpoint, error) {
	return s.changeEndpoint(ctx, caller, id, func(b book, _ *ledger.Endpoint) error {
		store.Webhooks.Put(b.Tx, b.webhooks().Without(id))
		return nil
	})
}

func (s *Service) changeEndpoint(ctx context.Context, caller auth.Caller, id string, act func(book, *ledger.Endpoint) error) (*ledger.Endpoint, error) {
	if err := cmp.Or(needWebhooks(caller), ledger.Invalid("id", ledger.CheckID(id))); err != nil {
		return nil, s.refused(caller, err)
	}
	return change(ctx, s, caller, func(b book) (ledger.Endpoint, error) {
		endpoint, err := b.webhooks().Find(id)
		if err == nil {
			err = act(b, &endpoint)
		}
		return *viewEndpoint(endpoint), err
	})
}

// Endpoints lists every endpoint, oldest first.
func (s *Service) Endpoints(ctx context.Context, caller auth.Caller) ([]*ledger.Endpoint, error) {
	if err := needWebhooks(caller); err != nil {
		return nil, err
	}
	webhooks, err := readWebhooks(ctx, s.store)
	endpoints := make([]*ledger.Endpoint, len(webhooks.Endpoints))
	for i, endpoint := range webhooks.Endpoints {
		endpoints[i] = viewEndpoint(endpoint)
	}
	return endpoints, err
}

// FindEndpoint returns the endpoint with that id, or nil.
func (s *Service) FindEndpoint(ctx context.Context, caller auth.Caller, id string) (*ledger.Endpoint, error) {
	webhooks, err := readWebhooks(ctx, s.store)
	if endpoint, missing := webhooks.Find(id); missing == nil && caller.Has(auth.Admin) {
		return viewEndpoint(endpoint), nil
	}
	return nil, err
}

func readWebhooks(ctx context.Context, reader store.Reader) (ledger.Webhooks, error) {
	webhooks, err := store.Webhooks.Find(ctx, reader, ledger.WebhooksID)
	return *cmp.Or(webhooks, &ledger.Webhooks{}), err
}

func viewEndpoint(e ledger.Endpoint) *ledger.Endpoint {
	e.Secret, e.OldSecret = "", ""
	return &e
}

func newSecret() string {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // It never fails.
	return "whsec_" + base64.StdEncoding.EncodeToString(key)
}
