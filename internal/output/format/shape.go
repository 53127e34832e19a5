package format

import (
	"bytes"

	"peekq/internal/result/value"
)

func isAlphanumeric(b byte) bool { return b-'0' <= 9 || b|0x20-'a' <= 'z'-'a' }

func isFiniteNumber(text []byte) bool {
	n, ok := value.ParseNumber(text)
	return ok && !n.IsInf()
}

// looksWhole reports whether text is a number, time or UUID, as a cast to text gives them.
func looksWhole(text []byte) bool {
	const uuidLength, longest = 36, 40
	if len(text) > longest {
		return false
	}
	_, isTime := value.ParseTime(text)
	return isTime || isFiniteNumber(text) ||
		len(text) == uuidLength && text[8] == '-' && len(bytes.TrimLeft(text, "0123456789abcdefABCDEF-")) == 0
}
