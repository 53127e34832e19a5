package postgres

import (
	"bytes"
	"fmt"
	"strconv"
	"time"
)

// cutDigits splits text after its leading digits.
func cutDigits(text []byte) (digits, rest []byte) {
	i := 0
	for i < len(text) && text[i]-'0' <= 9 {
		i++
	}
	return text[:i], text[i:]
}

// cutFraction splits text after its leading fraction of a second, which it gives without the point.
func cutFraction(text []byte) (digits, rest []byte) {
	if len(text) == 0 || text[0] != '.' {
		return nil, text
	}
	return cutDigits(text[1:])
}

// hasShape reports whether text begins as shape does, where 0 stands for any digit.
func hasShape(text []byte, shape string) bool {
	if len(text) < len(shape) {
		return false
	}
	for i := range len(shape) {
		if text[i] != shape[i] && (shape[i] != '0' || text[i]-'0' > 9) {
			return false
		}
	}
	return true
}

// appendInstant converts a date or timestamp in the ISO style, at its longest
// 12345-06-07 08:09:10.123456+05:30:15 BC, to the form of JavaScript's toISOString.
func appendInstant(dst, text []byte) ([]byte, bool) {
	year, rest := cutDigits(text)
	if len(year) < 4 || !hasShape(rest, "-00-00") {
		return nil, false
	}
	day, rest := rest[:6], rest[6:]
	clock := []byte("00:00:00")
	if hasShape(rest, " 00:00:00") {
		clock, rest = rest[1:9], rest[9:]
	}
	fraction, rest := cutFraction(rest)
	zone, bc := bytes.CutSuffix(rest, []byte(" BC"))
	if len(fraction) > 6 {
		return nil, false
	}

	dst = append(dst, '"')
	if len(year) == 4 && !bc && (len(zone) == 0 || string(zone) == "+00") {
		dst = append(append(append(append(dst, year...), day...), 'T'), clock...)
	} else {
		offset, ok := parseOffset(zone)
		if !ok {
			return nil, false
		}
		y := int(atoi(year))
		if bc {
			y = 1 - y // ISO 8601 has a year 0, which is 1 BC
		}
		midnight := time.Date(y, time.Month(atoi(day[1:3])), int(atoi(day[4:])), 0, 0, 0, 0, time.UTC)
		dst = appendUTC(dst, midnight.Add(parseClock(clock)-offset))
	}
	width := 3
	if len(fraction) > width {
		width = 6
	}
	dst = append(append(append(dst, '.'), fraction...), "000000"[len(fraction):width]...)
	return append(dst, 'Z', '"'), true
}

func appendUTC(dst []byte, t time.Time) []byte {
	format := "%04d"
	if t.Year() < 0 || t.Year() > 9999 {
		format = "%+07d"
	}
	return t.AppendFormat(fmt.Appendf(dst, format, t.Year()), "-01-02T15:04:05")
}

// parseOffset reads a zone such as -03 or +05:30:15. No zone is UTC.
func parseOffset(zone []byte) (time.Duration, bool) {
	switch {
	case hasShape(zone, "+00"):
		return parseClock(zone[1:]), true
	case hasShape(zone, "-00"):
		return -parseClock(zone[1:]), true
	default:
		return 0, len(zone) == 0
	}
}

// parseClock reads hours, and minutes and seconds if they follow.
func parseClock(text []byte) (total time.Duration) {
	unit := time.Hour
	for part := range bytes.SplitSeq(text, []byte(":")) {
		total, unit = total+time.Duration(atoi(part))*unit, unit/60
	}
	return total
}

// appendInterval converts an interval in the postgres style, such as
// -1 years +2 mons 3 days -04:05:06.789, to an object of its non-zero parts.
func appendInterval(dst, text []byte) ([]byte, bool) {
	parts := intervalParts{dst: append(dst, '{')}
	for len(text) > 0 {
		parts.negative = text[0] == '-'
		number, rest := cutDigits(bytes.TrimLeft(text, "+-"))
		if len(number) == 0 {
			return nil, false
		}
		if hasShape(rest, ":00:00") {
			fraction, end := cutFraction(rest[6:])
			if len(end) > 0 || len(fraction) > 6 {
				return nil, false
			}
			micros := []byte("000000")
			copy(micros, fraction)
			parts.add("hours", number, nil)
			parts.add("minutes", rest[1:3], nil)
			parts.add("seconds", rest[4:6], nil)
			parts.add("milliseconds", micros[:3], bytes.TrimRight(micros[3:], "0"))
			break
		}
		var unit []byte
		unit, text, _ = bytes.Cut(bytes.TrimPrefix(rest, []byte(" ")), []byte(" "))
		switch string(unit) {
		case "year", "years":
			parts.add("years", number, nil)
		case "mon", "mons":
			parts.add("months", number, nil)
		case "day", "days":
			parts.add("days", number, nil)
		default:
			return nil, false
		}
	}
	return append(parts.dst, '}'), true
}

type intervalParts struct {
	dst      []byte
	negative bool
}

func (p *intervalParts) add(name string, whole, fraction []byte) {
	if atoi(whole) == 0 && len(fraction) == 0 {
		return
	}
	if p.dst[len(p.dst)-1] != '{' {
		p.dst = append(p.dst, ',')
	}
	p.dst = append(append(append(p.dst, '"'), name...), '"', ':')
	if p.negative {
		p.dst = append(p.dst, '-')
	}
	if p.dst = strconv.AppendInt(p.dst, atoi(whole), 10); len(fraction) > 0 {
		p.dst = append(append(p.dst, '.'), fraction...)
	}
}
