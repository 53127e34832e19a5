package format

import (
	"encoding/binary"
	"math/bits"

	"peekq/internal/result"
)

// isBare reports whether a cell that is not NULL is a number or a boolean,
// which no format has to quote, escape or guard.
func isBare(cell result.Cell) bool { return cell[0] != '"' && cell[0] != '[' && cell[0] != '{' }

// indexAny is bytes.IndexAny for four ASCII characters. It tests eight bytes at
// a time, which makes it several times faster.
func indexAny(text []byte, a, b, c, d byte) int {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	if len(text) < 8 {
		for i, x := range text {
			if x == a || x == b || x == c || x == d {
				return i
			}
		}
		return -1
	}
	as, bs, cs, ds := uint64(a)*ones, uint64(b)*ones, uint64(c)*ones, uint64(d)*ones
	for i, last := 0, len(text)-8; ; i = min(i+8, last) {
		word := binary.LittleEndian.Uint64(text[i:])
		// A byte that matches becomes zero, and subtracting one then sets its top bit.
		if found := ((word ^ as - ones) | (word ^ bs - ones) | (word ^ cs - ones) | (word ^ ds - ones)) &^ word & tops; found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
		if i == last {
			return -1
		}
	}
}
