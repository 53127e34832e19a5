package cli

import (
	"slices"
	"strings"
	"testing"
)

// FuzzStatement checks that shielding a leading SQL comment from the flag parser loses no argument.
func FuzzStatement(f *testing.F) {
	f.Add("-vp\x00-- a\x00--limit\x005\x00-- daily\nSELECT\t'東京',\r\n 1")
	root := NewRootCommand()
	f.Fuzz(func(t *testing.T, text string) {
		args := append([]string{"query"}, strings.Split(text, "\x00")...)
		words := func(args []string) []string {
			return slices.DeleteFunc(slices.Sorted(slices.Values(args)), func(arg string) bool { return arg == "--" })
		}
		if shielded := shieldSQLComment(root, args); !slices.Equal(words(shielded), words(args)) {
			t.Errorf("%q became %q", args, shielded)
		}
	})
}
