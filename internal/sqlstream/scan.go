package sqlstream

import (
	"encoding/binary"
	"math/bits"

	simdutf8 "github.com/segmentio/asm/utf8"

	"peekq/internal/result"
)

// rowScanner is the fast way to read a row record: one pass, no allocation, any
// member order and whitespace. It only ever says "valid" or "not sure". What it
// is not sure of, every fault included, goes to the general decoder.
//
// Each skip function takes the index where a thing starts, and returns the index
// after it, or giveUp.
type rowScanner struct {
	spaced  bool               // some cell of the last row has whitespace inside
	closers [maxScanDepth]byte // of the arrays and objects that are open
}

// scannedRow is a row record that is valid in itself.
type scannedRow struct {
	seq    int64
	cells  result.Row
	spaced bool // some cell may have whitespace inside
}

const (
	giveUp       = 1 << 30 // past any frame, so that every later step gives up too
	maxScanDepth = 2000

	ones, highs = 0x0101010101010101, 0x8080808080808080
)

// scan fills cells from a payload, if it is a valid row record exactly that wide.
func (s *rowScanner) scan(p []byte, cells result.Row) (row scannedRow, ok bool) {
	const hasV, hasType, hasSeq, hasValues = 1, 2, 4, 8
	var seq int64
	s.spaced = false
	seen, i, separator := 0, skipSpace(p, 0), byte('{')
	// The usual spelling goes first, in constants short enough to be compared without a call.
	const first, second, third = `{"v":1,"type":"r`, `ow","seq":`, `,"values":`
	if start := len(first + second); isDigit(at(p, start)) && string(p[:len(first)]) == first && string(p[len(first):start]) == second {
		seq, i = scanSeq(p, start)
		seen, separator = hasV|hasType|hasSeq, ','
		if end := i + len(third); at(p, end) == '[' && string(p[i:][:len(third)]) == third {
			seen, i = seen|hasValues, s.scanCells(p, end, cells)
		}
		i = skipSpace(p, i)
	}
	for ; at(p, i) == separator; separator = ',' {
		i = skipSpace(p, i+1)
		member := 0
		switch rest := p[i:]; {
		case hasPrefix(rest, `"v":`):
			member, i = hasV, skipWord(p, skipSpace(p, i+4), `1`)
		case hasPrefix(rest, `"type":`):
			member, i = hasType, skipWord(p, skipSpace(p, i+7), `"row"`)
		case hasPrefix(rest, `"seq":`):
			member = hasSeq
			seq, i = scanSeq(p, skipSpace(p, i+6))
		case hasPrefix(rest, `"values":`):
			member, i = hasValues, s.scanCells(p, skipSpace(p, i+9), cells)
		}
		if member == 0 || seen&member != 0 {
			return row, false
		}
		seen |= member
		i = skipSpace(p, i)
	}
	return scannedRow{seq, cells, s.spaced}, seen == hasV|hasType|hasSeq|hasValues && at(p, i) == '}' && skipSpace(p, i+1) == len(p)
}

func scanSeq(p []byte, start int) (seq int64, end int) {
	for end = start; isDigit(at(p, end)); end++ {
		seq = seq*10 + int64(p[end]-'0')
	}
	if digits := end - start; digits == 0 || digits > 15 || digits > 1 && p[start] == '0' {
		return 0, giveUp
	}
	return seq, end
}

func (s *rowScanner) scanCells(p []byte, i int, cells result.Row) int {
	if at(p, i) != '[' {
		return giveUp
	}
	if len(cells) == 0 {
		i++
	}
	for n := range cells {
		if at(p, i) != ',' && n > 0 {
			if i = skipSpace(p, i); at(p, i) != ',' {
				return giveUp
			}
		}
		start := i + 1
		switch c := at(p, start); { // the commonest cells first, with the fewest calls
		case c == '"':
			i = skipString(p, start)
		case isDigit(c):
			i = skipNumber(p, start)
		default:
			start = skipSpace(p, start)
			i = s.skipValue(p, start)
		}
		if i > len(p) {
			return giveUp
		}
		cells[n] = p[start:i]
	}
	return skipWord(p, skipSpace(p, i), `]`)
}

// skipValue keeps its own stack, which is faster than a call for each level.
func (s *rowScanner) skipValue(p []byte, i int) int {
	for depth := 0; ; {
		switch c := at(p, i); c {
		case '"':
			i = skipString(p, i)
		case '{', '[':
			closer := c + 2 // in ASCII, for both
			if i = s.skipInnerSpace(p, i+1); at(p, i) == closer {
				i++
				break
			}
			if depth == maxScanDepth {
				return giveUp
			}
			if s.closers[depth], depth = closer, depth+1; c == '{' {
				i = s.skipName(p, i)
			} else if isDigit(at(p, i)) {
				i = s.skipInnerSpace(p, skipWholeNumbers(p, i))
			}
			continue
		case 'n':
			i = skipWord(p, i, `null`)
		case 't':
			i = skipWord(p, i, `true`)
		case 'f':
			i = skipWord(p, i, `false`)
		default:
			i = skipNumber(p, i)
		}
		// A value has ended, and so may the arrays and objects around it.
		for ; depth > 0; depth, i = depth-1, i+1 {
			if i = s.skipInnerSpace(p, i); at(p, i) != s.closers[depth-1] {
				break
			}
		}
		if depth == 0 {
			return i
		}
		if at(p, i) != ',' {
			return giveUp
		}
		if i = s.skipInnerSpace(p, i+1); s.closers[depth-1] == '}' {
			i = s.skipName(p, i)
		}
	}
}

