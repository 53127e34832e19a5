package value

import (
	"bytes"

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
			*scratch = appendArray((*scratch)[:0], cell, element)
			return *scratch, true
		}
	case isRespelled(t):
		if text, ok := appendRespelled((*scratch)[:0], cell, t); ok {
			*scratch = text
			return text, false
		}
	}
	return cell.Text(scratch), !cell.IsString()
}

// isRespelled reports whether the text of t's values differs from what v1 carries.
func isRespelled(t result.TypeID) bool {
	return t == result.Bytea || t == result.Date || t == result.Interval
}

// appendRespelled appends the text of a cell of such a type, if it has that type's shape.
func appendRespelled(dst []byte, cell result.Cell, t result.TypeID) (text []byte, ok bool) {
	switch t {
	case result.Bytea:
		return appendBytea(dst, cell)
	case result.Interval:
		v, ok := ParseInterval(cell)
		return v.AppendText(dst), ok && cell[0] == '{'
	default:
		return appendDate(dst, cell)
	}
}

// appendArray appends a JSON array, of any dimensions, with its elements respelled as strings.
func appendArray(dst, array []byte, t result.TypeID) []byte {
	for len(array) > 0 {
		if array[0] != '{' && array[0] != '"' {
			dst, array = append(dst, array[0]), array[1:]
			continue
		}
		var element []byte
		element, array = cutJSON(array)
		opened := append(dst, '"')
		if t == result.Bytea {
			opened = append(opened, '\\') // escapes the one backslash in any such text
		}
		if text, ok := appendRespelled(opened, element, t); ok {
			dst = append(text, '"')
		} else {
			dst = append(dst, element...)
		}
	}
	return dst
}

// appendDate appends the day of a cell that holds exactly midnight UTC. Any other
// time is midnight in the service's zone, and its day is not known.
func appendDate(dst []byte, cell result.Cell) (text []byte, ok bool) {
	date, clock, _ := bytes.Cut(cell[1:], []byte("T"))
	if len(date) != len("2006-01-02") || string(bytes.TrimLeft(clock, "0:.")) != `Z"` {
		return dst, false
	}
	_, ok = Time(cell)
	return append(dst, date...), ok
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
