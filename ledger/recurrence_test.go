package ledger

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func recurrenceOf(t require.TestingT, start, zone string, repeat *Repeat) Recurrence {
	local, err := ParseLocalTime(start)
	require.NoError(t, err)
	location, err := time.LoadLocation(zone)
	require.NoError(t, err)
	return Recurrence{Start: local, Zone: location, Repeat: repeat}
}

// dueTimes lists up to limit due times as the zone's clocks show them.
func dueTimes(r Recurrence, limit int) (times []string) {
	for number := 1; number <= limit; number++ {
		if due, ok := r.DueAt(number); ok {
			times = append(times, due.Time().In(r.Zone).Format("2006-01-02 15:04 -07"))
		}
	}
	return times
}

func TestDueTimesFollowTheCalendar(t *testing.T) {
	for _, c := range []struct {
		name, start, zone string
		every             int
		unit              RepeatUnit
		want              []string
	}{
		{"the 31st becomes a short month's last day", "2027-01-31T09:00", "Asia/Jakarta", 1, Month,
			[]string{"2027-01-31 09:00 +07", "2027-02-28 09:00 +07", "2027-03-31 09:00 +07", "2027-04-30 09:00 +07"}},
		{"a leap February has a 29th", "2028-01-31T09:00", "Asia/Jakarta", 1, Month,
			[]string{"2028-01-31 09:00 +07", "2028-02-29 09:00 +07", "2028-03-31 09:00 +07", "2028-04-30 09:00 +07"}},
		{"a leap day returns", "2028-02-29T00:00", "UTC", 2, Year,
			[]string{"2028-02-29 00:00 +00", "2030-02-28 00:00 +00", "2032-02-29 00:00 +00"}},
		{"a skipped 02:30 runs an hour later", "2027-03-13T02:30", "America/New_York", 1, Day,
			[]string{"2027-03-13 02:30 -05", "2027-03-14 03:30 -04", "2027-03-15 02:30 -04"}},
		{"02:30 runs once when clocks go back", "2027-11-06T02:30", "America/New_York", 1, Day,
			[]string{"2027-11-06 02:30 -04", "2027-11-07 02:30 -05", "2027-11-08 02:30 -05"}},
		{"01:30 runs once when clocks go forward", "2027-03-13T01:30", "America/New_York", 1, Day,
			[]string{"2027-03-13 01:30 -05", "2027-03-14 01:30 -05", "2027-03-15 01:30 -04"}},
		{"a repeated 01:30 runs the first time", "2027-11-06T01:30", "America/New_York", 1, Day,
			[]string{"2027-11-06 01:30 -04", "2027-11-07 01:30 -04", "2027-11-08 01:30 -05"}},
		{"so it does east of Greenwich", "2027-10-30T02:30", "Europe/Berlin", 1, Day,
			[]string{"2027-10-30 02:30 +02", "2027-10-31 02:30 +02", "2027-11-01 02:30 +01"}},
		{"a skipped midnight stays on its day", "2018-11-03T00:00", "America/Sao_Paulo", 1, Day,
			[]string{"2018-11-03 00:00 -03", "2018-11-04 01:00 -02", "2018-11-05 00:00 -02"}},
		{"a start in the gap shifts no later time", "2027-03-14T02:30", "America/New_York", 2, Week,
			[]string{"2027-03-14 03:30 -04", "2027-03-28 02:30 -04"}},
		{"a half-hour gap delays by half an hour", "2027-10-03T02:15", "Australia/Lord_Howe", 1, Day,
			[]string{"2027-10-03 02:45 +11", "2027-10-04 02:15 +11"}},
		{"hours are elapsed time", "2027-11-07T00:30", "America/New_York", 1, Hour,
			[]string{"2027-11-07 00:30 -04", "2027-11-07 01:30 -04", "2027-11-07 01:30 -05", "2027-11-07 02:30 -05"}},
		{"so are minutes", "2027-03-14T01:30", "America/New_York", 45, Minute,
			[]string{"2027-03-14 01:30 -05", "2027-03-14 03:15 -04"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := recurrenceOf(t, c.start, c.zone, &Repeat{Every: c.every, Unit: c.unit})
			assert.Equal(t, c.want, dueTimes(r, len(c.want)))
		})
	}
}

