package chart

import (
	"iter"
	"math"
	"strconv"
	"time"
)

const day = 24 * time.Hour

// On a time axis, a value is the seconds since 1970.
func seconds(t time.Time) float64 { return float64(t.Unix()) + float64(t.Nanosecond())/1e9 }

func moment(seconds float64) time.Time {
	whole := math.Floor(seconds)
	return time.Unix(int64(whole), int64(math.Round((seconds-whole)*1e6))*1e3).UTC()
}

// yearOf counts years as PostgreSQL does, which has no year 0. Era is empty or " BC".
func yearOf(t time.Time) (year int, era string) {
	if t.Year() < 1 {
		return 1 - t.Year(), " BC"
	}
	return t.Year(), ""
}

// timeTicks is numberTicks for times, with steps of at least finest. Dated is false for times of day.
func timeTicks(e extent, parts int, finest time.Duration, dated bool) iter.Seq[[]tick] {
	const ms, s, m, h = time.Millisecond, time.Second, time.Minute, time.Hour
	least := (e.high - e.low) / float64(parts)
	return func(yield func([]tick) bool) {
		for _, every := range []time.Duration{
			ms / 100, ms / 50, ms / 20, ms / 10, ms / 5, ms / 2,
			ms, 2 * ms, 5 * ms, 10 * ms, 20 * ms, 50 * ms, 100 * ms, 200 * ms, 500 * ms, s, 2 * s, 5 * s, 10 * s, 15 * s, 30 * s,
			m, 2 * m, 5 * m, 10 * m, 15 * m, 30 * m, h, 2 * h, 3 * h, 6 * h, 12 * h, day, 2 * day, 7 * day, 14 * day,
		} {
			if every >= finest && every.Seconds() >= least && !yield(clockTicks(e, every, dated)) {
				return
			}
		}
		month := (31 * day).Seconds()
		for _, months := range []int{1, 2, 3, 6} {
			if float64(months)*month >= least && !yield(monthTicks(e, months)) {
				return
			}
		}
		for years := range (extent{high: least / month / 12}).steps(1) {
			if !yield(monthTicks(e, 12*int(years.at(1)))) {
				return
			}
		}
	}
}

// clockTicks marks the multiples of every. Weeks begin on Monday, as Truncate counts them.
func clockTicks(e extent, every time.Duration, dated bool) (ticks []tick) {
	first, last := moment(e.low), moment(e.high)
	for t := first.Truncate(every); !t.After(last); t = t.Add(every) {
		layout := "15:04:05.00000"
		switch {
		case t.Before(first):
			continue
		case dated && t.Equal(t.Truncate(day)):
			layout = "Jan 2"
		case every >= time.Minute:
			layout = "15:04"
		case every >= time.Second:
			layout = time.TimeOnly
		case every >= time.Millisecond:
			layout = "15:04:05.000"
		}
		ticks = append(ticks, tick{seconds(t), t.Format(layout)})
	}
	return ticks
}

// monthTicks marks the first day of every so many months.
func monthTicks(e extent, months int) (ticks []tick) {
	first, last := moment(e.low), moment(e.high)
	for n := first.Year() * 12 / months * months; ; n += months {
		t := time.Date(0, time.Month(n+1), 1, 0, 0, 0, 0, time.UTC)
		label := t.Format("Jan")
		switch {
		case t.After(last):
			return ticks
		case t.Before(first):
			continue
		case t.Month() == time.January:
			year, era := yearOf(t)
			label = strconv.Itoa(year) + era
		}
		ticks = append(ticks, tick{seconds(t), label})
	}
}
