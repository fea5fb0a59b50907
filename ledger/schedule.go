package ledger

import (
	"cmp"
	"slices"
	"strings"
)

// SchedulePrefix is what a schedule's id starts with.
const SchedulePrefix = "sch_"

// ScheduleStatus says whether a schedule runs.
type ScheduleStatus string

// The statuses of a schedule.
const (
	ScheduleActive    ScheduleStatus = "ACTIVE"
	SchedulePaused    ScheduleStatus = "PAUSED"
	ScheduleCancelled ScheduleStatus = "CANCELLED"
	ScheduleCompleted ScheduleStatus = "COMPLETED"
)

// Schedule is a posting to make at each of a series of due times. Each run changes it,
// so its version orders a run against a rival run, a pause or a cancellation.
type Schedule struct {
	Head       `bson:",inline"`
	Status     ScheduleStatus `json:"status"`
	Legs       []ScheduledLeg `json:"legs"`
	Start      string         `json:"start"` // a [LocalTime]
	TimeZone   string         `json:"timeZone"`
	Repeat     *Repeat        `json:"repeat,omitempty"`
	RetryHours int            `json:"retryHours,omitempty"`
	Note       `bson:",inline"`
	// Creator is the subject of the token that made it. ByOwner says that it lacked the write role.
	Creator   string  `json:"creator"`
	ByOwner   bool    `json:"byOwner,omitempty"`
	CreatedAt Instant `json:"createdAt"`
	// Serial is its receipt's, which orders the schedules of one millisecond.
	Serial int64 `json:"serial"`

	// Next is the number of the earliest run that is not settled, and NextAt is when to try it. Neither goes back.
	Next   int     `json:"next"`
	NextAt Instant `json:"nextAt,omitempty"`
	// Retrying says that run Next has been refused before.
	Retrying bool    `json:"retrying,omitempty"`
	PausedAt Instant `json:"pausedAt,omitempty"`
	// Skips are the pauses that lie behind runs that are still owed, in order.
	Skips []Skip `json:"skips,omitempty"`
}

// Skip is the run numbers that fell due in a pause: from From up to, but without, To.
type Skip struct {
	From int `json:"from"`
	To   int `json:"to"`
}

// ScheduledLeg is a deposit, withdrawal or transfer to make. From or To is nil for the outside.
type ScheduledLeg struct {
	// Index is its place among all of the legs, for those who see only some.
	Index        int     `json:"index"`
	Kind         LegKind `json:"kind"`
	From         *Party  `json:"from,omitempty"`
	To           *Party  `json:"to,omitempty"`
	Denomination `bson:",inline"`
	Amount       Amount `json:"amount"`
	// Opens is the name of To, if a run may have to open it.
	Opens string `json:"opens,omitempty"`
}

// Moves returns the resolved moves of one run.
func (s *Schedule) Moves() []Move {
	ref := func(party *Party) *WalletRef {
		if party == nil {
			return nil
		}
		return &WalletRef{ID: party.Wallet, Owner: party.Owner}
	}
	moves := make([]Move, len(s.Legs))
	for i, leg := range s.Legs {
		moves[i] = Move{Kind: leg.Kind, From: ref(leg.From), To: ref(leg.To), Asset: leg.Asset, Amount: new(Decimal(leg.Amount.Format(leg.Scale)))}
		if leg.Opens != "" {
			moves[i].To.Name, moves[i].To.OpenIfMissing = new(leg.Opens), true
		}
	}
	return moves
}

// Recurrence returns the schedule's due times. It fails on a host that lacks the zone.
func (s *Schedule) Recurrence() (Recurrence, error) {
	start, badStart := ParseLocalTime(s.Start)
	zone, badZone := loadZone(s.TimeZone)
	return Recurrence{start, zone, s.Repeat}, cmp.Or(badStart, badZone)
}

// Ended reports whether the schedule will never run again.
func (s *Schedule) Ended() bool {
	return s.Status == ScheduleCancelled || s.Status == ScheduleCompleted
}

// IsDue reports whether run Next should be tried at now.
func (s *Schedule) IsDue(now Instant) bool { return s.Status == ScheduleActive && s.NextAt <= now }

// Upcoming returns up to limit due times that have not been tried yet.
func (s Schedule) Upcoming(limit int) ([]Instant, error) {
	r, err := s.Recurrence()
	if err != nil {
		return nil, err
	}
	if s.Retrying {
		s.advance(r)
	}
	var times []Instant
	for ; s.Status == ScheduleActive && len(times) < limit; s.advance(r) {
		due, _ := r.DueAt(s.Next)
		times = append(times, due)
	}
	return times, nil
}

// advance moves on from run Next, and completes the schedule if that was its last.
func (s *Schedule) advance(r Recurrence) {
	s.Retrying = false
	s.moveTo(s.Next+1, r)
}

func (s *Schedule) moveTo(number int, r Recurrence) {
	for len(s.Skips) > 0 && s.Skips[0].From <= number {
		number, s.Skips = max(number, s.Skips[0].To), s.Skips[1:]
	}
	due, more := r.DueAt(number)
	if s.Next, s.NextAt = number, max(due, s.NextAt); !more {
		s.Status, s.NextAt = ScheduleCompleted, 0
	}
}

// Pause stops the runs until [Schedule.Resume].
func (s *Schedule) Pause(now Instant) error {
	if s.Status == ScheduleActive {
		s.Status, s.PausedAt = SchedulePaused, now
	}
	return s.checkOpen()
}

// Resume skips the times that fell due during the pause. What was owed before it is still owed.
func (s *Schedule) Resume(now Instant) error {
	if s.Status != SchedulePaused {
		return s.checkOpen()
	}
	r, err := s.Recurrence()
	if err != nil {
		return err
	}
	skip := Skip{From: r.FirstAfter(s.PausedAt), To: r.FirstAfter(now)}
	if s.Retrying {
		skip.From = max(skip.From, s.Next+1) // A faster clock may have tried it before this one paused.
	}
	if skip.From < skip.To {
		s.Skips = append(slices.Clip(s.Skips), skip)
	}
	if s.Status, s.PausedAt = ScheduleActive, 0; !s.Retrying {
		s.moveTo(s.Next, r)
	}
	return nil
}

// Cancel ends the schedule, with whatever it still owes. Cancelling again changes nothing.
func (s *Schedule) Cancel() error {
	if s.Status == ScheduleCompleted {
		return s.checkOpen()
	}
	s.Status, s.NextAt, s.Retrying, s.PausedAt, s.Skips = ScheduleCancelled, 0, false, 0, nil
	return nil
}

func (s *Schedule) checkOpen() error {
	if s.Ended() {
		return Refuse(CodeScheduleEnded, "the schedule is already %s", strings.ToLower(string(s.Status)))
	}
	return nil
}
