package jobs_test

import (
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/require"

	"dompet/ledger"
	"dompet/wallet"
)

const (
	posted     = `events: [TRANSACTION_POSTED]`
	postedOnce = posted + `, mode: AT_MOST_ONCE`
	hangUp     = 0
)

// receiver is an endpoint on the test's own listener.
type receiver struct {
	id, secret, url string

	mu       sync.Mutex
	requests []request
}

type request struct {
	header http.Header
	body   []byte
}

func (r request) id() string { return r.header.Get("webhook-id") }

func (r request) signedBy(secret string) bool {
	verifier, err := standardwebhooks.NewWebhook(secret)
	return err == nil && verifier.Verify(r.body, r.header) == nil
}

func (r *receiver) got() []request {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.requests)
}

// receive adds an endpoint that gives its n-th request the status that answer returns, or hangs up.
func (c client) receive(settings string, answer func(n int) int) *receiver {
	var r receiver
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, in *http.Request) {
		body, err := io.ReadAll(in.Body)
		if err != nil {
			return // Its sender was killed.
		}
		r.mu.Lock()
		r.requests = append(r.requests, request{in.Header, body})
		n := len(r.requests)
		r.mu.Unlock()
		status := answer(n)
		if status == hangUp {
			panic(http.ErrAbortHandler)
		}
		w.WriteHeader(status)
	}))
	c.t.Cleanup(listener.Close)
	created := c.createEndpoint(rand.Text(), listener.URL, settings)
	require.Empty(c.t, created.text("error"))
	r.id, r.secret, r.url = created.text("endpoint.id"), created.text("secret"), listener.URL
	return &r
}

func always(status int) func(int) int { return func(int) int { return status } }

// atFirst answers with some statuses, and from then on with 200.
func atFirst(statuses ...int) func(int) int {
	return func(n int) int {
		if n <= len(statuses) {
			return statuses[n-1]
		}
		return 200
	}
}

const endpointPayload = `{ endpoint { id } secret error { code ... on InvalidInput { field } } }`

func (c client) createEndpoint(key, url, settings string) tree {
	c.t.Helper()
	return c.do(`mutation { createWebhookEndpoint(input: {idempotencyKey: %q, url: %q, %s}) %s }`, key, url, settings, endpointPayload)
}

func (c client) updateEndpoint(id, change string) tree {
	c.t.Helper()
	return c.do(`mutation { updateWebhookEndpoint(input: {id: %q, %s}) %s }`, id, change, endpointPayload)
}

func (c client) deleteEndpoint(id string) tree {
	c.t.Helper()
	return c.do(`mutation { deleteWebhookEndpoint(id: %q) %s }`, id, endpointPayload)
}

func (c client) redeliver(id string) string {
	c.t.Helper()
	return c.do(`mutation { redeliver(id: %q) { delivery { status } error { code } } }`, id).text("delivery.status", "error.code")
}

func (c client) deliveries(r *receiver) tree {
	c.t.Helper()
	return c.do(`{ node(id: %q) { ... on WebhookEndpoint { deliveries(first: 100) {
		nodes { id event body status attempts lastError nextAttemptAt } } } } }`, r.id).at("deliveries.nodes")
}

// awaitDelivery waits until the newest delivery has this status, count of attempts and error.
func (c client) awaitDelivery(r *receiver, want string) (id string) {
	c.t.Helper()
	await(c.t, want, func() bool { return c.deliveries(r).at("0").text("status", "attempts", "lastError") == want })
	return c.deliveries(r).text("0.id")
}

func (s *site) claim(r *receiver, reports ...wallet.Report) []wallet.Claim {
	claims, err := s.wallets.Exchange(s.t.Context(), r.id, reports, 10)
	require.NoError(s.t, err)
	return claims
}

func answered(claim wallet.Claim, status int) wallet.Report {
	return wallet.Report{Claim: claim, Attempt: ledger.Attempt{Status: status, Connected: true}}
}

func decode(t *testing.T, text string) (decoded tree) {
	require.NoError(t, json.Unmarshal([]byte(text), &decoded.value))
	return decoded
}
