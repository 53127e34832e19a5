package value

import (
	"bytes"

	"peekq/internal/result"
)

// AppendJSON appends a cell as the JSON formats write it. That is as it was sent,
// except in two things, which hold for the elements of an array too:
//
//   - int8 and numeric are numbers with the same digits. From 2⁵³ on they are
//     strings, since most readers would change them, as are NaN and the infinities.
//   - A timestamp has no Z, which would claim that it is an instant.
func AppendJSON(dst []byte, cell result.Cell, t result.TypeID) []byte {
	switch {
	case t == result.Int8 || t == result.Numeric:
		return appendExactNumber(dst, cell)
	case t == result.Timestamp && bytes.HasSuffix(cell, []byte(`Z"`)):
		return append(append(dst, cell[:len(cell)-2]...), '"')
	case cell[0] == '[':
		if element, ok := t.Element(); ok && RewritesJSON(element) {
			return appendElements(dst, cell, element, AppendJSON)
		}
	}
	return append(dst, cell...)
}

// RewritesJSON reports whether AppendJSON may change a cell of type t.
func RewritesJSON(t result.TypeID) bool {
	if t == result.Int8 || t == result.Numeric || t == result.Timestamp {
		return true
	}
	element, isArray := t.Element()
	return isArray && RewritesJSON(element)
}

func appendExactNumber(dst []byte, cell result.Cell) []byte {
	text := []byte(cell)
	if cell.IsString() {
		text = cell[1 : len(cell)-1]
	}
	switch {
	case isSafeNumber(text):
		return append(dst, text...)
	case cell.IsNumber():
		return append(append(append(dst, '"'), text...), '"')
	default:
		return append(dst, cell...)
	}
}

// isSafeNumber reports whether text is a number by JSON's grammar, with a magnitude below 2⁵³.
func isSafeNumber(text []byte) bool {
	const firstUnsafe = "9007199254740992"
	text, _ = cutByte(text, '-')
	whole, rest := cutDigits(text)
	if len(whole) == 0 || len(whole) > 1 && whole[0] == '0' {
		return false
	}
	if fraction, ok := cutByte(rest, '.'); ok {
		if fraction, rest = cutDigits(fraction); len(fraction) == 0 {
			return false
		}
	}
	if len(rest) == 0 && len(whole) < len(firstUnsafe) {
		return true
	}
	n, ok := ParseNumber(text)
	limit, _ := ParseNumber([]byte(firstUnsafe))
	return ok && n.Compare(limit) < 0
}
