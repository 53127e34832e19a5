package postgres

import (
	"bytes"
	"slices"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"peekq/internal/result"
	"peekq/internal/sqlstream"
)

// A query can change how PostgreSQL spells these types, so any text must give valid JSON.
func FuzzSpellings(f *testing.F) {
	for _, seed := range []string{
		"2026-03-01", "12345-06-07 08:09:10.123456+05:30:15 BC", "Sun Mar 01 12:00:00 2026 UTC", "infinity",
		"-1 years +2 mons 3 days -04:05:06.789", "@ 1 day ago", "P1DT2H", `["2026-03-01 12:00:00+09",)`, `\xdead`, `\\x\001`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		for _, encode := range []encoder{sqlstream.AppendString, appendRangeInUTC, orString(appendInstant), orString(appendInterval), orString(appendBytea)} {
			if cell := encode(nil, text); !jsontext.Value(cell).IsValid(jsontext.AllowDuplicateNames(true)) {
				t.Errorf("%q became %s", text, cell)
			}
		}
	})
}

// FuzzArrayParam checks that an array parameter reads back as the same strings.
func FuzzArrayParam(f *testing.F) {
	f.Add(`a"b\,{NULL}`)
	f.Fuzz(func(t *testing.T, element string) {
		array := slices.Concat([]byte("[["), result.AppendString(nil, element), []byte(",null],[]]"))
		params, err := encodeParams(slices.Concat([]byte("["), array, []byte("]")))
		if err != nil {
			t.Fatal(err)
		}
		if back := (&arrayEncoder{element: sqlstream.AppendString, delimiter: ','}).encode(nil, params[0]); !bytes.Equal(back, array) {
			t.Errorf("%s became %s, and then %s", array, params[0], back)
		}
	})
}
