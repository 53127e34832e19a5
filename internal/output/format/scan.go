package format

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strings"

	"peekq/internal/result"
)

// isBare reports whether a cell is a number, a boolean or NULL, which
// no format has to quote, escape or guard.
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

// containsEither reports whether text has one of two ASCII characters.
func containsEither(text []byte, a, b byte) bool {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	if len(text) < 8 {
		return indexAny(text, a, b, a, b) >= 0
	}
	as, bs := uint64(a)*ones, uint64(b)*ones
	matches := func(word uint64) uint64 { return ((word ^ as - ones) | (word ^ bs - ones)) &^ word }
	found := matches(binary.LittleEndian.Uint64(text[len(text)-8:]))
	for ; len(text) > 8; text = text[8:] {
		found |= matches(binary.LittleEndian.Uint64(text))
	}
	return found&tops != 0
}

// escapesOnly reports whether each escape in a JSON string is a backslash and one of letters.
func escapesOnly(text []byte, letters string) bool {
	for {
		i := bytes.IndexByte(text, '\\')
		if i < 0 {
			return true
		}
		if strings.IndexByte(letters, text[i+1]) < 0 {
			return false
		}
		text = text[i+2:]
	}
}

// hasLineBreak reports whether the first \n in a JSON string is sure to be an escape.
func hasLineBreak(text []byte) bool {
	i := bytes.Index(text, []byte(`\n`))
	return i > 0 && text[i-1] != '\\'
}

const shortBytes = 32

// appendShort is append for a text that is usually short. Where both slices have
// the capacity, it copies a fixed number of bytes and takes some back, which
// needs neither a call nor a branch on the length.
func appendShort(dst, text []byte) []byte {
	n := len(dst)
	if len(text) > shortBytes || cap(text) < shortBytes || cap(dst)-n < shortBytes {
		return append(dst, text...)
	}
	from := text[:shortBytes]
	*(*[16]byte)(dst[n : n+16]) = [16]byte(from)
	*(*[16]byte)(dst[n+16 : n+32]) = [16]byte(from[16:])
	return dst[:n+len(text)]
}
