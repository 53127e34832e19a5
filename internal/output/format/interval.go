package format

import (
	"bytes"
	"math"
	"strconv"
)

// interval holds the parts that node-postgres splits an interval into.
type interval struct {
	years, months, days                   int64
	hours, minutes, seconds, microseconds int64
}

// appendInterval appends an object such as {"days":1,"hours":2} as PostgreSQL
// spells it in its default style: 1 day 02:00:00.
func appendInterval(dst, value []byte) (text []byte, ok bool) {
	v, ok := parseInterval(value)
	if !ok {
		return dst, false
	}
	lowest := min(v.hours, v.minutes, v.seconds, v.microseconds)
	highest := max(v.hours, v.minutes, v.seconds, v.microseconds)
	if lowest < 0 && highest > 0 || abs(v.minutes) >= 60 || abs(v.seconds) >= 60 || abs(v.microseconds) >= 1e6 {
		return dst, false
	}

	start, afterNegative := len(dst), false
	beginPart := func(negative bool) {
		if len(dst) > start {
			dst = append(dst, ' ')
		}
		if negative {
			dst = append(dst, '-')
		} else if afterNegative {
			dst = append(dst, '+')
		}
		afterNegative = negative
	}
	units := [...]string{" year", " mon", " day"}
	for i, n := range [...]int64{v.years, v.months, v.days} {
		if n == 0 {
			continue
		}
		beginPart(n < 0)
		dst = append(strconv.AppendInt(dst, abs(n), 10), units[i]...)
		if n != 1 {
			dst = append(dst, 's')
		}
	}
	if lowest == 0 && highest == 0 && len(dst) > start {
		return dst, true
	}
	beginPart(lowest < 0)
	dst = append(appendPadded(dst, abs(v.hours), 10), ':')
	dst = append(appendPadded(dst, abs(v.minutes), 10), ':')
	dst = appendPadded(dst, abs(v.seconds), 10)
	if v.microseconds != 0 {
		dst = bytes.TrimRight(appendPadded(append(dst, '.'), abs(v.microseconds), 100_000), "0")
	}
	return dst, true
}

func parseInterval(value []byte) (v interval, ok bool) {
	members, ok := between(value, "{", "}")
	for ok && len(members) > 0 {
		var member []byte
		member, members, _ = bytes.Cut(members, []byte(","))
		name, number, _ := bytes.Cut(member, []byte(":"))
		var part *int64
		scale := 1.0
		switch string(name) {
		case `"years"`:
			part = &v.years
		case `"months"`:
			part = &v.months
		case `"days"`:
			part = &v.days
		case `"hours"`:
			part = &v.hours
		case `"minutes"`:
			part = &v.minutes
		case `"seconds"`:
			part = &v.seconds
		case `"milliseconds"`:
			part, scale = &v.microseconds, 1000
		default:
			return v, false
		}
		// Every part of a real interval is small enough to be exact in a float.
		n, err := strconv.ParseFloat(string(number), 64)
		whole := math.Round(n * scale)
		ok = err == nil && *part == 0 && math.Abs(whole) < 1e15 && whole/scale == n
		*part = int64(whole)
	}
	return v, ok
}

// appendPadded appends n with leading zeros, to as many digits as unit has.
func appendPadded(dst []byte, n, unit int64) []byte {
	for ; unit > 1 && n < unit; unit /= 10 {
		dst = append(dst, '0')
	}
	return strconv.AppendInt(dst, n, 10)
}

func abs(n int64) int64 { return max(n, -n) }
