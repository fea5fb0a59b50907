package ledger

import (
	"fmt"
	"slices"
	"sort"
	"time"
)

// RunStatus says what has become of a due time.
type RunStatus string

// The statuses of a run.
const (
	RunPosted   RunStatus = "POSTED"
	RunRetrying RunStatus = "RETRYING"
	RunRefused  RunStatus = "REFUSED"
)

// Run is what became of one of a schedule's due times. Its id is a [RunID].
type Run struct {
	Head        `bson:",inline"`
	Schedule    string    `json:"schedule"`
	Number      int       `json:"number"`
	DueAt       Instant   `json:"dueAt"`
	Status      RunStatus `json:"status"`
	Transaction string    `json:"transaction,omitempty"`
	Refusal     *Refusal  `json:"refusal,omitempty"`
}

// RunID returns a run's id, which is also its idempotency key. Ids sort by schedule and then by number.
func RunID(scheduleID string, number int) string { return fmt.Sprintf("%s:%010d", scheduleID, number) }

// Settle takes the answer to run Next, and returns its record. Later runs wait behind one that will be
// tried again, since they have the same legs: so the oldest debt is paid first.
func (s *Schedule) Settle(r Recurrence, answer Receipt, now Instant) Run {
	due, _ := r.DueAt(s.Next)
	run := Run{Head: Head{ID: RunID(s.ID, s.Next)}, Schedule: s.ID, Number: s.Next, DueAt: due, Refusal: answer.Refusal}
	hours := int(now-due)/int(time.Hour.Milliseconds()) + 1
	switch {
	case answer.Refusal == nil:
		run.Status, run.Transaction = RunPosted, answer.Transaction.ID
		s.advance(r)
	case s.RetryHours == 0 || hours > s.RetryHours:
		run.Status = RunRefused
		s.advance(r)
	default:
		run.Status, s.Retrying, s.NextAt = RunRetrying, true, due.Add(time.Duration(hours)*time.Hour)
		if next, ok := r.DueAt(r.FirstAfter(now)); ok {
			s.NextAt = min(s.NextAt, next) // so that no run that could be paid is late
		}
		return run
	}
	// Runs that piled up behind a retry queue again each time, or one owner's could hold up every other schedule.
	if next, _ := r.DueAt(s.Next); !s.Ended() && next < s.NextAt {
		s.NextAt = now
	}
	return run
}

// Owed is a run that has fallen due.
type Owed struct {
	Schedule *Schedule
	Number   int
}

// OwedRuns returns the earliest runs that schedules owe at now, in order of time, until they have maxLegs
// legs between them. The schedules must be due, and in order of NextAt. A schedule that is
// behind takes its turns among the others, so that after downtime a salary still precedes the rent.
func OwedRuns(schedules []*Schedule, now Instant, maxLegs int) (owed []Owed) {
	queue := slices.Clone(schedules)
	for legs := 0; len(queue) > 0 && legs < maxLegs; {
		s := *queue[0]
		owed, legs, queue = append(owed, Owed{queue[0], s.Next}), legs+len(s.Legs), queue[1:]
		if s.Repeat == nil || s.Retrying {
			continue
		}
		if r, err := s.Recurrence(); err == nil {
			if s.advance(r); s.IsDue(now) {
				queue = slices.Insert(queue, sort.Search(len(queue), func(i int) bool { return queue[i].NextAt > s.NextAt }), &s)
			}
		}
	}
	return owed
}