// skipName skips a member's name and its colon.
func (s *rowScanner) skipName(p []byte, i int) int {
	if at(p, i) != '"' {
		return giveUp
	}
	if i = s.skipInnerSpace(p, skipString(p, i)); at(p, i) != ':' {
		return giveUp
	}
	return s.skipInnerSpace(p, i+1)
}

func (s *rowScanner) skipInnerSpace(p []byte, i int) int {
	for isSpace(at(p, i)) {
		s.spaced = true
		i++
	}
	return i
}

// skipString is quick for ASCII without escapes.
func skipString(p []byte, i int) int {
	for i++; i+8 <= len(p); i += 8 {
		// With its second bit flipped, a quote is the character just above the controls.
		w := binary.LittleEndian.Uint64(p[i : i+8])
		if stops := ((w ^ ones*2 - ones*0x21) | (w ^ ones*'\\' - ones)) & highs; stops != 0 {
			if i += bits.TrailingZeros64(stops) / 8; p[i] == '"' {
				return i + 1
			}
			break
		}
	}
	return skipRestOfString(p, i)
}

func skipRestOfString(p []byte, start int) int {
	var seen uint64 // the bytes so far, ORed together: no top bit means all ASCII
	for i := start; ; i++ {
		// Eight bytes at a time, up to the first quote, backslash or control character.
		for ; i+8 <= len(p); i += 8 {
			w := binary.LittleEndian.Uint64(p[i : i+8])
			seen |= w
			if stops := ((w - ones*' ') | (w ^ ones*'"' - ones) | (w ^ ones*'\\' - ones)) &^ w & highs; stops != 0 {
				i += bits.TrailingZeros64(stops) / 8
				break
			}
		}
		c := at(p, i)
		seen |= uint64(c)
		switch {
		case c == '"' && (seen&highs == 0 || simdutf8.Valid(p[start:i])):
			return i + 1
		case c == '"' || c < ' ':
			return giveUp
		case c == '\\':
			i++
			switch at(p, i) {
			case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
			case 'u':
				if !isHex(at(p, i+1)) || !isHex(at(p, i+2)) || !isHex(at(p, i+3)) || !isHex(at(p, i+4)) {
					return giveUp
				}
				i += 4
			default:
				return giveUp
			}
		}
	}
}

func skipNumber(p []byte, i int) int {
	if at(p, i) == '-' {
		i++
	}
	if at(p, i) == '0' {
		i++
	} else {
		i = skipDigits(p, i)
	}
	if at(p, i) == '.' {
		i = skipDigits(p, i+1)
	}
	if at(p, i)|0x20 == 'e' {
		if i++; at(p, i) == '+' || at(p, i) == '-' {
			i++
		}
		i = skipDigits(p, i)
	}
	return i
}

// skipWholeNumbers skips elements such as 222,173,0, of which a bytea is made, with
// no branch for each. It stops at the start of an element, and may skip none.
func skipWholeNumbers(p []byte, element int) int {
	const first = 0x80
	// Each mask has the top bit of some bytes. These two also carry a bit into the next word.
	var starts, afterZero uint64 = first, 0
	for i := element; i+8 <= len(p); i += 8 {
		w := binary.LittleEndian.Uint64(p[i : i+8])
		commas := ^(w ^ ones*',' + ones*0x7f) & highs
		zeros := ^(w ^ ones*'0' + ones*0x7f) & highs
		digits := ^(w ^ ones*'0' + ones*(0x80-10)) & highs
		starts |= commas << 8
		afterZero |= starts & zeros << 8
		if w&highs != 0 || commas|digits != highs || starts&commas != 0 || afterZero&digits != 0 {
			break
		}
		if commas != 0 {
			element = i + bits.Len64(commas)/8
		}
		starts, afterZero = commas>>56, starts&zeros>>56
	}
	return element
}

// skipDigits wants at least one.
func skipDigits(p []byte, start int) int {
	i := start
	// Eight at a time, since a number's length is too random for a loop to predict.
	for ; i+8 <= len(p); i += 8 {
		w := binary.LittleEndian.Uint64(p[i:i+8]) ^ ones*'0'
		if stops := (w | (w + ones*(0x80-10))) & highs; stops != 0 {
			i += bits.TrailingZeros64(stops) / 8
			break
		}
	}
	for isDigit(at(p, i)) {
		i++
	}
	if i == start {
		return giveUp
	}
	return i
}

func skipWord(p []byte, i int, word string) int {
	if i < len(p) && hasPrefix(p[i:], word) {
		return i + len(word)
	}
	return giveUp
}

func skipSpace(p []byte, i int) int {
	for isSpace(at(p, i)) {
		i++
	}
	return i
}

// at gives NUL, which is legal nowhere in JSON, past the end.
func at(p []byte, i int) byte {
	if uint(i) < uint(len(p)) {
		return p[i]
	}
	return 0
}

func hasPrefix(p []byte, prefix string) bool {
	return len(p) >= len(prefix) && string(p[:len(prefix)]) == prefix
}

func isSpace(c byte) bool { return c <= ' ' && (1<<' '|1<<'\n'|1<<'\r'|1<<'\t')>>c&uint64(1) != 0 }
func isDigit(c byte) bool { return c-'0' <= 9 }
func isHex(c byte) bool   { return isDigit(c) || (c|0x20)-'a' <= 5 }
