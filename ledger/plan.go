package ledger

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"time"
)

// Bounds on a schedule.
const (
	// MaxOwnerSchedules bounds the schedules that an owner has created and that have not ended.
	MaxOwnerSchedules = 100
	maxRetryHours     = 90 * 24
	// maxBackfill bounds the runs that a new schedule may already owe.
	maxBackfill = 100_000
	// startGrace forgives a slow form or clock a start of "now".
	startGrace = 5 * time.Minute
)

// Plan asks for a schedule.
type Plan struct {
	Moves      []Move
	Start      string // a [LocalTime]
	TimeZone   string
	Repeat     *Repeat
	Backfill   bool
	RetryHours int
	Note
}

// Resolve checks all that needs neither state nor the time, but leaves the moves to [ResolveMoves].
func (p *Plan) Resolve() error {
	for i := range p.Moves {
		if kind := p.Moves[i].Kind; kind == LegCapture || kind == LegRefund {
			return AtLeg(i, Invalid(p.Moves[i].Path, errors.New("cannot be scheduled: only deposits, withdrawals and transfers can")))
		}
	}
	local, badStart := ParseLocalTime(p.Start)
	zone, badZone := loadZone(p.TimeZone)
	if err := cmp.Or(p.Check(), Invalid("start", badStart), Invalid("timeZone", badZone)); err != nil {
		return err
	}
	p.Start = local.String()
	switch start, r := local.In(zone), p.Repeat; {
	case InstantOf(start) <= 0 || start.Year() > maxYear:
		return Invalid("start", fmt.Errorf("must be after 1970 began and before %d ends, in UTC", maxYear))
	case p.RetryHours < 0 || p.RetryHours > maxRetryHours:
		return Invalid("retryHours", fmt.Errorf("must be 0 to %d", maxRetryHours))
	case r == nil:
		return nil
	case r.Every < 1:
		return Invalid("repeat.every", errors.New("must be at least 1"))
	case r.Times != nil && *r.Times < 1:
		return Invalid("repeat.times", errors.New("must be at least 1"))
	case r.Until != nil && *r.Until <= InstantOf(start):
		return Invalid("repeat.until", fmt.Errorf("must be after the start, %v", InstantOf(start)))
	}
	return nil
}

// Fingerprint is the same for two resolved plans exactly when they mean the same.
func (p *Plan) Fingerprint() Digest {
	r := cmp.Or(p.Repeat, &Repeat{})
	return Fingerprint("schedule", p.Moves, p.Note, p.Start, p.TimeZone, strconv.FormatBool(p.Backfill),
		number(p.RetryHours), number(r.Every), string(r.Unit), optionalNumber(r.Times), optionalNumber(r.Until))
}

// NewSchedule makes the schedule for a resolved plan. It checks that each leg names
// real wallets, but reserves nothing and opens none. Sender is as in a [Posting].
func NewSchedule(book Book, id string, p Plan, creator, sender string) (Schedule, error) {
	s := Schedule{
		Head: Head{ID: id}, Status: ScheduleActive, Start: p.Start, TimeZone: p.TimeZone, Repeat: p.Repeat,
		RetryHours: p.RetryHours, Note: p.Note, Creator: creator, ByOwner: sender != "", CreatedAt: book.Now(),
	}
	r, err := s.Recurrence()
	if err != nil {
		return s, err
	}
	s.moveTo(1, r)
	if s.NextAt < s.CreatedAt.Add(-startGrace) {
		if !p.Backfill {
			return s, Invalid("start", fmt.Errorf("is in the past (%v); backfill would post every due time since", s.NextAt))
		}
		if r.FirstAfter(s.CreatedAt)-1 > maxBackfill {
			return s, Invalid("start", fmt.Errorf("is so long ago that more than %d runs are owed", maxBackfill))
		}
	}
	d := draft{book: book, sender: sender}
	for i := range p.Moves {
		leg, err := d.scheduledLeg(&p.Moves[i])
		if err != nil {
			return s, AtLeg(i, err)
		}
		leg.Index = i
		s.Legs = append(s.Legs, leg)
	}
	return s, nil
}

func (d *draft) scheduledLeg(m *Move) (ScheduledLeg, error) {
	from, to, amount, err := d.terms(m)
	if err != nil {
		return ScheduledLeg{}, err
	}
	leg := ScheduledLeg{Kind: m.Kind, Denomination: cmp.Or(from, to).Denomination, Amount: amount}
	if from != nil {
		leg.From = new(from.Party())
	}
	if to == nil {
		return leg, nil
	}
	if leg.To = new(to.Party()); to.opened {
		leg.Opens = to.Name
	}
	return leg, cmp.Or(to.checkOpen(), d.checkAccepts(&to.Wallet))
}
