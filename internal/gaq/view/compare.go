package view

import (
	"bytes"
	"cmp"
	"math"
	"strconv"

	"peekq/internal/gaq/arrowjson"
	"peekq/internal/result"
)

// The classes of cell, in their order.
const (
	negativeInfinity = iota
	number
	text
	boolOrList
	null
)

func classOf(cell result.Cell) int {
	switch {
	case cell.IsNumber():
		return number
	case string(cell) == arrowjson.NegativeInfinity:
		return negativeInfinity
	case cell.IsString():
		return text
	case cell.IsNull():
		return null
	default:
		return boolOrList
	}
}

// compareCells orders numbers by value and text by code point, with null last.
func compareCells(a, b result.Cell) int {
	if bytes.Equal(a, b) {
		return 0
	}
	switch class, other := classOf(a), classOf(b); {
	case class != other:
		return class - other
	case class == number:
		return compareNumbers(a, b)
	default:
		var x, y []byte
		return bytes.Compare(a.Text(&x), b.Text(&y))
	}
}

// roughly returns a number that never contradicts compareCells.
func roughly(cell result.Cell) float32 {
	if class := classOf(cell); class != number {
		return float32(math.Inf(class - number))
	}
	return float32(floatOf(cell))
}

func floatOf(number []byte) float64 {
	f, _ := strconv.ParseFloat(string(number), 64) // a cell's number always parses
	return f
}

// compareNumbers works on the digits, which is exact where a float64 is not, and faster.
func compareNumbers(a, b []byte) int {
	wholeA, plainA := wholeDigits(a)
	wholeB, plainB := wholeDigits(b)
	if !plainA || !plainB {
		return cmp.Compare(floatOf(a), floatOf(b))
	}
	if (a[0] == '-') != (b[0] == '-') {
		return cmp.Compare(a[0], b[0]) // the sign sorts before every digit
	}
	magnitude := wholeA - wholeB
	if magnitude == 0 {
		magnitude = bytes.Compare(a, b)
	}
	if a[0] == '-' {
		return -magnitude
	}
	return magnitude
}

// wholeDigits returns the length of what precedes a number's point, and false if it has an exponent.
func wholeDigits(number []byte) (int, bool) {
	whole := len(number)
	for i, c := range number {
		switch c {
		case '.':
			whole = i
		case 'e':
			return 0, false
		}
	}
	return whole, true
}
