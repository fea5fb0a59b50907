package jobs_test

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dompet/auth"
	"dompet/internal/sample"
	"dompet/jobs"
	"dompet/ledger"
	"dompet/store"
	"dompet/store/storetest"
)

func TestATransactionIsSentSignedWithItsEntries(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		r := s.receive(posted, always(204))
		s.startJobs()
		id := s.do(`mutation { post(input: {idempotencyKey: "k", legs: [%s], memo: "<kopi>", metadata: {table: "4"}}) { transaction { id } } }`,
			transfer("budi", "sari", "2.5")).text("transaction.id")

		assert.Equal(t, s.awaitDelivery(r, "DELIVERED 1"), r.got()[0].id())
		assert.True(t, r.got()[0].signedBy(r.secret))
		assert.JSONEq(t, fmt.Sprintf(`{"type": "transaction.posted", "timestamp": "2027-01-01T00:00:00.000Z", "data": {
			"id": %q, "memo": "<kopi>", "reference": null, "metadata": {"table": "4"}, "schedule": null,
			"createdAt": "2027-01-01T00:00:00.000Z", "createdBy": "root", "idempotencyKey": "k",
			"legs": [{"index": 0, "kind": "TRANSFER", "from": {"walletId": %[2]q, "owner": "budi"}, "to": {"walletId": %[3]q, "owner": "sari"},
				"asset": "USD", "amount": "2.50", "refunded": "0.00", "hold": null, "refundOf": null}],
			"entries": [
				{"walletId": %[2]q, "sequence": 2, "amount": "-2.50", "balanceAfter": "97.50"},
				{"walletId": %[3]q, "sequence": 1, "amount": "2.50", "balanceAfter": "2.50"}]
		}}`, id, sample.WalletID("budi"), sample.WalletID("sari")), string(r.got()[0].body))
	})
}

func TestEachEventReachesTheEndpointsThatWantIt(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		payments := s.receive(posted, always(200))
		others := s.receive(`events: [HOLD_PLACED, HOLD_ENDED, WALLET_OPENED, WALLET_UPDATED, SCHEDULE_RUN_REFUSED]`, always(200))
		s.deposit("tono", "3")
		s.do(`mutation { setWalletLimits(input: {walletId: %q, limits: {perDay: "9"}}) { error { code } } }`, sample.WalletID("tono"))
		s.do(`mutation { placeHold(input: {idempotencyKey: "h", from: {owner: "tono"}, asset: "USD", amount: "1", expiresInSeconds: 60}) { replayed } }`)
		s.pass(time.Minute)
		s.startJobs()
		await(t, "the hold's expiry", func() bool { return len(others.got()) == 4 })
		id := s.schedule(transfer("budi", "sari", "500"), once+", retryHours: 2")
		for _, hour := range []string{"09", "10", "11"} {
			s.runUntil("2027-01-01T" + hour + ":00:00Z")
		}

		var events []string
		for _, delivery := range slices.Backward(s.deliveries(others).items()) {
			events = append(events, decode(t, delivery.text("body")).text(
				"type", "data.status", "data.available", "data.limits.perDay", "data.expiresAt", "data.schedule", "data.error.code"))
		}
		assert.Equal(t, []string{
			"wallet.opened ACTIVE 3.00",
			"wallet.updated ACTIVE 3.00 9.00",
			"hold.placed PENDING 2027-01-01T00:01:00.000Z",
			"hold.ended EXPIRED 2027-01-01T00:01:00.000Z",
			"schedule_run.refused RETRYING " + id + " INSUFFICIENT_BALANCE",
			"schedule_run.refused REFUSED " + id + " INSUFFICIENT_BALANCE",
		}, events)
		assert.Equal(t, []string{"TRANSACTION_POSTED"}, s.deliveries(payments).rows("event"))
	})
}

func TestWhatChangesNothingEmitsNothing(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		const post = `mutation { post(input: {idempotencyKey: %q, legs: [%s]}) { replayed error { code } } }`
		s.do(post, "paid", transfer("budi", "sari", "1"))
		r := s.receive(`events: [TRANSACTION_POSTED, WALLET_OPENED]`, always(200))

		assert.Equal(t, "true", s.do(post, "paid", transfer("budi", "sari", "1")).text("replayed"))
		assert.Equal(t, "INSUFFICIENT_BALANCE", s.do(post, "refused", deposit("tono", "1")+transfer("budi", "sari", "500")).text("error.code"))
		assert.Nil(t, s.do(`{ check(legs: [%s]) { code } }`, deposit("tono", "1")).value)
		assert.Empty(t, s.deliveries(r).items())
	})
}

