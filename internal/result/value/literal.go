package value

import (
	"bytes"
	"slices"

	"peekq/internal/result"
)

// Literal returns text that PostgreSQL reads as the value of a cell that is not
// NULL. It is Text, except for what Text leaves as JSON though it is not json:
// an array is {1,NULL,"a b"}, a point is (1,2), and a circle is <(1,2),3>.
func Literal(cell result.Cell, t result.TypeID, scratch *[]byte) []byte {
	switch {
	case cell.IsString() || ClassOf(t) == JSON:
		return Text(cell, t, scratch)
	case cell[0] == '[':
		element, _ := t.Element()
		*scratch = AppendArrayLiteral(roomFor(cell, element, *scratch), cell, element, appendScalarLiteral)
	default:
		*scratch = appendScalarLiteral((*scratch)[:0], cell, t)
	}
	return *scratch
}

// appendScalarLiteral takes 0 for the elements of an array that is not built in,
// such as one of a domain. Only their shape tells what they are.
func appendScalarLiteral(dst []byte, cell result.Cell, t result.TypeID) []byte {
	if t == 0 && cell[0] == '{' {
		for _, guess := range [...]result.TypeID{result.Bytea, result.Interval} {
			if text, ok := appendRespelled(dst, cell, guess); ok {
				return text
			}
		}
	}
	if t == 0 || t == result.Point || t == result.Circle {
		if text, ok := appendGeometry(dst, cell); ok {
			return text
		}
	}
	if text, ok := appendRespelled(dst, cell, t); ok {
		return text
	}
	if cell.IsString() && ClassOf(t) != JSON {
		return cell.AppendText(dst)
	}
	return append(dst, cell...)
}

// appendGeometry appends a point, {"x":1,"y":2}, or a circle, which has a radius too.
func appendGeometry(dst []byte, cell result.Cell) (text []byte, ok bool) {
	var x, y, radius []byte
	members, ok := between(cell, "{", "}")
	for ok && len(members) > 0 {
		var name, number []byte
		name, members = cutJSON(members)
		number, members = cutJSON(members[1:])
		members, _ = cutByte(members, ',')
		switch number = bytes.Trim(number, `"`); string(name) { // NaN and the infinities are strings
		case `"x"`:
			x = number
		case `"y"`:
			y = number
		case `"radius"`:
			radius = number
		default:
			ok = false
		}
	}
	if !ok || x == nil || y == nil {
		return dst, false
	}
	if radius != nil {
		dst = append(dst, '<')
	}
	dst = append(append(append(append(append(dst, '('), x...), ','), y...), ')')
	if radius != nil {
		dst = append(append(append(dst, ','), radius...), '>')
	}
	return dst, true
}

// AppendArrayLiteral appends a compact JSON array, whose elements have type t and are spelled by spell,
// as PostgreSQL's literal. An array within it is another dimension, unless the elements are json.
func AppendArrayLiteral(dst, array []byte, t result.TypeID, spell func(dst []byte, element result.Cell, t result.TypeID) []byte) []byte {
	delimiter := byte(',')
	if t == result.Box {
		delimiter = ';'
	}
	for outermost := true; len(array) > 0; outermost = false {
		switch {
		case array[0] == '[' && (outermost || ClassOf(t) != JSON):
			dst, array = append(dst, '{'), array[1:]
		case array[0] == ']':
			dst, array = append(dst, '}'), array[1:]
		case array[0] == ',':
			dst, array = append(dst, delimiter), array[1:]
		case array[0] == 'n':
			dst, array = append(dst, "NULL"...), array[len("null"):]
		default:
			var element []byte
			element, array = cutJSON(array)
			dst = quoteElement(spell(dst, element, t), len(dst), delimiter)
		}
	}
	return dst
}

// quoteElement puts dst[start:] in quotes, where PostgreSQL would.
func quoteElement(dst []byte, start int, delimiter byte) []byte {
	text := dst[start:]
	quote, escapes := len(text) == 0 || len(text) == len("NULL") && bytes.EqualFold(text, []byte("NULL")), 0
	for _, b := range text {
		switch {
		case b == '"' || b == '\\':
			escapes++
		case b <= ' ' || b == '{' || b == '}' || b == delimiter:
			quote = true
		}
	}
	if !quote && escapes == 0 {
		return dst
	}
	// The text moves to its new place from the end, so that it needs no second buffer.
	end := len(dst)
	dst = slices.Grow(dst, escapes+2)[:end+escapes+2]
	to := len(dst) - 1
	dst[to] = '"'
	for from := end - 1; from >= start; from-- {
		to--
		if dst[to] = dst[from]; dst[to] == '"' || dst[to] == '\\' {
			to--
			dst[to] = '\\'
		}
	}
	dst[start] = '"'
	return dst
}
