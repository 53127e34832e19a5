package value

import (
	"bytes"
	"strconv"
	"time"

	"peekq/internal/result"
)

// ParseTime reads a date or timestamp as ISO 8601, YAML or PostgreSQL spell it,
// from 2031-03-08 to 12345-06-07 08:09:10.123456+05:30:15 BC. Without a zone it
// is in UTC, and so is the result. The infinities are not times.
func ParseTime(text []byte) (time.Time, bool) {
	text, bc := bytes.CutSuffix(text, []byte(" BC"))
	sign, text := cutSign(text)
	year, text := cutInt(text, 4, 7)
	if year < 0 || len(text) < len("-01-02") || text[0] != '-' || text[3] != '-' {
		return time.Time{}, false
	}
	if year *= sign; bc {
		year = 1 - year // ISO 8601 has a year 0, which is 1 BC
	}
	month, _ := cutInt(text[1:], 2, 2)
	day, text := cutInt(text[4:], 2, 2)
	midnight := time.Date(int(year), time.Month(month), int(day), 0, 0, 0, 0, time.UTC)
	if month < 1 || month > 12 || day < 1 || day > 28 && midnight.Day() != int(day) {
		return time.Time{}, false
	}
	if len(text) == 0 {
		return midnight, true
	}
	sinceMidnight, _, ok := parseClock(text[1:])
	return midnight.Add(sinceMidnight), ok && (text[0] == 'T' || text[0] == ' ')
}

// Time returns the instant that a cell holds; see ParseTime.
func Time(cell result.Cell) (time.Time, bool) { return ParseTime(cell.Text(new([]byte))) }

// TimeOfDay returns the moment on 1970-01-01 that a time or timetz cell holds, in UTC.
func TimeOfDay(cell result.Cell) (time.Time, bool) {
	sinceMidnight, _, ok := parseClock(cell.Text(new([]byte)))
	return time.Unix(0, int64(sinceMidnight)).UTC(), ok
}

// parseClock reads a time of day with or without a zone, and moves it to UTC.
func parseClock(text []byte) (sinceMidnight, offset time.Duration, ok bool) {
	hours, text := cutInt(text, 1, 2)
	past, text, ok := cutPastHour(text)
	if !ok || hours < 0 || hours > 24 || hours == 24 && past > 0 {
		return 0, 0, false
	}
	offset, ok = parseZone(text)
	return time.Duration(hours)*time.Hour + past - offset, offset, ok
}

// cutPastHour reads what follows the hours: minutes, and perhaps seconds and their fraction.
func cutPastHour(text []byte) (past time.Duration, rest []byte, ok bool) {
	text, ok = cutByte(text, ':')
	minutes, text := cutInt(text, 2, 2)
	var seconds, nanoseconds int64
	if rest, found := cutByte(text, ':'); found {
		seconds, text = cutInt(rest, 2, 2)
		if rest, found := cutByte(text, '.'); found {
			var fraction []byte
			fraction, text = cutDigits(rest)
			nanoseconds, _ = cutInt(fraction, 1, 9)
			for range 9 - len(fraction) {
				nanoseconds *= 10
			}
		}
	}
	ok = ok && min(minutes, seconds, nanoseconds) >= 0 && max(minutes, seconds) < 60
	return time.Duration((minutes*60+seconds)*1e9 + nanoseconds), text, ok
}

// parseZone reads Z or an offset such as -03, +0530 or +05:30:15. No zone is UTC.
func parseZone(zone []byte) (offset time.Duration, ok bool) {
	if zone, _ = cutByte(zone, ' '); len(zone) == 0 || string(zone) == "Z" {
		return 0, true
	}
	sign, rest := cutSign(zone)
	if len(rest) == len(zone) {
		return 0, false
	}
	for unit := time.Hour; unit >= time.Second; unit /= 60 {
		var n int64
		if n, rest = cutInt(rest, 2, 2); n < 0 || n > 59 {
			break
		}
		if offset += time.Duration(sign*n) * unit; len(rest) == 0 {
			return offset, true
		}
		rest, _ = cutByte(rest, ':')
	}
	return 0, false
}

// AppendTime appends a time in UTC as v1 carries it, without the quotes. That is
// the form of JavaScript's toISOString, with microseconds if it has any.
func AppendTime(dst []byte, t time.Time) []byte {
	year, month, day := t.Date()
	switch {
	case year < 0:
		dst = appendPadded(append(dst, '-'), -int64(year), 6)
	case year > 9999:
		dst = appendPadded(append(dst, '+'), int64(year), 6)
	default:
		dst = appendYear(dst, int64(year))
	}
	dst = appendPair(append(appendPair(append(dst, '-'), int(month)), '-'), day)
	hour, minute, second := t.Clock()
	dst = appendPair(append(appendPair(append(appendPair(append(dst, 'T'), hour), ':'), minute), ':'), second)
	micro := t.Nanosecond() / 1000
	dst = appendPair(appendPair(appendPair(append(dst, '.'), micro/10000), micro/100%100), micro%100)
	return append(bytes.TrimSuffix(dst, []byte("000")), 'Z')
}

// appendYear appends at least four digits.
func appendYear(dst []byte, year int64) []byte {
	if year > 9999 {
		return strconv.AppendInt(dst, year, 10)
	}
	return appendPair(appendPair(dst, int(year/100)), int(year%100))
}

func appendPair(dst []byte, n int) []byte { return append(dst, byte('0'+n/10), byte('0'+n%10)) }

// appendPadded appends n, which is not negative, with leading zeros up to width.
func appendPadded(dst []byte, n int64, width int) []byte {
	for rest := n / 10; width > 1; rest, width = rest/10, width-1 {
		if rest == 0 {
			dst = append(dst, '0')
		}
	}
	return strconv.AppendInt(dst, n, 10)
}
