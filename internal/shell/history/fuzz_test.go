package history

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// Whatever a crash or an editor left in the file, a new entry loses none of the old ones and comes back whole.
func FuzzFile(f *testing.F) {
	f.Add([]byte("\"select 1;\"\r\n\"select \\u00e9\\n"))
	file := File(filepath.Join(f.TempDir(), "history"))
	f.Fuzz(func(t *testing.T, lines []byte) {
		const entry = "select id -- key\nfrom t;"
		if err := os.WriteFile(string(file), append([]byte(header), lines...), 0o600); err != nil {
			t.Fatal(err)
		}
		before, err := file.Load()
		if err == nil {
			err = file.Add(entry)
		}
		if after, _ := file.Load(); err != nil || !slices.Equal(after, append(before, entry)) {
			t.Errorf("had %q, and then %q: %v", before, after, err)
		}
	})
}