func TestASeriesEnds(t *testing.T) {
	third := InstantOf(time.Date(2027, 1, 3, 9, 0, 0, 0, time.UTC))
	for name, c := range map[string]struct {
		repeat *Repeat
		want   int
	}{
		"after one time with no repeat": {nil, 1},
		"after its times":               {&Repeat{Every: 1, Unit: Day, Times: new(4)}, 4},
		"just before until":             {&Repeat{Every: 1, Unit: Day, Until: &third}, 2},
		"at whichever comes first":      {&Repeat{Every: 1, Unit: Day, Times: new(9), Until: new(third.Add(time.Second))}, 3},
		"with the year 9999":            {&Repeat{Every: 1000, Unit: Year}, 8},
		"rather than overflow":          {&Repeat{Every: math.MaxInt32, Unit: Hour}, 1},
	} {
		r := recurrenceOf(t, "2027-01-01T09:00", "UTC", c.repeat)
		assert.Len(t, dueTimes(r, 20), c.want, name)
		assert.Equal(t, c.want+1, r.FirstAfter(math.MaxInt64), name)
	}
}

func anyRecurrence(t *rapid.T, units ...RepeatUnit) Recurrence {
	start := time.Unix(rapid.Int64Range(1_400_000_000, 2_000_000_000).Draw(t, "start"), 0).UTC().Truncate(30 * time.Minute)
	zone := rapid.SampledFrom([]string{
		"UTC", "America/New_York", "America/Sao_Paulo", "Europe/Berlin", "Australia/Lord_Howe", "Pacific/Chatham", "Africa/Casablanca",
	}).Draw(t, "zone")
	return recurrenceOf(t, start.Format(toTheMinute), zone, &Repeat{
		Every: rapid.IntRange(1, 40).Draw(t, "every"),
		Unit:  rapid.SampledFrom(units).Draw(t, "unit"),
	})
}

func TestFirstAfterFindsEachDueTime(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := anyRecurrence(t, Minute, Hour, Day, Week, Month, Year)
		number := rapid.IntRange(1, 150).Draw(t, "number")
		due, ok := r.DueAt(number)
		require.True(t, ok)
		require.Equal(t, number, r.FirstAfter(due.Add(-time.Millisecond)))
		require.Equal(t, number+1, r.FirstAfter(due))
	})
}

func TestADailyRunKeepsItsWallClockTimeUnlessClocksSkipIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := anyRecurrence(t, Day)
		r.Repeat.Every = 1
		shifted := 0
		for day := range 200 {
			due, _ := r.DueAt(day + 1)
			shown, _ := time.Parse(toTheMinute, due.Time().In(r.Zone).Format(toTheMinute))
			if late := shown.Sub(r.Start.wall.AddDate(0, 0, day)); late != 0 {
				require.Contains(t, []time.Duration{30 * time.Minute, time.Hour}, late)
				shifted++
			}
		}
		require.LessOrEqual(t, shifted, 2)
	})
}

func TestLocalTimesAreReadStrictly(t *testing.T) {
	for text, want := range map[string]string{
		"2027-01-31T09:00":        "2027-01-31T09:00",
		"2027-01-31T09:00:00.000": "2027-01-31T09:00",
		"2027-01-31T09:00:30":     "2027-01-31T09:00:30",
		"2027-01-31T09:00:00.250": "2027-01-31T09:00:00.25",
	} {
		local, err := ParseLocalTime(text)
		require.NoError(t, err)
		assert.Equal(t, want, local.String())
	}
	for _, text := range []string{
		"", "2027-01-31", "2027-01-31T9:00", "2027-01-31T09:00Z", "2027-01-31T09:00:00+07:00",
		"2027-02-29T09:00", "2027-01-31T24:00", "2027-01-31T09:00:00.0001", "2027-01-31T09:00\n",
	} {
		_, err := ParseLocalTime(text)
		assert.Error(t, err, text)
	}
}

func FuzzParseLocalTime(f *testing.F) {
	for _, seed := range []string{"2027-01-31T09:00", "0000-01-01T00:00:00", "9999-12-31T23:59:59.999", "2027-02-30T09:00Z"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		local, err := ParseLocalTime(text)
		if err != nil {
			return
		}
		again, err := ParseLocalTime(local.String())
		require.NoError(t, err)
		require.Equal(t, local, again)
	})
}
