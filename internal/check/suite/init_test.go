package suite

import (
	"fmt"
	"testing"
	"unicode/utf8"

	"peekq/internal/yamlfile"
)

// FuzzScalar holds that any name that --init writes is read back as itself: as a key and a value, in braces and out.
func FuzzScalar(f *testing.F) {
	for _, name := range []string{"id", "Order Lines", "null", "~", "<<", "a: b", "a, b", " a", "it's \"x\" \\", "#", "- a", "...", "a\nb", "“a”", "a\u00a0", "\ufffe", "😀", "007"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		if !utf8.ValidString(name) || len(name) > 63 {
			t.Skip() // PostgreSQL has no such name
		}
		text := fmt.Sprintf("block:\n  %s: %[1]s\nflow: {%[1]s: %[1]s}\n", scalar(name))
		file, err := yamlfile.Parse("s.yaml", []byte(text))
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		for _, place := range file.Root().Entries() {
			if got := place.Value.Entries(); len(got) != 1 || got[0].Name != name || got[0].Value.Text() != name {
				t.Errorf("%q does not come back from %s", name, text)
			}
		}
	})
}
