package cli

import (
	"slices"
	"strings"
	"testing"

	"peekq/internal/sqltext"
	"peekq/internal/term"
)

// FuzzStatement covers the two places that look inside a user's SQL argument.
func FuzzStatement(f *testing.F) {
	f.Add("-vp\x00-- a\x00--limit\x005\x00-- daily\nSELECT\t'東京',\r\n 1", int64(30))
	f.Add(strings.Repeat("é\x1b ", 90), int64(100))
	root := NewRootCommand()
	f.Fuzz(func(t *testing.T, text string, position int64) {
		args := append([]string{"query"}, strings.Split(text, "\x00")...)
		words := func(args []string) []string {
			return slices.DeleteFunc(slices.Sorted(slices.Values(args)), func(arg string) bool { return arg == "--" })
		}
		if shielded := shieldSQLComment(root, args); !slices.Equal(words(shielded), words(args)) {
			t.Errorf("%q became %q", args, shielded)
		}
		for _, line := range sqltext.Caret(text, position) {
			if term.Escape(line) != line {
				t.Errorf("not safe for a terminal: %q", line)
			}
		}
	})
}
