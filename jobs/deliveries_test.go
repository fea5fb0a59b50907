package jobs_test

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dompet/ledger"
)

func TestAtLeastOnceRetriesUnderOneID(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		r := s.receive(posted, atFirst(500, 302))
		s.deposit("budi", "1")
		s.startJobs()
		s.awaitDelivery(r, "PENDING 1 the receiver answered 500")
		s.pass(time.Second)
		s.awaitDelivery(r, "PENDING 2 the receiver answered 302")
		s.pass(2 * time.Second)
		id := s.awaitDelivery(r, "DELIVERED 3")

		assert.Equal(t, "PENDING", s.redeliver(id))
		s.awaitDelivery(r, "DELIVERED 4")
		require.Len(t, r.got(), 4)
		for _, request := range r.got() {
			assert.Equal(t, id, request.id())
			assert.True(t, request.signedBy(r.secret))
		}
	})
}

func TestRetriesBackOffAndEndAfterThreeDays(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		r := s.receive(posted, always(500))
		s.deposit("budi", "1")
		s.pass(10 * 24 * time.Hour) // Downtime uses up none of them.
		began := s.now()
		var waits []time.Duration
		for {
			assert.Empty(t, s.claim(r, answered(s.claim(r)[0], 500)))
			next, failedAt := s.deliveries(r).text("0.nextAttemptAt"), s.now()
			if next == "" {
				break
			}
			s.setClock(next)
			waits = append(waits, s.now().Sub(failedAt))
		}
		assert.Equal(t, []time.Duration{time.Second, 2 * time.Second, 6 * time.Second, 18 * time.Second}, waits[:4])
		assert.Equal(t, 4*time.Hour, slices.Max(waits))
		assert.WithinRange(t, s.now(), began.Add(72*time.Hour), began.Add(76*time.Hour))
		assert.Equal(t, "FAILED", s.deliveries(r).text("0.status"))
	})
}

func TestAtMostOnceRepeatsOnlyWhatSurelyDidNotArrive(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		cutOff, broken, refusing := s.receive(postedOnce, atFirst(hangUp)), s.receive(postedOnce, atFirst(500)), s.receive(postedOnce, atFirst(400))
		unreachable := s.receive(postedOnce, always(200))
		s.updateEndpoint(unreachable.id, fmt.Sprintf("url: %q", "https"+unreachable.url[len("http"):])) // The handshake fails.
		s.deposit("budi", "1")
		s.startJobs()
		id := s.awaitDelivery(cutOff, "UNCERTAIN 1 the connection was closed with no answer")
		s.awaitDelivery(broken, "UNCERTAIN 1 the receiver answered 500")
		s.awaitDelivery(refusing, "FAILED 1 the receiver answered 400")
		await(t, "the handshake to fail", func() bool { return s.deliveries(unreachable).text("0.lastError") != "" })

		s.updateEndpoint(unreachable.id, fmt.Sprintf("url: %q", unreachable.url))
		s.pass(time.Hour)
		s.awaitDelivery(unreachable, "DELIVERED 2")
		for _, r := range []*receiver{cutOff, broken, refusing, unreachable} {
			assert.Len(t, r.got(), 1)
		}
		s.redeliver(id)
		s.awaitDelivery(cutOff, "DELIVERED 2")
	})
}

func TestALapsedLeaseIsTakenOverOrParked(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		repeatable, single := s.receive(posted, always(200)), s.receive(postedOnce, always(200))
		s.deposit("budi", "1")
		lost, stalled := s.claim(repeatable)[0], s.claim(single)[0]
		s.pass(ledger.Lease - time.Millisecond)
		s.redeliver(stalled.ID)
		assert.Empty(t, append(s.claim(repeatable), s.claim(single)...), "while the leases last")

		s.pass(time.Millisecond)
		assert.Empty(t, s.claim(single))
		assert.Equal(t, "UNCERTAIN", s.deliveries(single).text("0.status"))
		s.claim(single, answered(stalled, 200))
		assert.Equal(t, "DELIVERED", s.deliveries(single).text("0.status"), "a late outcome settles it")

		second := s.claim(repeatable)[0]
		s.claim(repeatable, answered(second, 200), answered(lost, 500), answered(second, 500))
		assert.Equal(t, "DELIVERED 2", s.deliveries(repeatable).at("0").text("status", "attempts", "lastError"))
	})
}

func TestRacingGatewaysSendEachEventOnce(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		receivers := []*receiver{s.receive(posted, always(200)), s.receive(postedOnce, always(200))}
		s.schedule(deposit("sari", "1"), once+", repeat: {unit: MINUTE, times: 300}")
		s.runUntil("2027-01-02T00:00:00Z")
		stops := []func(){s.startJobs(), s.twin().startJobs(), s.twin().startJobs()}
		await(t, "every event", func() bool {
			return len(distinct(receivers[0].got())) == 300 && len(distinct(receivers[1].got())) == 300
		})
		for _, stop := range stops {
			stop()
		}
		for _, r := range receivers {
			assert.Len(t, r.got(), 300)
			assert.Equal(t, slices.Repeat([]string{"DELIVERED 1"}, 100), s.deliveries(r).rows("status", "attempts"))
		}
	})
}

func distinct(requests []request) map[string]request {
	byID := map[string]request{}
	for _, r := range requests {
		byID[r.id()] = r
	}
	return byID
}

func TestAHangingEndpointDelaysNothingElseAndAStopWaitsForIt(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		released := make(chan struct{})
		release := sync.OnceFunc(func() { close(released) })
		defer release()
		slow, fast := s.receive(postedOnce, func(int) int { <-released; return 200 }), s.receive(posted, always(200))
		s.schedule(deposit("sari", "1"), once+", repeat: {unit: MINUTE, times: 50}")
		s.runUntil("2027-01-02T00:00:00Z")
		stop := s.startJobs()
		await(t, "the slow endpoint's connections to fill", func() bool { return len(slow.got()) >= 32 })
		s.deposit("budi", "1")
		await(t, "the fast endpoint's events", func() bool { return len(fast.got()) == 51 })

		time.AfterFunc(50*time.Millisecond, release)
		stop()
		statuses := s.deliveries(slow).rows("status", "attempts")
		assert.Subset(t, []string{"DELIVERED 1", "PENDING 0"}, statuses)
		assert.Equal(t, "DELIVERED 1", statuses[50])
	})
}

func TestDeliveriesWaitWhileAnEndpointIsDisabled(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		r := s.receive(posted, atFirst(http.StatusGone))
		s.deposit("budi", "1")
		s.startJobs()
		s.awaitDelivery(r, "PENDING 1 the receiver answered 410")
		assert.Equal(t, "false", s.do(`{ webhookEndpoints { enabled } }`).text("0.enabled"))

		s.deposit("budi", "1")
		s.pass(10 * 24 * time.Hour)
		assert.Empty(t, s.claim(r))
		s.updateEndpoint(r.id, "enabled: true")
		await(t, "both events", func() bool { return slices.Equal(s.deliveries(r).rows("status"), []string{"DELIVERED", "DELIVERED"}) })
	})
}
