package demo

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"time"

	"peekq/internal/result/value"
)

// instantLayout is how times are stored, and is also their shape on the wire. The demo's time zone is UTC.
const instantLayout = "2006-01-02T15:04:05.000Z"

// compareInstants orders times by their meaning. SQLite stores them as text, so
// it would otherwise find no row equal to '2026-03-01 12:00'.
func compareInstants(a, b []byte) int { return bytes.Compare(sortKey(a), sortKey(b)) }

func sortKey(text []byte) []byte {
	if !hasInstantLayout(text) {
		instant, ok := value.ParseTime(text)
		if !ok {
			return text
		}
		text = value.AppendTime(nil, instant)
	}
	return text[:len(text)-1] // without the Z, more digits sort later
}

func hasInstantLayout(text []byte) bool {
	return len(text) == len(instantLayout) && text[10] == 'T' && text[len(text)-1] == 'Z'
}

func isTime(text []byte) bool {
	_, ok := value.ParseTime(text)
	return ok
}

// time reads an argument, and fails the call if it is no time.
func (c call) time(i int) (time.Time, bool) {
	t, ok := value.ParseTime(c.args[i].RawText())
	if !ok {
		c.fail("22007", "invalid input syntax for type timestamp: %.80q", c.args[i].Text())
	}
	return t, ok
}

// localTime is time without regard to any zone, as PostgreSQL reads a date or a timestamp.
func (c call) localTime(i int) (time.Time, bool) {
	t, ok := c.time(i)
	if text := c.args[i].RawText(); ok && bytes.LastIndexAny(text, "+-") > len(time.DateOnly) {
		t, _ = value.ParseTime(text[:bytes.LastIndexAny(text, "+-")])
	}
	return t, ok
}

func (c call) resultTime(t time.Time) {
	if t = t.UTC(); t.Year() < 1 || t.Year() > 9999 {
		c.fail("22008", "the demo has no times before the year 1 or after 9999")
		return
	}
	c.ResultText(t.Format(instantLayout))
}

// unit reads the first argument as a field's name, such as day.
func (c call) unit() string { return strings.TrimSuffix(strings.ToLower(c.args[0].Text()), "s") }

func (c call) failUnit() {
	c.fail(codeBadArgument, "the demo does not know the unit %.40q", c.args[0].Text())
}

func dateTrunc(c call) {
	t, ok := c.time(1)
	if !ok {
		return
	}
	firstOf := func(month time.Month) time.Time { return time.Date(t.Year(), month, 1, 0, 0, 0, 0, time.UTC) }
	switch c.unit() {
	case "second":
		c.resultTime(t.Truncate(time.Second))
	case "minute":
		c.resultTime(t.Truncate(time.Minute))
	case "hour":
		c.resultTime(t.Truncate(time.Hour))
	case "day":
		c.resultTime(t.Truncate(24 * time.Hour))
	case "week":
		c.resultTime(t.Truncate(7 * 24 * time.Hour)) // Go counts from a Monday
	case "month":
		c.resultTime(firstOf(t.Month()))
	case "quarter":
		c.resultTime(firstOf((t.Month()-1)/3*3 + 1))
	case "year":
		c.resultTime(firstOf(time.January))
	default:
		c.failUnit()
	}
}

func datePart(c call) {
	t, ok := c.time(1)
	if !ok {
		return
	}
	isoYear, week := t.ISOWeek()
	var n int
	switch c.unit() {
	case "epoch":
		c.ResultFloat(float64(t.UnixMilli()) / 1000)
		return
	case "second":
		c.ResultFloat(float64(t.Second()*1000+t.Nanosecond()/1e6) / 1000)
		return
	case "minute":
		n = t.Minute()
	case "hour":
		n = t.Hour()
	case "day":
		n = t.Day()
	case "dow":
		n = int(t.Weekday())
	case "isodow":
		n = (int(t.Weekday())+6)%7 + 1
	case "doy":
		n = t.YearDay()
	case "week":
		n = week
	case "month":
		n = int(t.Month())
	case "quarter":
		n = (int(t.Month()) + 2) / 3
	case "year":
		n = t.Year()
	case "isoyear":
		n = isoYear
	default:
		c.failUnit()
		return
	}
	c.ResultFloat(float64(n))
}

// toChar knows the common patterns. It refuses other letters, which PostgreSQL might read as one.
func toChar(c call) {
	t, ok := c.time(0)
	if !ok {
		return
	}
	_, week := t.ISOWeek()
	patterns := [...][2]string{
		{"YYYY", t.Format("2006")}, {"YY", t.Format("06")}, {"MM", t.Format("01")}, {"DDD", t.Format("002")}, {"DD", t.Format("02")},
		{"HH24", t.Format("15")}, {"HH12", t.Format("03")}, {"HH", t.Format("03")}, {"MI", t.Format("04")},
		{"SSSS", strconv.Itoa(t.Hour()*3600 + t.Minute()*60 + t.Second())}, {"SS", t.Format("05")},
		{"MS", t.Format(".000")[1:]}, {"AM", t.Format("PM")}, {"PM", t.Format("PM")}, {"IW", fmt.Sprintf("%02d", week)},
		{"Month", fmt.Sprintf("%-9s", t.Month())}, {"Mon", t.Format("Jan")}, {"Day", fmt.Sprintf("%-9s", t.Weekday())}, {"Dy", t.Format("Mon")},
	}
	var text strings.Builder
next:
	for rest := c.args[1].Text(); rest != ""; {
		for _, pattern := range patterns {
			name := pattern[0]
			if strings.HasPrefix(rest, name) || pattern[1][0] <= '9' && strings.HasPrefix(rest, strings.ToLower(name)) {
				text.WriteString(pattern[1])
				rest = rest[len(name):]
				continue next
			}
		}
		if lower := rest[0] | 0x20; 'a' <= lower && lower <= 'z' || rest[0] == '"' {
			c.fail(codeUnsupported, "the demo's to_char does not know the pattern at %.20q", rest)
			return
		}
		text.WriteByte(rest[0])
		rest = rest[1:]
	}
	c.ResultText(text.String())
}

// addInterval takes a time, an interval's text, and 1 or -1.
func addInterval(c call) {
	t, ok := c.time(0)
	if !ok {
		return
	}
	span, ok := parseInterval(c.args[1].Text())
	if !ok {
		c.fail("22007", "want an interval such as '7 days' or '1 hour 30 minutes', got %.80q", c.args[1].Text())
		return
	}
	sign := c.args[2].Int64()
	moved := t.AddDate(0, int(sign*span.Months), 0)
	if moved.Day() != t.Day() {
		moved = moved.AddDate(0, 0, -moved.Day()) // a shorter month ends on its last day
	}
	c.resultTime(time.UnixMilli(moved.AddDate(0, 0, int(sign*span.Days)).UnixMilli() + sign*span.Microseconds/1000))
}

// parseInterval also takes weeks and short units, which people write and PostgreSQL never does.
func parseInterval(text string) (value.Interval, bool) {
	words := strings.Fields(strings.ToLower(text))
	for i := 1; i < len(words); i++ {
		switch strings.TrimSuffix(words[i], "s") {
		case "week":
			if weeks, err := strconv.ParseInt(words[i-1], 10, 32); err == nil {
				words[i-1], words[i] = strconv.FormatInt(7*weeks, 10), "days"
			}
		case "min":
			words[i] = "minutes"
		case "sec":
			words[i] = "seconds"
		}
	}
	return value.ParseInterval([]byte(strings.Join(words, " ")))
}
