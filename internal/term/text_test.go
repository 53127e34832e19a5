package term_test

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"peekq/internal/term"
)

func TestEscape(t *testing.T) {
	for text, want := range map[string]string{
		"ok\x1b[2J\rno\u009b":   `ok\u001b[2J\rno\u009b`,
		"long enough\t\n\x7f":   `long enough\t\n\u007f`,
		"a\u202eb\u200bc\ufeff": `a\u202eb\u200bc\ufeff`,
		"raw \x9b byte":         "raw \ufffd byte",
		`D:\temp 東京 👨‍👩‍👧`:      `D:\temp 東京 👨‍👩‍👧`,
	} {
		if got := term.Escape(text); got != want {
			t.Errorf("Escape(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestEveryControlIsHidden(t *testing.T) {
	for r := range rune(0x20000) {
		control := unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
		if hidden := term.Hidden(r); control && !hidden || hidden && unicode.IsGraphic(r) {
			t.Errorf("Hidden(%U) = %t", r, hidden)
		}
	}
}

func TestClip(t *testing.T) {
	for _, c := range []struct {
		text  string
		width int
		want  string
	}{
		{"abc", 3, "abc"},
		{"abcd", 3, "ab…"},
		{"abcd", 1, "…"},
		{"abcd", 0, ""},
		{"東京都", 4, "東…"},
		{"o\u0302o\u0302o\u0302", 2, "o\u0302…"},
		{"a❤️b", 3, "a…"},
		{"👨‍👩‍👧🇫🇷x", 4, "👨‍👩‍👧…"},
	} {
		if got := term.Clip(c.text, c.width); got != c.want {
			t.Errorf("Clip(%q, %d) = %q, want %q", c.text, c.width, got, c.want)
		}
	}
}

// FuzzClusters compares the short cuts with plain segmentation.
func FuzzClusters(f *testing.F) {
	parts := []string{"a", "long ascii run", "東", "\u0302", "❤", "\ufe0f", "⌚\ufe0e", "👨\u200d", "👩", "🏽", "🇫", "\u1100", "\u1161", "각", "\u0600", "क", "ि", "\U000e0067", "⸻"}
	for i, a := range parts {
		for _, b := range parts {
			f.Add(a + b + parts[(i+3)%len(parts)] + b + a)
		}
	}
	f.Fuzz(func(t *testing.T, raw string) {
		text := term.Escape(raw[:min(len(raw), 100)])
		if !utf8.ValidString(text) || strings.ContainsFunc(text, term.Hidden) {
			t.Fatalf("Escape(%q) = %q", raw, text)
		}
		if got, want := term.Width(text), uniseg.StringWidth(text); got != want {
			t.Fatalf("Width(%q) = %d, want %d", text, got, want)
		}
		for limit := range 20 {
			var wantSize, wantWidth, wantHead, width int
			for clusters := uniseg.NewGraphemes(text); clusters.Next(); {
				_, end := clusters.Positions()
				if width += clusters.Width(); width <= limit {
					wantSize, wantWidth = end, width
				}
				if utf8.RuneCountInString(text[:end]) <= limit {
					wantHead = end
				}
			}
			if size, width := term.Prefix([]byte(text), limit); size != wantSize || width != wantWidth {
				t.Fatalf("Prefix(%q, %d) = %d, %d, want %d, %d", text, limit, size, width, wantSize, wantWidth)
			}
			if got := term.Head([]byte(text), limit); got != wantHead {
				t.Fatalf("Head(%q, %d) = %d, want %d", text, limit, got, wantHead)
			}
		}
	})
}
