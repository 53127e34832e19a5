package value

import (
	"bytes"
	"encoding/binary"
	"slices"

	"peekq/internal/result"
)

// A key begins with one of these tags, which order values of different sorts.
const (
	tagEnd = iota // closes an array or object
	tagEarliest
	tagNegative
	tagZero
	tagPositive
	tagTime
	tagText // also NaN, and a time's infinity, which are above every number and time
	tagBool
	tagArray
	tagObject
	tagNull
)

// AppendKey appends bytes that compare as the value does in PostgreSQL: 1.0
// equals 1.00, NaN is above Infinity, NULL is last, and json is equal whatever
// the order of its members. Text goes by code point, as under COLLATE "C", and so
// does every type of class Other. Unlike in PostgreSQL, 1 mon is not equal to
// 30 days, nor 1 day to 24 hours, since they lead to different dates.
//
// Keys compare across the types of one class, such as int4 and numeric. No key
// begins another, so the keys of several cells in a row are a key for that row.
// They are for use in memory only, and may change between versions.
func AppendKey(dst []byte, cell result.Cell, t result.TypeID) []byte {
	if cell[0] != '[' && cell[0] != '{' {
		return appendScalarKey(dst, cell, t)
	}
	if ClassOf(t) != JSON { // Element searches all types
		if element, ok := t.Element(); ok {
			t = element
		}
	}
	dst, _ = appendNestedKey(dst, cell, t)
	return dst
}

// appendNestedKey appends the key of the value that text begins with.
func appendNestedKey(dst, text []byte, t result.TypeID) (key, rest []byte) {
	if text[0] == '[' {
		for dst, text = append(dst, tagArray), text[1:]; text[0] != ']'; text, _ = cutByte(text, ',') {
			dst, text = appendNestedKey(dst, text, t)
		}
		return append(dst, tagEnd), text[1:]
	}
	if text[0] == '{' && t != result.Bytea && t != result.Interval {
		return appendObjectKey(dst, text)
	}
	cell, rest := cutJSON(text)
	return appendScalarKey(dst, cell, t), rest
}

func appendObjectKey(dst, text []byte) (key, rest []byte) {
	type span struct{ start, nameEnd, end int }
	members := make([]span, 0, 32)
	dst = append(dst, tagObject)
	first := len(dst)
	for text = text[1:]; text[0] != '}'; text, _ = cutByte(text, ',') {
		start := len(dst)
		name, rest := cutJSON(text)
		dst = appendTextKey(dst, name)
		nameEnd := len(dst)
		dst, text = appendNestedKey(dst, rest[1:], result.JSON)
		members = append(members, span{start, nameEnd, len(dst)})
	}
	byName := func(a, b span) int { return bytes.Compare(dst[a.start:a.nameEnd], dst[b.start:b.nameEnd]) }
	if end := len(dst); !slices.IsSortedFunc(members, byName) {
		slices.SortStableFunc(members, byName) // where a name is repeated, the last one counts
		for _, member := range members {
			dst = append(dst, dst[member.start:member.end]...)
		}
		dst = append(dst[:first], dst[end:]...)
	}
	return append(dst, tagEnd), text[1:]
}

