package ledger

import (
	"math"
	"sort"
	"time"
)

// RepeatUnit is the step in which a schedule repeats.
type RepeatUnit string

// Minutes and hours are elapsed time. The longer units follow the wall clock.
const (
	Minute RepeatUnit = "MINUTE"
	Hour   RepeatUnit = "HOUR"
	Day    RepeatUnit = "DAY"
	Week   RepeatUnit = "WEEK"
	Month  RepeatUnit = "MONTH"
	Year   RepeatUnit = "YEAR"
)

// Repeat says how often something recurs, and when it stops. Until is exclusive.
type Repeat struct {
	Every int        `json:"every"`
	Unit  RepeatUnit `json:"unit"`
	Times *int       `json:"times,omitempty"`
	Until *Instant   `json:"until,omitempty"`
}

// Recurrence is a series of due times, numbered from 1. With no Repeat it has one.
type Recurrence struct {
	Start  LocalTime
	Zone   *time.Location
	Repeat *Repeat
}

// Every series ends where the API's run numbers or RFC 3339's years do.
const (
	maxSteps = math.MaxInt32 - 1
	maxYear  = 9999
)

// DueAt returns the due time with that number, or false if the series ends before it.
// Each is counted from the start, so a short month or a clock change shifts no later one.
func (r Recurrence) DueAt(number int) (Instant, bool) {
	if r.Repeat == nil {
		return InstantOf(r.Start.In(r.Zone)), number == 1
	}
	steps := (number - 1) * r.Repeat.Every
	if steps >= maxSteps || r.Repeat.Times != nil && number > *r.Repeat.Times {
		return 0, false
	}
	due := r.after(steps)
	return InstantOf(due), due.Year() <= maxYear && (r.Repeat.Until == nil || InstantOf(due) < *r.Repeat.Until)
}

// FirstAfter returns the number of the first due time later than instant,
// or one past the last number if there is none.
func (r Recurrence) FirstAfter(instant Instant) int {
	return 1 + sort.Search(maxSteps, func(i int) bool {
		due, ok := r.DueAt(i + 1)
		return !ok || due > instant
	})
}

func (r Recurrence) after(steps int) time.Time {
	switch r.Repeat.Unit {
	case Minute:
		return r.afterSeconds(steps * 60)
	case Hour:
		return r.afterSeconds(steps * 3600)
	case Day:
		return r.Start.addDays(steps).In(r.Zone)
	case Week:
		return r.Start.addDays(steps * 7).In(r.Zone)
	case Month:
		return r.Start.addMonths(steps).In(r.Zone)
	default:
		return r.Start.addMonths(steps * 12).In(r.Zone)
	}
}

// afterSeconds avoids time.Duration, which overflows after 292 years.
func (r Recurrence) afterSeconds(seconds int) time.Time {
	start := r.Start.In(r.Zone)
	return time.Unix(start.Unix()+int64(seconds), int64(start.Nanosecond())).UTC()
}
