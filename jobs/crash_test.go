package jobs_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dompet/internal/gateway"
	"dompet/ledger"
	"dompet/store"
)

func TestGatewaysThatAreKilledRunNothingTwiceAndLoseNoEvent(t *testing.T) {
	const schedules, times, runs = 50, 20, 1000
	onEachEngine(t, func(t *testing.T, s *site) {
		unreliable := func(n int) int {
			switch {
			case n > runs: // It recovers, or the test would wait out the backoff.
			case n%7 == 0:
				return 500
			case n%31 == 0:
				time.Sleep(300 * time.Millisecond)
				return hangUp
			}
			return 200
		}
		repeatable, single := s.receive(posted, unreliable), s.receive(postedOnce, unreliable)
		var gateways []*gateway.Gateway
		for range 3 {
			gateways = append(gateways, gateway.Serve(t, s.db.Location, "DOMPET_WEBHOOK_ALLOW_PRIVATE=true"))
		}

		// Runs keep falling due, and each kill follows a burst of them by a different few milliseconds.
		s.clock.Store(time.Now().UnixMilli())
		for i := range schedules {
			s.schedule(transfer("budi", "sari", "0.01"),
				fmt.Sprintf(`start: "2020-01-01T00:00", timeZone: "UTC", repeat: {unit: DAY, times: %d}, backfill: true`, times))
			if i%4 == 3 {
				time.Sleep(time.Duration(5*i) * time.Millisecond)
				require.NoError(t, gateways[i%3].Restart(t.Context()))
			}
		}
		await(t, "every run", func() bool {
			return len(s.do(`{ schedules(status: ACTIVE) { nodes { id } } }`).at("nodes").items()) == 0
		})
		for _, g := range gateways {
			require.NoError(t, g.Stop())
		}
		assert.Equal(t, "90.00 10.00", s.balance("budi")+" "+s.balance("sari"))
		assert.Equal(t, runs+1, count(t, s, store.TransactionsByTime, ""), "the runs and budi's deposit")

		// A gateway with a fast clock finishes the deliveries, since the dead ones' leases would take half a minute.
		s.clock.Store(time.Now().Add(ledger.Lease).UnixMilli())
		stop := s.startJobs()
		await(t, "every delivery", func() bool {
			s.pass(time.Second)
			return count(t, s, store.DeliveriesByDue, "") == 0
		})
		stop()

		transactions := map[string]bool{}
		for _, request := range distinct(repeatable.got()) {
			transactions[decode(t, string(request.body)).text("data.id")] = true
		}
		assert.Len(t, transactions, runs)
		assert.Len(t, distinct(repeatable.got()), runs)
		assert.Equal(t, runs, count(t, s, store.DeliveriesByStatus, store.Prefix(repeatable.id, "DELIVERED")))

		assert.Len(t, distinct(single.got()), len(single.got()), "no id comes twice")
		delivered := count(t, s, store.DeliveriesByStatus, store.Prefix(single.id, "DELIVERED"))
		assert.Equal(t, runs, delivered+count(t, s, store.DeliveriesByStatus, store.Prefix(single.id, "UNCERTAIN")))
		assert.GreaterOrEqual(t, len(single.got()), delivered)
		for _, r := range []*receiver{repeatable, single} {
			for _, request := range r.got() {
				require.True(t, request.signedBy(r.secret))
			}
		}
	})
}

func count(t *testing.T, s *site, index *store.Index, prefix string) int {
	records, err := s.records.Scan(t.Context(), index.Under(prefix, 10_000))
	require.NoError(t, err)
	return len(records)
}
