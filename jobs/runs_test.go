package jobs_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dompet/auth"
	"dompet/ledger"
	"dompet/store"
	"dompet/wallet"
)

func TestRunsFallOnTheDatesThatUpcomingPromised(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		for _, c := range []struct {
			start, zone, unit string
			want              []string
		}{
			{"2018-11-03T00:00", "America/Sao_Paulo", "DAY", []string{"2018-11-03T03:00", "2018-11-04T03:00", "2018-11-05T02:00"}},
			{"2027-01-31T09:00", "Asia/Jakarta", "MONTH", []string{"2027-01-31T02:00", "2027-02-28T02:00", "2027-03-31T02:00", "2027-04-30T02:00"}},
			{"2028-01-31T09:00", "Asia/Jakarta", "MONTH", []string{"2028-01-31T02:00", "2028-02-29T02:00", "2028-03-31T02:00"}},
			{"2027-03-13T02:30", "America/New_York", "DAY", []string{"2027-03-13T07:30", "2027-03-14T07:30", "2027-03-15T06:30"}},
			{"2027-03-13T01:30", "America/New_York", "DAY", []string{"2027-03-13T06:30", "2027-03-14T06:30", "2027-03-15T05:30"}},
			{"2027-11-06T02:30", "America/New_York", "DAY", []string{"2027-11-06T06:30", "2027-11-07T07:30", "2027-11-08T07:30"}},
			{"2027-11-06T01:30", "America/New_York", "DAY", []string{"2027-11-06T05:30", "2027-11-07T05:30", "2027-11-08T06:30"}},
		} {
			s.setClock("2018-01-01T00:00:00Z")
			id := s.schedule(transfer("budi", "sari", "1"),
				fmt.Sprintf(`start: %q, timeZone: %q, repeat: {unit: %s, times: %d}`, c.start, c.zone, c.unit, len(c.want)))
			upcoming := s.inspect(id, "upcoming")
			for i, minute := range c.want {
				due := minute + ":00.000Z"
				assert.Equal(t, due, upcoming.text(fmt.Sprint("upcoming.", i)))
				s.setClock(due)
				s.pass(-time.Millisecond)
				require.NoError(t, s.drain())
				assert.Len(t, s.runs(id), i, "a millisecond before %s", due)
				s.runUntil(due)
				assert.Equal(t, due+" POSTED "+id,
					s.inspect(id, `runs { nodes { dueAt status transaction { schedule { id } } } }`).at("runs.nodes.0").text("dueAt", "status", "transaction.schedule.id"))
			}
			assert.JSONEq(t, `{"status": "COMPLETED", "upcoming": []}`, s.inspect(id, "status upcoming").String())
		}
		assert.Equal(t, "22.00", s.balance("sari"))
	})
}

func TestAfterDowntimeEveryOwedRunIsMadeInOrderOfTime(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		// Each payment can be afforded only after that day's wage, which also opens the wallet.
		s.schedule(deposit("tono", "1")+transfer("tono", "sari", "1"), once)
		s.runUntil("2027-01-01T09:00:00Z")
		s.schedule(transfer("tono", "sari", "5"), `start: "2027-01-01T11:00", timeZone: "UTC", repeat: {unit: DAY}`)
		s.schedule(deposit("tono", "5"), `start: "2027-01-01T10:00", timeZone: "UTC", repeat: {unit: DAY}`)

		s.runUntil("2027-12-31T23:00:00Z")
		assert.Equal(t, fmt.Sprint(1+365*5, ".00"), s.balance("sari"))
		assert.Equal(t, "0.00", s.balance("tono"))
	})
}

func TestBackfillPostsEveryDueTimeSinceTheStart(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		s.schedule(transfer("budi", "sari", "1"), `start: "2026-10-01T00:00", timeZone: "UTC", repeat: {unit: MONTH}, backfill: true`)
		s.schedule(transfer("budi", "sari", "10"), `start: "2026-12-31T23:56", timeZone: "UTC"`)
		s.runUntil(newYear)
		assert.Equal(t, "14.00", s.balance("sari"))
	})
}