func TestANewEndpointIsKnownAtOnceOnEveryGateway(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		other := s.twin()
		for range 3 {
			other.deposit("budi", "1") // so that it has the endpoints cached
			r := s.receive(posted, always(200))
			other.deposit("budi", "1")
			assert.Len(t, s.deliveries(r).items(), 1)
		}
	})
}

func TestAnOldSecretSignsForADayMore(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		r := s.receive(posted, always(200))
		secret := s.updateEndpoint(r.id, "rotateSecret: true").text("secret")
		s.startJobs()
		for i, oldSigns := range []bool{true, false} {
			s.deposit("budi", "1")
			s.awaitDelivery(r, "DELIVERED 1")
			assert.True(t, r.got()[i].signedBy(secret))
			assert.Equal(t, oldSigns, r.got()[i].signedBy(r.secret))
			s.pass(24 * time.Hour)
		}
	})
}

func TestAReplayShowsTheSecretOnlyToItsFirstSender(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		url := s.receive(posted, always(200)).url
		create := func(c client) string {
			return c.createEndpoint("key", url, posted).text("endpoint.id", "secret", "error.code")
		}
		first := s.createEndpoint("key", url, posted)
		id := first.text("endpoint.id")
		assert.Equal(t, id+" "+first.text("secret"), create(s.client))
		assert.Equal(t, id, create(s.as("colleague", auth.Admin)))
		assert.Equal(t, "FORBIDDEN", create(s.as("root", auth.Write)))
		assert.Nil(t, s.as("auditor", auth.Read).do(`{ outcome(idempotencyKey: "key") { result { id } } }`).value)
		assert.Equal(t, "IDEMPOTENCY_KEY_REUSED", s.createEndpoint("key", url, postedOnce).text("error.code"))

		assert.Empty(t, s.updateEndpoint(id, "enabled: false").text("secret"))
		s.updateEndpoint(id, "rotateSecret: true")
		assert.Equal(t, id, create(s.client))
		s.deleteEndpoint(id)
		assert.Equal(t, "NOT_FOUND", create(s.client))
	})
}

func TestARotationUnderOneKeyHappensOnce(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		const rotate = `rotateSecret: true, idempotencyKey: "spring"`
		r := s.receive(posted, always(200))
		var secrets [2]string
		var racers sync.WaitGroup
		for i, gateway := range []*site{s, s.twin()} {
			racers.Go(func() { secrets[i] = gateway.updateEndpoint(r.id, rotate).text("secret") })
		}
		racers.Wait()
		assert.Equal(t, secrets[0], secrets[1])
		assert.Equal(t, r.id, s.as("colleague", auth.Admin).updateEndpoint(r.id, rotate).text("endpoint.id", "secret"))
		assert.Equal(t, "IDEMPOTENCY_KEY_REUSED", s.updateEndpoint(r.id, rotate+", enabled: false").text("error.code"))

		s.startJobs()
		s.deposit("budi", "1")
		s.awaitDelivery(r, "DELIVERED 1")
		assert.True(t, r.got()[0].signedBy(secrets[0]))
		assert.True(t, r.got()[0].signedBy(r.secret), "the secret that the receiver holds still signs")
	})
}

func TestARedeliveryUnderOneKeyIsSentOnce(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		r := s.receive(postedOnce, always(200))
		s.startJobs()
		s.deposit("budi", "1")
		id := s.awaitDelivery(r, "DELIVERED 1")
		redeliver := func() string {
			return s.do(`mutation { redeliver(id: %q, idempotencyKey: "again") { delivery { status } } }`, id).text("delivery.status")
		}
		assert.Equal(t, "PENDING", redeliver())
		s.awaitDelivery(r, "DELIVERED 2")
		assert.Equal(t, "DELIVERED", redeliver())
		assert.Len(t, r.got(), 2)
	})
}