func appendScalarKey(dst []byte, cell result.Cell, t result.TypeID) []byte {
	if cell.IsNull() {
		return append(dst, tagNull)
	}
	class, plain := ClassOf(t), []byte(cell)
	if class != Other && class != JSON && class != Bytes { // the classes that are parsed, and seldom have an escape
		plain = cell.Text(new([]byte))
	}
	switch {
	case class == Numeric || class == JSON && cell.IsNumber():
		if n, ok := ParseNumber(plain); ok {
			return n.appendKey(dst)
		}
	case (class == Bool || class == JSON) && (cell[0] == 't' || cell[0] == 'f'):
		return append(dst, tagBool, cell[0])
	case (class == Instant || class == Duration) && string(plain) == "-infinity":
		return append(dst, tagEarliest)
	case class == Instant:
		if instant, ok := ParseTime(plain); ok {
			return appendTimeKey(dst, instant.Unix(), int64(instant.Nanosecond()))
		}
	case class == Duration:
		if v, ok := ParseInterval(plain); ok {
			rest := (v.Microseconds%day + day) % day
			dst = appendTimeKey(dst, 30*v.Months+v.Days+v.Microseconds/day+(v.Microseconds%day-rest)/day, rest)
			return appendIntKey(appendIntKey(dst, v.Months), v.Days)
		}
	case class == Clock:
		if sinceMidnight, offset, ok := parseClock(plain); ok {
			return appendTimeKey(dst, int64(sinceMidnight), int64(-offset))
		}
	case class == Money && cell.IsString(): // the text follows, so that currencies differ
		dst = appendMoneyKey(dst, plain)
	case t == result.BPChar && cell.IsString(): // its padding does not count
		dst = appendTextKey(dst, cell)
		return append(bytes.TrimRight(dst[:len(dst)-2], " "), 0, 0)
	case t == result.TimestampTZRange:
		if key, ok := appendRangeKey(dst, cell.Text(new([]byte))); ok {
			return key
		}
	case t == result.TimestampTZMultirange:
		if key, ok := appendMultirangeKey(dst, cell.Text(new([]byte))); ok {
			return key
		}
	case class == Bytes:
		if hex, ok := appendBytea(append(dst, tagText), cell); ok {
			return append(hex, 0, 0)
		}
	}
	if cell[0] == '{' {
		dst, _ = appendObjectKey(dst, cell)
		return dst
	}
	return appendTextKey(dst, cell)
}

// appendTextKey ends the text with two zeros, and so follows each zero in it with a one.
func appendTextKey(dst []byte, cell result.Cell) []byte {
	if dst = append(dst, tagText); bytes.IndexByte(cell, '\\') < 0 {
		return append(append(dst, cell.Text(nil)...), 0, 0)
	}
	start := len(dst)
	if dst = cell.AppendText(dst); bytes.IndexByte(dst[start:], 0) >= 0 {
		dst = append(dst[:start], bytes.ReplaceAll(dst[start:], []byte{0}, []byte{0, 1})...)
	}
	return append(dst, 0, 0)
}

func (n *Number) appendKey(dst []byte) []byte {
	dst = append(dst, byte(tagZero+n.sign))
	start := len(dst)
	dst = append(append(append(appendIntKey(dst, n.exponent), n.head...), n.tail...), 0)
	for i := start; n.sign < 0 && i < len(dst); i++ {
		dst[i] = ^dst[i]
	}
	return dst
}

// appendRangeKey goes by the instants that bound a range, since its text is in the server's time zone.
func appendRangeKey(dst, text []byte) (key []byte, ok bool) {
	lower, upper, _ := bytes.Cut(text, []byte(","))
	if len(lower) == 0 || len(upper) == 0 {
		return dst, false
	}
	dst = append(dst, tagArray)
	for _, bound := range [][]byte{lower[1:], upper[:len(upper)-1]} {
		if instant, ok := ParseTime(bytes.Trim(bound, `"`)); ok {
			dst = appendTimeKey(dst, instant.Unix(), int64(instant.Nanosecond()))
		} else { // there is none, or it is an infinity
			dst = appendTextKey(dst, result.AppendString(nil, bound))
		}
	}
	return append(dst, lower[0], upper[len(upper)-1]), true
}

func appendMultirangeKey(dst, text []byte) (key []byte, ok bool) {
	ranges, ok := between(text, "{", "}")
	for dst = append(dst, tagArray); ok && len(ranges) > 0; {
		end := bytes.IndexAny(ranges, ")]") + 1
		dst, ok = appendRangeKey(dst, ranges[:end])
		ranges, _ = cutByte(ranges[end:], ',')
	}
	return append(dst, tagEnd), ok
}

// appendMoneyKey goes by the digits alone: every locale writes a fixed number of them after its point.
func appendMoneyKey(dst, text []byte) []byte {
	var amount int64
	for _, b := range text {
		if b-'0' <= 9 {
			amount = amount*10 + int64(b-'0')
		}
	}
	if bytes.ContainsAny(text, "-(") {
		amount = -amount
	}
	return appendIntKey(append(dst, tagZero), amount)
}

func appendTimeKey(dst []byte, major, minor int64) []byte {
	return appendIntKey(appendIntKey(append(dst, tagTime), major), minor)
}

// appendIntKey takes one byte for a small number, as most exponents are.
func appendIntKey(dst []byte, n int64) []byte {
	if dst = append(dst, byte(128+min(max(n, -127), 127))); -127 < n && n < 127 {
		return dst
	}
	return binary.BigEndian.AppendUint64(dst, uint64(n))
}