func TestARefusedRunIsRecordedAndTheNextOneStillRuns(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		id := s.schedule(transfer("budi", "sari", "60"), daily)
		s.runUntil("2027-01-02T09:00:00Z")
		s.deposit("budi", "20")
		s.runUntil("2027-01-03T09:00:00Z")
		assert.Equal(t, []string{"3 POSTED", "2 REFUSED INSUFFICIENT_BALANCE", "1 POSTED"}, s.runs(id))
		assert.Equal(t, "0.00", s.balance("budi"))
	})
}

func TestARetriedRunPaysOnceWhenTheMoneyComes(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		paid := s.schedule(transfer("budi", "sari", "150"), daily+", retryHours: 3")
		neverPaid := s.schedule(transfer("budi", "sari", "900"), once+", retryHours: 3")
		s.runUntil("2027-01-01T09:00:00Z")
		assert.Equal(t, []string{"1 RETRYING INSUFFICIENT_BALANCE"}, s.runs(paid))
		assert.Equal(t, "2027-01-02T09:00:00.000Z", s.inspect(paid, "upcoming").text("upcoming.0"))

		s.deposit("budi", "400")
		s.runUntil("2027-01-01T09:59:59Z")
		assert.Equal(t, "0.00", s.balance("sari"))
		s.runUntil("2027-01-01T10:00:00Z")
		assert.Equal(t, []string{"1 POSTED"}, s.runs(paid))

		s.runUntil("2027-01-01T11:59:00Z")
		assert.Equal(t, []string{"1 RETRYING INSUFFICIENT_BALANCE"}, s.runs(neverPaid))
		s.runUntil("2027-01-01T12:00:00Z")
		assert.Equal(t, []string{"1 REFUSED INSUFFICIENT_BALANCE"}, s.runs(neverPaid))
		assert.Equal(t, "150.00", s.balance("sari"))
	})
}

func TestLaterRunsWaitBehindOneThatIsRetried(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		id := s.schedule(transfer("budi", "sari", "150"), once+", repeat: {every: 10, unit: MINUTE}, retryHours: 1")
		s.runUntil("2027-01-01T09:15:00Z")
		s.deposit("budi", "200")
		s.runUntil("2027-01-01T09:20:00Z")
		assert.Equal(t, []string{"3 RETRYING INSUFFICIENT_BALANCE", "2 POSTED", "1 POSTED"}, s.runs(id))

		assert.Equal(t, "CANCELLED", s.change("cancel", id))
		assert.Equal(t, "3 REFUSED INSUFFICIENT_BALANCE", s.runs(id)[0])
	})
}

func TestRunsThatWaitedBehindARetryHoldUpNoOtherSchedule(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		behind := s.schedule(transfer("budi", "sari", "150"), once+", repeat: {unit: MINUTE}, retryHours: 48")
		wage := s.schedule(deposit("tono", "1"), `start: "2027-01-02T05:01:30", timeZone: "UTC"`)
		s.runUntil("2027-01-02T05:00:00Z")
		s.deposit("budi", "1000000")
		round := func(at string) {
			s.setClock(at)
			_, err := s.wallets.RunSchedules(t.Context())
			require.NoError(t, err)
		}

		round("2027-01-02T05:01:00Z") // It pays the first run, and 1,201 more are owed.
		require.Equal(t, "PAUSED ACTIVE", s.change("pause", behind)+" "+s.change("resume", behind))
		round("2027-01-02T05:01:40Z")
		round("2027-01-02T05:01:50Z")
		assert.Equal(t, []string{"1 POSTED"}, s.runs(wage))

		require.NoError(t, s.drain())
		assert.Equal(t, fmt.Sprint(1202*150, ".00"), s.balance("sari"))
	})
}

func TestAPauseSkipsItsOwnDueTimesAndNoOthers(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		id := s.schedule(transfer("budi", "sari", "1"), daily)
		s.setClock("2027-01-02T12:00:00Z") // Runs 1 and 2 are owed, since no job has run.
		assert.Equal(t, "PAUSED", s.change("pause", id))
		s.runUntil("2027-01-03T12:00:00Z")
		assert.Equal(t, "PAUSED", s.change("pause", id))
		assert.Empty(t, s.runs(id))
		assert.Empty(t, s.inspect(id, "upcoming").at("upcoming").items())

		s.setClock("2027-01-04T12:00:00Z")
		assert.Equal(t, "ACTIVE", s.change("resume", id))
		s.runUntil("2027-01-05T12:00:00Z")
		assert.Equal(t, []string{"5 POSTED", "2 POSTED", "1 POSTED"}, s.runs(id))
	})
}

