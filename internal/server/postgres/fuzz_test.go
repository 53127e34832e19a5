package postgres

import (
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

// A query can change how PostgreSQL spells these types, so any text must give valid JSON.
func FuzzSpellings(f *testing.F) {
	for _, seed := range []string{
		"2026-03-01", "12345-06-07 08:09:10.123456+05:30:15 BC", "Sun Mar 01 12:00:00 2026 UTC", "infinity",
		"-1 years +2 mons 3 days -04:05:06.789", "@ 1 day ago", "P1DT2H", `\xdead`, `\\x\001`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		for _, encode := range []encoder{appendText, orString(appendInstant), orString(appendInterval), orString(appendBytea)} {
			if cell := encode(nil, text); !jsontext.Value(cell).IsValid(jsontext.AllowDuplicateNames(true)) {
				t.Errorf("%q became %s", text, cell)
			}
		}
	})
}