func TestWebhooksNeedTheAdminRole(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		r := s.receive(posted, always(200))
		s.deposit("budi", "1")
		delivery := s.deliveries(r).text("0.id")
		service := s.as("billing", auth.Write)
		assert.Equal(t, "FORBIDDEN", service.updateEndpoint(r.id, "rotateSecret: true").text("secret", "error.code"))
		assert.Equal(t, "FORBIDDEN", service.deleteEndpoint(r.id).text("error.code"))
		assert.Equal(t, "FORBIDDEN", service.redeliver(delivery))
		_, err := service.try(`{ webhookEndpoints { id } }`)
		assert.ErrorContains(t, err, "admin role")
		for _, id := range []string{r.id, delivery} {
			assert.Nil(t, service.do(`{ node(id: %q) { id } }`, id).value)
			assert.Equal(t, id, s.do(`{ node(id: %q) { id } }`, id).text("id"))
		}
	})
}

// No job runs here, so nothing is dialled.
func TestABadEndpointIsRefusedWithItsField(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		r := s.receive(posted, always(200))
		for _, url := range []string{"", "shop.invalid/hook", "ftp://shop.invalid", "https://", "https://shop.invalid/a b", "https://shop.invalid:70000", "https://u:p@shop.invalid"} {
			assert.Equal(t, "INVALID_INPUT url", s.createEndpoint("key", url, posted).text("error.code", "error.field"), url)
			assert.Equal(t, "INVALID_INPUT url", s.updateEndpoint(r.id, fmt.Sprintf("url: %q", url)).text("error.code", "error.field"), url)
		}
		assert.Equal(t, "INVALID_INPUT events", s.createEndpoint("key", r.url, "events: []").text("error.code", "error.field"))
		assert.Equal(t, "INVALID_INPUT events", s.updateEndpoint(r.id, "events: []").text("error.code", "error.field"))
		assert.Equal(t, "NOT_FOUND", s.updateEndpoint("whe_none", "enabled: true").text("error.code"))
		assert.Equal(t, "NOT_FOUND", s.redeliver("dlv_none"))
		assert.Equal(t, []string{r.url + " [TRANSACTION_POSTED]"}, s.do(`{ webhookEndpoints { url events } }`).rows("url", "events"))
	})
}

func TestByDefaultALoopbackReceiverIsNotCalled(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		var called atomic.Bool
		r := s.receive(posted, func(int) int { called.Store(true); return 200 })
		s.deposit("budi", "1")
		s.start(jobs.New(s.wallets, jobs.Options{}).Run)
		s.awaitDelivery(r, "PENDING 1 the address is not public; DOMPET_WEBHOOK_ALLOW_PRIVATE would allow it")
		assert.False(t, called.Load())
	})
}

func TestOnlyOldFinishedDeliveriesAndThoseOfDeletedEndpointsArePruned(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		finished, waiting, deleted := s.receive(posted, always(200)), s.receive(posted, always(200)), s.receive(posted, always(200))
		s.deposit("budi", "1")
		s.claim(finished, answered(s.claim(finished)[0], 200))
		orphan := s.deliveries(deleted).text("0.id")
		s.deleteEndpoint(deleted.id)
		assert.Equal(t, "NOT_FOUND", s.redeliver(orphan))

		keptAfter := func(d time.Duration) (endpoints []string) {
			s.pass(d)
			require.NoError(t, s.wallets.PruneDeliveries(t.Context()))
			records, err := s.records.Scan(t.Context(), store.Deliveries.ByID.Under("", 10))
			require.NoError(t, err)
			for _, record := range records {
				endpoints = append(endpoints, store.Deliveries.Of(record).Endpoint)
			}
			return endpoints
		}
		assert.Equal(t, []string{finished.id, waiting.id}, keptAfter(30*24*time.Hour-time.Second))
		assert.Equal(t, []string{waiting.id}, keptAfter(time.Second))
	})
}

func TestEndpointsAreCapped(t *testing.T) {
	t.Parallel()
	s := openSite(t, storetest.SQLite(t))
	r := s.receive(posted, always(200))
	for i := range ledger.MaxEndpoints - 1 {
		require.Empty(t, s.createEndpoint(fmt.Sprint(i), r.url, posted).text("error"))
	}
	assert.Equal(t, "LIMIT_EXCEEDED", s.createEndpoint("one too many", r.url, posted).text("secret", "error.code"))
	s.deleteEndpoint(r.id)
	assert.Empty(t, s.createEndpoint("in its place", r.url, posted).text("error"))
}
