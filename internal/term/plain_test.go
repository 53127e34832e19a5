package term_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"peekq/internal/term"
)

func TestPlainWidthOfEveryCharacter(t *testing.T) {
	neighbours := []string{"🙂", "❤", "\u1100", "🇫", "\u0600", "\u093e", "\ufe0f", "\u200d🙂"}
	for r := range rune(0x20100) {
		if !utf8.ValidRune(r) || 0x5000 < r && r < 0x9f00 || 0xb000 < r && r < 0xd700 { // more of the same ideographs and syllables
			continue
		}
		neighbour := neighbours[int(r)%len(neighbours)]
		// The padding moves the character across the edge of a block.
		padded := "é" + strings.Repeat("a", 58+int(r)%7) + string(r)
		for _, text := range []string{padded, neighbour + string(r), string(r) + neighbour} {
			width, ok := term.PlainWidth([]byte(text))
			if ok && (term.Hidden(r) || width != uniseg.StringWidth(text)) {
				t.Fatalf("%+q is plain with width %d; its width is %d", text, width, uniseg.StringWidth(text))
			}
		}
	}
	for _, text := range []string{"", "plain", "東京 Göteborg давление 🙂 ضغط", "नमस्ते दुनिया", "สวัสดี", "안녕하세요"} {
		if _, ok := term.PlainWidth([]byte(text)); !ok {
			t.Errorf("%q takes the slow way", text)
		}
	}
}
