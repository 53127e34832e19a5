package sqlstream

import (
	"bytes"
	"slices"
	"testing"
	"unicode/utf8"
)

func isEscaped(r rune) bool { return r < ' ' || r == '"' || r == '\\' }

func TestTheScannerAgreesWithTheStandardLibraryOnUTF8(t *testing.T) {
	edges := []byte{0x7f, 0x80, 0xbf, 0xc0}
	for n := range 1 << 20 { // any two bytes, and two edges
		// The character's place varies, so that it lies across two vectors of 32 bytes too.
		text := bytes.Repeat([]byte("."), 72)
		at := n % 67
		copy(text[at:], []byte{byte(n), byte(n >> 8), edges[n>>16&3], edges[n>>18]})
		for _, part := range [][]byte{text, text[:at+2], text[:at+3]} {
			quoted := slices.Concat([]byte(`"`), part, []byte(`"`))
			if !bytes.ContainsFunc(part, isEscaped) && (skipString(quoted, 0) == len(quoted)) != utf8.Valid(part) {
				t.Fatalf("%q: want %v", part, utf8.Valid(part))
			}
		}
	}
}
