package wallet

import (
	"context"
	"net/http"

	"dompet/ledger"
	"dompet/store"
)

const maxClaimTries = 3

// Claim is the right to send a delivery once, within a [ledger.Lease] of asking for it.
type Claim struct {
	ID, URL, Body string
	Secrets       []string
	AtMostOnce    bool
	// Number counts the delivery's attempts, this one included.
	Number int
}

// Report is what came of a claim.
type Report struct {
	Claim
	ledger.Attempt
}

// Backlogs returns, for each enabled endpoint with deliveries to claim, when the earliest fell due.
func (s *Service) Backlogs(ctx context.Context) (map[string]ledger.Instant, error) {
	webhooks, err := readWebhooks(ctx, s.store.Engine().Recent())
	if err != nil {
		return nil, store.Unavailable(err)
	}
	backlogs := map[string]ledger.Instant{}
	for _, endpoint := range webhooks.Endpoints {
		if !endpoint.Enabled {
			continue
		}
		due, err := poll(ctx, s, store.Deliveries, dueDeliveries(endpoint.ID, s.store.Now(), 1))
		if err != nil {
			return nil, err
		}
		if len(due) > 0 {
			backlogs[endpoint.ID] = due[0].NextAt
		}
	}
	return backlogs, nil
}

func dueDeliveries(endpointID string, now ledger.Instant, limit int) store.Range {
	return store.DeliveriesByDue.Due(store.Prefix(endpointID), now, limit)
}

// Exchange records reports and claims up to limit of an endpoint's due deliveries, in one commit.
// After an error nothing may be sent, and the same reports may be given again.
func (s *Service) Exchange(ctx context.Context, endpointID string, reports []Report, limit int) ([]Claim, error) {
	var claims []Claim
	request := store.Request{Caller: "webhooks", Weight: (len(reports) + limit) / 2, Background: true}
	for _, report := range reports {
		request.Keys = append(request.Keys, store.Deliveries.Key(report.ID))
	}
	tries := 0
	request.Decide = func(tx *store.Tx) error {
		claims = nil
		if tries++; tries > maxClaimTries {
			limit = 0 // Another gateway is doing the work, and the reports must not wait for a win against it.
		}
		b := book{tx}
		endpoint, deleted := b.webhooks().Find(endpointID)
		if deleted == nil {
			for _, report := range reports {
				b.record(&endpoint, report)
			}
		}
		if endpoint.Enabled && limit > 0 {
			claims = b.claim(&endpoint, limit)
		}
		return nil
	}
	if err := s.store.Write(ctx, request); err != nil {
		return nil, err
	}
	return claims, nil
}

func (b book) record(endpoint *ledger.Endpoint, report Report) {
	delivery, _ := store.Deliveries.Get(b.Tx, report.ID)
	if !delivery.Record(report.Number, report.Attempt, endpoint.Mode, b.Now()) {
		return
	}
	store.Deliveries.Put(b.Tx, delivery)
	// In Standard Webhooks this is how a receiver asks to be left alone.
	if report.Status == http.StatusGone && report.URL == endpoint.URL && endpoint.Enabled {
		endpoint.Enabled = false
		store.Webhooks.Put(b.Tx, b.webhooks().With(*endpoint))
	}
}

func (b book) claim(endpoint *ledger.Endpoint, limit int) (claims []Claim) {
	secrets := endpoint.SecretsAt(b.Now())
	for _, record := range b.Scan(dueDeliveries(endpoint.ID, b.Now(), limit)) {
		delivery, _ := store.Deliveries.Get(b.Tx, record.Header().ID)
		if !delivery.IsDue(b.Now()) {
			continue
		}
		if delivery.Claim(endpoint.Mode, b.Now()) {
			claims = append(claims, Claim{
				ID: delivery.ID, URL: endpoint.URL, Body: delivery.Body, Secrets: secrets,
				AtMostOnce: endpoint.Mode == ledger.AtMostOnce, Number: delivery.Attempts,
			})
		}
		store.Deliveries.Put(b.Tx, delivery)
	}
	return claims
}
