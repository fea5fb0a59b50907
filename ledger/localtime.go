package ledger

import (
	"errors"
	"regexp"
	"strings"
	"time"
)

// LocalTime is what a wall clock shows. It becomes an instant only in a time zone.
type LocalTime struct {
	wall time.Time // the same reading on a UTC clock
}

const (
	toTheMinute      = "2006-01-02T15:04"
	toTheMillisecond = "2006-01-02T15:04:05.999"
)

// time.Parse alone would let through "T9:00" and fractions finer than the store keeps.
var localTimeShape = regexp.MustCompile(`^\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d{1,3})?)?$`)

// ParseLocalTime reads text such as 2027-01-31T09:00, with optional seconds and milliseconds.
func ParseLocalTime(text string) (LocalTime, error) {
	if !localTimeShape.MatchString(text) {
		return LocalTime{}, errors.New("must look like 2027-01-31T09:00, with no offset or Z")
	}
	layout := toTheMillisecond
	if len(text) == len(toTheMinute) {
		layout = toTheMinute
	}
	wall, err := time.Parse(layout, text)
	if err != nil {
		return LocalTime{}, errors.New("must be a date and time that the calendar has")
	}
	return LocalTime{wall}, nil
}

// String returns the shortest text that ParseLocalTime reads back as t.
func (t LocalTime) String() string {
	return strings.TrimSuffix(t.wall.Format(toTheMillisecond), ":00")
}

// In returns the instant at which clocks in zone first show t. If they jump over it, the instant
// is later by the length of the jump. time.Date promises neither.
func (t LocalTime) In(zone *time.Location) time.Time {
	offsetAt := func(instant time.Time) time.Duration {
		_, seconds := instant.In(zone).Zone()
		return time.Duration(seconds) * time.Second
	}
	before, after := offsetAt(t.wall.Add(-24*time.Hour)), offsetAt(t.wall.Add(24*time.Hour))
	if offsetAt(t.wall.Add(-before)) != before && offsetAt(t.wall.Add(-after)) == after {
		return t.wall.Add(-after)
	}
	return t.wall.Add(-before)
}

func (t LocalTime) addDays(days int) LocalTime { return LocalTime{t.wall.AddDate(0, 0, days)} }

// addMonths turns a day that the month lacks into its last day, where AddDate would spill over.
func (t LocalTime) addMonths(months int) LocalTime {
	moved := t.wall.AddDate(0, months, 0)
	if moved.Day() != t.wall.Day() {
		moved = moved.AddDate(0, 0, -moved.Day())
	}
	return LocalTime{moved}
}