func TestAnEndedScheduleStaysEnded(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		cancelled, slept := s.schedule(transfer("budi", "sari", "1"), daily), s.schedule(transfer("budi", "sari", "1"), once)
		assert.Equal(t, "CANCELLED", s.change("cancel", cancelled))
		assert.Equal(t, "PAUSED", s.change("pause", slept))
		s.runUntil("2027-02-01T00:00:00Z")
		assert.Equal(t, "COMPLETED", s.change("resume", slept))

		assert.Equal(t, "CANCELLED", s.change("cancel", cancelled), "a repeat gets the same answer")
		assert.Equal(t, "SCHEDULE_ENDED", s.change("cancel", slept))
		for _, id := range []string{cancelled, slept} {
			assert.Equal(t, "SCHEDULE_ENDED", s.change("pause", id))
			assert.Equal(t, "SCHEDULE_ENDED", s.change("resume", id))
		}
		s.runUntil("2027-03-01T00:00:00Z")
		assert.Equal(t, "0.00", s.balance("sari"))
	})
}

func TestRacingGatewaysMakeEachRunOnce(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		for range 20 {
			s.schedule(deposit("sari", "1"), once+", repeat: {unit: MINUTE, times: 60}")
		}
		s.setClock("2027-01-02T00:00:00Z")
		var racing sync.WaitGroup
		for _, rival := range []*site{s, s.twin(), s.twin()} {
			racing.Go(func() { assert.NoError(t, rival.drain()) })
		}
		racing.Wait()
		assert.Equal(t, "1200.00", s.balance("sari"))
	})
}

func TestRunsGetThroughWhileAnotherGatewayKeepsPayingTheirWallets(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		const owners, times = 40, 4
		for i := range owners {
			s.schedule(deposit(fmt.Sprint("owner", i), "1"), fmt.Sprintf("%s, repeat: {unit: MINUTE, times: %d}", once, times))
		}
		s.setClock("2027-01-02T00:00:00Z")
		other := s.twin()
		stop := other.start(func(ctx context.Context) {
			for i := 0; ctx.Err() == nil; i++ {
				_, _ = other.wallets.Post(ctx, auth.Caller{Subject: "bank", Role: auth.Write}, wallet.PostRequest{
					Key: fmt.Sprint(i), Moves: []ledger.Move{ledger.Movement(nil, &ledger.WalletRef{Owner: fmt.Sprint("owner", i%owners)}, "USD", "1")},
				})
			}
		})
		s.startJobs()
		await(t, "every run", func() bool { return count(t, s, store.SchedulesByDue, "") == 0 })
		stop()
		assert.Equal(t, owners*times, count(t, s, store.Runs.ByID, ""))
	})
}

func TestNothingRunsAfterACancelIsAcknowledged(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		id := s.schedule(deposit("sari", "1"), once+", repeat: {unit: MINUTE}")
		s.setClock("2027-03-01T00:00:00Z")
		other := s.twin()
		var running sync.WaitGroup
		running.Go(func() { assert.NoError(t, other.drain()) })
		await(t, "the first runs", func() bool { return s.balance("sari") != "0.00" })

		require.Equal(t, "CANCELLED", s.change("cancel", id))
		atCancel := s.balance("sari")
		running.Wait()
		assert.Equal(t, atCancel, s.balance("sari"))
		assert.Equal(t, strings.TrimSuffix(atCancel, ".00")+" POSTED", s.runs(id)[0])
	})
}

func TestAScheduleThatCannotRunHoldsUpNoOther(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		id := s.schedule(transfer("budi", "sari", "1"), daily)
		s.schedule(transfer("budi", "sari", "10"), once)
		setZone := func(zone string) {
			require.NoError(t, s.records.Write(t.Context(), store.Request{Decide: func(tx *store.Tx) error {
				schedule, _ := store.Schedules.Get(tx, id)
				schedule.TimeZone = zone
				store.Schedules.Put(tx, schedule)
				return nil
			}}))
		}
		setZone("Newer/Than_This_Host")
		s.runUntil("2027-01-01T09:00:00Z")
		assert.Equal(t, "10.00", s.balance("sari"))

		setZone("UTC")
		s.runUntil("2027-01-01T09:01:00Z")
		assert.Equal(t, "11.00", s.balance("sari"))
	})
}
