package wallet

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"slices"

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
	// Key is an idempotency key. A rotation needs one to be safe to send again.
	Key          *string
	URL          *string
	Events       []ledger.EventType
	Enabled      *bool
	RotateSecret bool
}

func needWebhooks(caller auth.Caller) error { return need(caller, auth.Admin, "managing webhooks") }

func checkWebhookChange(caller auth.Caller, id string) error {
	return cmp.Or(needWebhooks(caller), ledger.Invalid("id", ledger.CheckID(id)))
}

// keyOrNew makes a request with no idempotency key one that is never a repeat.
func keyOrNew(key *string) string { return *cmp.Or(key, new(rand.Text())) }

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
	e.ID, e.Enabled, e.Secret, e.IssuedTo = ledger.EndpointPrefix+intent.ReceiptID, true, newSecret(), askerOf(caller, intent)
	return s.issue(ctx, caller, intent, e.ID, func(b book) error {
		if len(b.webhooks().Endpoints) >= ledger.MaxEndpoints {
			return ledger.Refuse(ledger.CodeLimitExceeded, "there can be at most %d webhook endpoints", ledger.MaxEndpoints)
		}
		e.CreatedAt = b.Now()
		store.Webhooks.Put(b.Tx, b.webhooks().With(e))
		return nil
	})
}

// UpdateEndpoint changes an endpoint, for the deliveries that already wait too.
func (s *Service) UpdateEndpoint(ctx context.Context, caller auth.Caller, id string, c EndpointChange) (Hooked, error) {
	key := keyOrNew(c.Key)
	if err := cmp.Or(checkWebhookChange(caller, id), checkKey(key)); err != nil {
		return Hooked{}, s.refused(caller, err)
	}
	intent, secret := store.Intent{ReceiptID: originOf(caller, key).ReceiptID(), Request: c.fingerprint(id)}, newSecret()
	return s.issue(ctx, caller, intent, id, func(b book) error {
		e, err := b.webhooks().Find(id)
		if err != nil {
			return err
		}
		e.URL, e.Enabled = *cmp.Or(c.URL, &e.URL), *cmp.Or(c.Enabled, &e.Enabled)
		if c.Events != nil {
			e.Events = c.Events
		}
		if c.RotateSecret {
			e.Rotate(secret, askerOf(caller, intent), b.Now())
		}
		if err := e.Resolve(); err != nil {
			return err
		}
		store.Webhooks.Put(b.Tx, b.webhooks().With(e))
		return nil
	})
}

func (c EndpointChange) fingerprint(id string) ledger.Digest {
	meaning, _ := json.Marshal([]any{id, c.URL, slices.Compact(slices.Sorted(slices.Values(c.Events))), c.Enabled, c.RotateSecret})
	return ledger.DigestOf("endpoint change", string(meaning))
}

// issue makes or changes an endpoint once, and returns it as it now is. A replay is
// for its sender's lost answer: it is no way to read a secret that another was given.
func (s *Service) issue(ctx context.Context, caller auth.Caller, intent store.Intent, id string, act func(book) error) (Hooked, error) {
	var endpoint ledger.Endpoint
	var deleted error
	_, err := s.once(ctx, caller, intent, decision{}, func(b book, receipt *ledger.Receipt) error {
		receipt.Result = id
		return act(b)
	}, func(b book) { endpoint, deleted = b.webhooks().Find(id) })
	switch {
	case err != nil || deleted != nil:
		return Hooked{}, cmp.Or(err, deleted)
	case endpoint.IssuedTo != askerOf(caller, intent):
		return Hooked{Endpoint: viewEndpoint(endpoint)}, nil
	}
	return Hooked{viewEndpoint(endpoint), endpoint.Secret}, nil
}

func askerOf(caller auth.Caller, intent store.Intent) ledger.Digest {
	return ledger.DigestOf("asker", caller.Subject, intent.ReceiptID)
}

// DeleteEndpoint removes an endpoint. Its deliveries vanish with it, and are pruned later.
func (s *Service) DeleteEndpoint(ctx context.Context, caller auth.Caller, id string) (*ledger.Endpoint, error) {
	if err := checkWebhookChange(caller, id); err != nil {
		return nil, s.refused(caller, err)
	}
	return change(ctx, s, caller, func(b book) (ledger.Endpoint, error) {
		endpoint, err := b.webhooks().Find(id)
		if err == nil {
			store.Webhooks.Put(b.Tx, b.webhooks().Without(id))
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
