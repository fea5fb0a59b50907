package ledger

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// Whatever the order of pauses, downtime and refusals, each time that fell
// due while the schedule was active is settled once, in order, and no other is.
func TestAScheduleSettlesExactlyTheTimesThatFellDueWhileActive(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := Schedule{
			Status: ScheduleActive, Start: "2027-01-01T00:00", TimeZone: "UTC",
			Repeat:     &Repeat{Every: 25, Unit: Minute, Times: new(rapid.IntRange(1, 60).Draw(t, "times"))},
			RetryHours: rapid.IntRange(0, 3).Draw(t, "retryHours"),
		}
		r, err := s.Recurrence()
		require.NoError(t, err)
		s.moveTo(1, r)
		now, paused, passed := s.NextAt-1, false, 0
		var owed, settled []int

		try := func(answer Receipt) {
			if run := s.Settle(r, answer, now); run.Status != RunRetrying {
				settled = append(settled, run.Number)
			} else {
				require.Greater(t, s.NextAt, now)
			}
		}
		posted := Receipt{Transaction: &Transaction{}}
		t.Repeat(map[string]func(*rapid.T){
			"time passes": func(t *rapid.T) {
				now = now.Add(time.Duration(rapid.IntRange(1, 120).Draw(t, "minutes")) * time.Minute)
				for due, ok := r.DueAt(passed + 1); ok && due <= now; due, ok = r.DueAt(passed + 1) {
					if passed++; !paused {
						owed = append(owed, passed)
					}
				}
			},
			"pause":  func(*rapid.T) { _, paused = s.Pause(now), true },
			"resume": func(*rapid.T) { _, paused = s.Resume(now), false },
			"a job runs": func(t *rapid.T) {
				if s.IsDue(now) {
					try(rapid.SampledFrom([]Receipt{posted, {Refusal: &Refusal{}}}).Draw(t, "answer"))
				}
			},
		})
		_ = s.Resume(now)
		for s.Retrying || s.IsDue(now) {
			try(posted)
		}
		require.Equal(t, owed, settled)
		require.Equal(t, passed == *s.Repeat.Times, s.Status == ScheduleCompleted)
	})
}
