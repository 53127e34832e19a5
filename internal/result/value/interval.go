package value

import (
	"bytes"
	"math"
	"strconv"
	"time"
)

// Interval is PostgreSQL's interval. Its three parts have their own signs.
type Interval struct{ Months, Days, Microseconds int64 }

// Lengths in microseconds.
const (
	second = 1e6
	minute = 60 * second
	hour   = 60 * minute
	day    = 24 * hour
)

// ParseInterval reads an interval as v1 carries it, {"days":1,"hours":2}, or as
// PostgreSQL spells it by default: -1 years +2 mons 3 days -04:05:06.789.
func ParseInterval(text []byte) (v Interval, ok bool) {
	if members, ok := between(text, "{", "}"); ok {
		for ok && len(members) > 0 {
			var member []byte
			member, members, _ = bytes.Cut(members, []byte(","))
			name, number, _ := bytes.Cut(member, []byte(":"))
			ok = v.addPart(bytes.Trim(name, `"`), number)
		}
		return v, ok
	}
	for ok = len(text) > 0; ok && len(text) > 0; {
		number, rest, hasUnit := bytes.Cut(text, []byte(" "))
		if !hasUnit {
			ok = v.addClock(number)
			break
		}
		var unit []byte
		unit, text, _ = bytes.Cut(rest, []byte(" "))
		ok = v.addPart(unit, number)
	}
	return v, ok
}

func (v *Interval) addPart(unit, number []byte) bool {
	part, size, fractions := &v.Microseconds, int64(1), 1.0
	switch string(bytes.TrimSuffix(unit, []byte("s"))) {
	case "year":
		part, size = &v.Months, 12
	case "month", "mon":
		part = &v.Months
	case "day":
		part = &v.Days
	case "hour":
		size = hour
	case "minute":
		size = minute
	case "second":
		size = second
	case "millisecond":
		fractions = 1000
	default:
		return false
	}
	// Every part of a real interval is small enough to be exact in a float.
	n, err := strconv.ParseFloat(string(number), 64)
	whole := math.Round(n * fractions)
	return err == nil && math.Abs(whole) < 1e15 && whole/fractions == n && add(part, int64(whole), size) &&
		max(abs(v.Months), abs(v.Days)) <= -math.MinInt32
}

func (v *Interval) addClock(text []byte) bool {
	sign, text := cutSign(text)
	hours, text := cutInt(text, 1, 10)
	past, text, ok := cutPastHour(text)
	return ok && hours >= 0 && len(text) == 0 && past%time.Microsecond == 0 &&
		add(&v.Microseconds, sign*hours, hour) && add(&v.Microseconds, sign*past.Microseconds(), 1)
}

// add adds n × size to *sum, and reports false on an overflow.
func add(sum *int64, n, size int64) bool {
	before := *sum
	*sum += n * size
	return n*size/size == n && (*sum < before) == (n < 0)
}

// AppendText appends v as PostgreSQL spells it by default: 1 day 02:00:00.
func (v Interval) AppendText(dst []byte) []byte {
	start, afterNegative := len(dst), false
	beginPart := func(n int64) {
		if len(dst) > start {
			dst = append(dst, ' ')
		}
		if n < 0 {
			dst = append(dst, '-')
		} else if afterNegative {
			dst = append(dst, '+')
		}
		afterNegative = n < 0
	}
	units := [...]string{" year", " mon", " day"}
	for i, n := range [...]int64{v.Months / 12, v.Months % 12, v.Days} {
		if n == 0 {
			continue
		}
		beginPart(n)
		if dst = append(strconv.AppendInt(dst, abs(n), 10), units[i]...); n != 1 {
			dst = append(dst, 's')
		}
	}
	if v.Microseconds == 0 && len(dst) > start {
		return dst
	}
	beginPart(v.Microseconds)
	past := int(abs(v.Microseconds%hour) / second)
	dst = append(appendPadded(dst, abs(v.Microseconds/hour), 2), ':')
	dst = appendPair(append(appendPair(dst, past/60), ':'), past%60)
	if fraction := abs(v.Microseconds % second); fraction != 0 {
		dst = bytes.TrimRight(appendPadded(append(dst, '.'), fraction, 6), "0")
	}
	return dst
}

// AppendJSON appends v as v1 carries it: an object of the parts that are not zero.
func (v Interval) AppendJSON(dst []byte) []byte {
	dst = append(dst, '{')
	names := [...]string{`"years":`, `"months":`, `"days":`, `"hours":`, `"minutes":`, `"seconds":`}
	us := v.Microseconds
	for i, n := range [...]int64{v.Months / 12, v.Months % 12, v.Days, us / hour, us % hour / minute, us % minute / second} {
		if n != 0 {
			dst = append(strconv.AppendInt(append(dst, names[i]...), n, 10), ',')
		}
	}
	switch fraction := us % second; {
	case fraction%1000 == 0 && fraction != 0:
		dst = strconv.AppendInt(append(dst, `"milliseconds":`...), fraction/1000, 10)
	case fraction != 0:
		dst = strconv.AppendFloat(append(dst, `"milliseconds":`...), float64(fraction)/1000, 'f', -1, 64)
	}
	return append(bytes.TrimSuffix(dst, []byte(",")), '}')
}

func abs(n int64) int64 { return max(n, -n) }
