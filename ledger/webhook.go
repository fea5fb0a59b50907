package ledger

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// What the ids of endpoints and deliveries start with.
const (
	EndpointPrefix = "whe_"
	DeliveryPrefix = "dlv_"
)

const (
	// MaxEndpoints bounds the one record that holds them all.
	MaxEndpoints = 100
	maxURLLength = 2000
	// secretOverlap is how long a replaced secret still signs.
	secretOverlap = 24 * time.Hour
)

// DeliveryMode says which is worse for a receiver: a lost event or a repeated one.
type DeliveryMode string

// The modes of delivery.
const (
	AtLeastOnce DeliveryMode = "AT_LEAST_ONCE"
	AtMostOnce  DeliveryMode = "AT_MOST_ONCE"
)

// WebhooksID is the id of a store's one [Webhooks] record.
const WebhooksID = "endpoints"

// Webhooks holds every endpoint. Being one record, it costs a commit one comparison to know who listens.
type Webhooks struct {
	Head      `bson:",inline"`
	Endpoints []Endpoint `json:"endpoints"`
}

// Endpoint is a URL that wants to hear of some events.
type Endpoint struct {
	ID        string       `json:"id"`
	URL       string       `json:"url"`
	Events    []EventType  `json:"events"`
	Mode      DeliveryMode `json:"mode"`
	Enabled   bool         `json:"enabled"`
	CreatedAt Instant      `json:"createdAt"`

	Secret string `json:"secret"`
	// IssuedTo stands for the subject and the idempotency key that asked for Secret.
	IssuedTo  Digest  `json:"issuedTo"`
	OldSecret string  `json:"oldSecret,omitempty"`
	RotatedAt Instant `json:"rotatedAt,omitempty"`
}

// Find returns the endpoint with that id, or refuses.
func (w Webhooks) Find(id string) (Endpoint, error) {
	if i := w.indexOf(id); i >= 0 {
		return w.Endpoints[i], nil
	}
	return Endpoint{}, Refuse(CodeNotFound, "there is no webhook endpoint %s", id)
}

// With returns the record with e added or replaced.
func (w Webhooks) With(e Endpoint) Webhooks {
	w.ID, w.Endpoints = WebhooksID, slices.Clone(w.Endpoints)
	if i := w.indexOf(e.ID); i >= 0 {
		w.Endpoints[i] = e
	} else {
		w.Endpoints = append(w.Endpoints, e)
	}
	return w
}

// Without returns the record with an endpoint removed.
func (w Webhooks) Without(id string) Webhooks {
	w.Endpoints = slices.DeleteFunc(slices.Clone(w.Endpoints), func(e Endpoint) bool { return e.ID == id })
	return w
}

func (w Webhooks) indexOf(id string) int {
	return slices.IndexFunc(w.Endpoints, func(e Endpoint) bool { return e.ID == id })
}

// Resolve checks the endpoint's URL and events, and puts the events in their one order.
func (e *Endpoint) Resolve() error {
	if e.Events = slices.Compact(slices.Sorted(slices.Values(e.Events))); len(e.Events) == 0 {
		return Invalid("events", errEmpty)
	}
	return Invalid("url", cmp.Or(CheckName(e.URL, maxURLLength), checkURL(e.URL)))
}

func checkURL(text string) error {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "" || strings.Contains(text, " ") {
		return errors.New("must be an http or https URL, such as https://example.com/hooks")
	}
	if _, err := strconv.ParseUint(cmp.Or(u.Port(), "443"), 10, 16); err != nil {
		return errors.New("must have a port no higher than 65535")
	}
	if u.User != nil {
		return errors.New("must not hold a user name or password: the signature tells the receiver who calls")
	}
	return nil
}

// Fingerprint is the same for two resolved requests for an endpoint exactly when they mean the same.
func (e *Endpoint) Fingerprint() Digest {
	fields := []string{e.URL, string(e.Mode)}
	for _, event := range e.Events {
		fields = append(fields, string(event))
	}
	return DigestOf("endpoint", fields...)
}

// Rotate replaces the secret.
func (e *Endpoint) Rotate(secret string, to Digest, now Instant) {
	e.Secret, e.IssuedTo, e.OldSecret, e.RotatedAt = secret, to, e.Secret, now
}

// SecretsAt returns the secrets that sign at now.
func (e *Endpoint) SecretsAt(now Instant) []string {
	if e.OldSecret != "" && now < e.RotatedAt.Add(secretOverlap) {
		return []string{e.Secret, e.OldSecret}
	}
	return []string{e.Secret}
}
