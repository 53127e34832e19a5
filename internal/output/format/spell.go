package format

import (
	"bytes"

	"peekq/internal/result"
)

// speller gives a cell its text. Every format but JSON starts from that text
// and adds only its own quoting.
type speller struct {
	intervals bool // spell intervals as PostgreSQL does, not as JSON
	scratch   []byte
	element   []byte
}

// spell returns the text of a cell that is not NULL, valid until the next call
// and no longer than the cell. A cell without the shape of its type keeps its
// JSON, which isJSON reports.
func (s *speller) spell(cell result.Cell, t result.TypeID) (text []byte, isJSON bool) {
	switch {
	case isVerbatim(cell, t):
		return cell.Text(&s.scratch), false
	case cell[0] == '[':
		if element := s.respelledElement(t); element != 0 {
			s.scratch = s.appendArray(s.scratch[:0], cell, element)
			return s.scratch, true
		}
	case cell[0] == '{' || cell.IsString():
		if text, ok := s.appendTyped(s.scratch[:0], cell, t); ok {
			s.scratch = text
			return text, false
		}
		if t == result.Date && cell.IsString() {
			return cell.Text(&s.scratch), false
		}
	}
	return cell, true
}

// isVerbatim reports whether cell is a string whose content is its text. A
// string in a json column is not: without its quotes, "1" would pass for 1.
func isVerbatim(cell result.Cell, t result.TypeID) bool {
	return cell.IsString() && t != result.Date && t != result.JSON && t != result.JSONB
}

// appendTyped appends the text of a value whose type has a spelling of its own.
func (s *speller) appendTyped(dst, value []byte, t result.TypeID) (text []byte, ok bool) {
	switch {
	case t == result.Bytea:
		return appendBytea(dst, value)
	case t == result.Date:
		return appendDate(dst, value)
	case t == result.Interval && s.intervals:
		return appendInterval(dst, value)
	default:
		return dst, false
	}
}

// respelledElement returns the element type of an array that appendTyped applies to, or 0.
func (s *speller) respelledElement(t result.TypeID) result.TypeID {
	switch {
	case t == result.ByteaArray:
		return result.Bytea
	case t == result.DateArray:
		return result.Date
	case t == result.IntervalArray && s.intervals:
		return result.Interval
	default:
		return 0
	}
}

// appendArray appends a JSON array, of any dimensions, with its elements spelled
// as strings. If one has an unexpected shape, it appends the array unchanged.
func (s *speller) appendArray(dst, array []byte, element result.TypeID) []byte {
	start := len(dst)
	for rest := array; len(rest) > 0; {
		var closer byte
		switch rest[0] {
		case '{':
			closer = '}'
		case '"':
			closer = '"'
		default:
			dst, rest = append(dst, rest[0]), rest[1:]
			continue
		}
		// No expected shape nests an object or escapes a quote.
		value := rest[:bytes.IndexByte(rest[1:], closer)+2]
		rest = rest[len(value):]
		text, ok := s.appendTyped(s.element[:0], value, element)
		switch {
		case ok:
			s.element = text
			dst = result.AppendString(dst, text)
		case closer == '"' && bytes.IndexByte(value, '\\') < 0:
			dst = append(dst, value...)
		default:
			return append(dst[:start], array...)
		}
	}
	return dst
}

// appendDate appends the day of a JSON string that holds exactly midnight UTC.
// Any other time is midnight in the service's zone, and its day is not known.
func appendDate(dst, value []byte) (text []byte, ok bool) {
	day, clock, found := bytes.Cut(value[1:], []byte("T00:00:00"))
	if !found || !hasShape(day, "9999-99-99") {
		return dst, false
	}
	if fraction, ok := bytes.CutPrefix(clock, []byte(".0")); ok {
		clock = bytes.TrimLeft(fraction, "0")
	}
	if string(clock) != `Z"` {
		return dst, false
	}
	return append(dst, day...), true
}

// appendBytea appends a serialised Node.js Buffer in PostgreSQL's hex form.
func appendBytea(dst, value []byte) (text []byte, ok bool) {
	data, ok := between(value, `{"type":"Buffer","data":[`, `]}`)
	if !ok {
		if data, ok = between(value, `{"data":[`, `],"type":"Buffer"}`); !ok {
			return dst, false
		}
	}
	const hex = "0123456789abcdef"
	text = append(dst, '\\', 'x')
	for i := 0; i < len(data); i++ {
		n := 0
		for ; i < len(data) && data[i] != ','; i++ {
			if n = n*10 + int(data[i]-'0'); !isDigit(data[i]) || n > 0xff {
				return dst, false
			}
		}
		text = append(text, hex[n>>4], hex[n&15])
	}
	return text, true
}

func between(text []byte, prefix, suffix string) (inner []byte, ok bool) {
	if inner, ok = bytes.CutPrefix(text, []byte(prefix)); !ok {
		return nil, false
	}
	return bytes.CutSuffix(inner, []byte(suffix))
}
