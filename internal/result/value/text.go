package value

import (
	"bytes"
	"slices"

	"peekq/internal/result"
)

// Text returns the spelling of a cell that is not NULL, with no quoting or
// escaping: 2031-03-08, 1 day 02:00:00, \x00c8. Arrays and json are compact JSON.
// The result is part of cell or of *scratch, and valid until either is reused.
func Text(cell result.Cell, t result.TypeID, scratch *[]byte) []byte {
	text, _ := Spell(cell, t, scratch)
	return text
}

// Spell is Text, and also reports whether the text is JSON.
func Spell(cell result.Cell, t result.TypeID, scratch *[]byte) (text []byte, isJSON bool) {
	switch {
	case t == result.JSON || t == result.JSONB: // without its quotes, "1" would pass for 1
		return cell, true
	case cell[0] == '[':
		if element, _ := t.Element(); isRespelled(element) {
			*scratch = appendElements(roomFor(cell, element, *scratch), cell, element, appendRespelledString)
			return *scratch, true
		}
	case t == result.TimestampTZ && len(cell) > 1 && cell[1]-'1' <= 8: // the usual years stand as they are
	case isRespelled(t):
		if text, ok := appendRespelled((*scratch)[:0], cell, t); ok {
			*scratch = text
			return text, false
		}
	}
	return cell.Text(scratch), !cell.IsString()
}

// roomFor returns scratch, emptied, for the text of an array. Only intervals grow
// much, from {} to "00:00:00", and growing step by step would take several times the memory.
func roomFor(array result.Cell, element result.TypeID, scratch []byte) []byte {
	if element == result.Interval {
		return slices.Grow(scratch[:0], 4*len(array))
	}
	return scratch[:0]
}

// isRespelled reports whether the text of t's values may differ from what v1 carries.
func isRespelled(t result.TypeID) bool {
	class := ClassOf(t)
	return class == Instant || class == Duration || class == Bytes
}

// appendRespelled appends the text of a cell of such a type, if it has that type's shape.
func appendRespelled(dst []byte, cell result.Cell, t result.TypeID) (text []byte, ok bool) {
	switch ClassOf(t) {
	case Instant:
		return appendInstant(dst, cell, t)
	case Duration:
		v, ok := ParseInterval(cell)
		return v.AppendText(dst), ok && cell[0] == '{'
	case Bytes:
		return appendBytea(dst, cell)
	default:
		return dst, false
	}
}

func appendRespelledString(dst []byte, cell result.Cell, t result.TypeID) []byte {
	opened := append(dst, '"')
	if t == result.Bytea {
		opened = append(opened, '\\') // escapes the one backslash in any such text
	}
	if text, ok := appendRespelled(opened, cell, t); ok {
		return append(text, '"')
	}
	return append(dst, cell...)
}

// appendElements appends a JSON array of any dimensions, with each element as appendElement writes it.
func appendElements(dst, array []byte, t result.TypeID, appendElement func([]byte, result.Cell, result.TypeID) []byte) []byte {
	for len(array) > 0 {
		if b := array[0]; b == '[' || b == ',' || b == ']' {
			dst, array = append(dst, b), array[1:]
			continue
		}
		var element []byte
		element, array = cutJSON(array)
		dst = appendElement(dst, element, t)
	}
	return dst
}

// appendInstant appends a time that v1 carries as 2031-03-08T15:00:00.000Z, so
// that PostgreSQL reads it back: a year before 1 or after 9999 is written its way.
func appendInstant(dst []byte, cell result.Cell, t result.TypeID) (text []byte, ok bool) {
	if cell[len(cell)-1] != '"' || cell[len(cell)-2] != 'Z' || bytes.IndexByte(cell, '\\') >= 0 {
		return dst, false
	}
	sign, rest := cutSign(cell[1 : len(cell)-1])
	year, rest := cutInt(rest, 4, 7)
	const day, lastYear = len("-01-02"), 5874897
	if year < 0 || year > lastYear || len(rest) <= day || rest[day] != 'T' {
		return dst, false
	}
	switch {
	case t == result.Timestamp: // it has no zone, so it is not an instant
		rest = rest[:len(rest)-1]
	case t == result.Date && isMidnight(rest[day+1:]): // any other time is midnight in the service's zone, on an unknown day
		rest = rest[:day]
	}
	if year *= sign; year < 1 {
		return append(append(appendYear(dst, 1-year), rest...), " BC"...), true
	}
	return append(appendYear(dst, year), rest...), true
}

func isMidnight(clock []byte) bool {
	return string(clock) == "00:00:00.000Z" || string(bytes.TrimLeft(clock, "0:.")) == "Z"
}

// appendBytea appends a serialised Node.js Buffer in PostgreSQL's hex form.
func appendBytea(dst []byte, cell result.Cell) (text []byte, ok bool) {
	data, ok := between(cell, `{"type":"Buffer","data":[`, `]}`)
	if !ok {
		if data, ok = between(cell, `{"data":[`, `],"type":"Buffer"}`); !ok {
			return dst, false
		}
	}
	const hex = "0123456789abcdef"
	text = append(dst, '\\', 'x')
	for i := 0; i < len(data); i++ {
		n := 0
		for ; i < len(data) && data[i] != ','; i++ {
			if n = n*10 + int(data[i]-'0'); data[i]-'0' > 9 || n > 0xff {
				return dst, false
			}
		}
		text = append(text, hex[n>>4], hex[n&15])
	}
	return text, true
}
