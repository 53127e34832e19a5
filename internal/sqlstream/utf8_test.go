package sqlstream

import (
	"testing"
	"unicode/utf8"
)

func TestValidUTF8AgreesWithTheStandardLibrary(t *testing.T) {
	edges := []byte{0x7f, 0x80, 0xbf, 0xc0}
	for n := range 1 << 20 { // any two bytes, and two edges
		// The character's place varies, so that it lies across two words too.
		text := []byte("................")
		at := n % 11
		copy(text[at:], []byte{byte(n), byte(n >> 8), edges[n>>16&3], edges[n>>18]})
		for _, part := range [][]byte{text, text[:at+2], text[:at+3]} {
			if validUTF8(part) != utf8.Valid(part) {
				t.Fatalf("%q: want %v", part, utf8.Valid(part))
			}
		}
	}
}
