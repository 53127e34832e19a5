package value

import (
	"bytes"
	"encoding/json"
	"math/big"
	"testing"
	"time"
	"unicode/utf8"

	"peekq/internal/result"

	"github.com/go-json-experiment/json/jsontext"
)

// FuzzNumber wants the order of any two numbers to be math/big's.
func FuzzNumber(f *testing.F) {
	f.Add("1.50", "15e-1")
	f.Add("-.007", "+9007199254740993E2")
	f.Fuzz(func(t *testing.T, first, second string) {
		a, okA := ParseNumber([]byte(first))
		b, okB := ParseNumber([]byte(second))
		// big.Rat spells out a power of ten, and has no infinity.
		small := func(d Number) bool { return d.sign != 0 && -1000 < d.exponent && d.exponent < 1000 }
		if !okA || !okB || !small(a) || !small(b) {
			return
		}
		exactA, okA := new(big.Rat).SetString(first)
		exactB, okB := new(big.Rat).SetString(second)
		if !okA || !okB {
			t.Fatalf("took %q and %q for numbers", first, second)
		}
		want := exactA.Cmp(exactB)
		if got := a.Compare(b); got != want || bytes.Compare(a.appendKey(nil), b.appendKey(nil)) != want {
			t.Errorf("%s against %s: want %d, got %d", first, second, want, got)
		}
	})
}

// FuzzCell takes any JSON for a cell of each type. What a format makes of it
// must be valid where it claims to be JSON, and must still be the same value.
func FuzzCell(f *testing.F) {
	for _, cell := range []string{
		`"-000043-03-15T00:00:00.000Z"`, `["2031-03-08T15:00:00.000Z",null]`, `{"days":-1,"milliseconds":0.5}`, `"9007199254740993"`,
		`[{"type":"Buffer","data":[0,200]},{"a":[]}]`, `{"x":1,"y":"NaN"}`, `"a\u0000\"Z"`, `{}`, `1`,
	} {
		f.Add([]byte(cell))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		compact := jsontext.Value(data).Clone()
		if !utf8.Valid(compact) || compact.Compact() != nil || string(compact) == "null" {
			return
		}
		cell := result.Cell(compact)
		for _, typ := range result.BuiltinTypes() {
			var scratch []byte
			if written := AppendJSON(nil, cell, typ); !json.Valid(written) {
				t.Fatalf("%v: %s is written as %s", typ, cell, written)
			}
			Literal(cell, typ, &scratch)
			text, isJSON := Spell(cell, typ, &scratch)
			if isJSON && !json.Valid(text) {
				t.Fatalf("%v: %s is spelled as %s", typ, cell, text)
			}
			_, isTime := Time(cell)
			if !isJSON && (cell[0] == '{' || isTime) && !Equal(cell, result.AppendString(nil, text), typ) {
				t.Fatalf("%v: %s differs from its spelling %s", typ, cell, text)
			}
		}
	})
}

// FuzzTime wants ParseTime to read all that package time takes for RFC 3339, and to read back what AppendTime writes.
func FuzzTime(f *testing.F) {
	f.Add("2031-03-08T15:00:00.123456+05:30")
	f.Add("12345-06-07 08:09:10 BC")
	f.Fuzz(func(t *testing.T, text string) {
		got, ok := ParseTime([]byte(text))
		if want, err := time.Parse(time.RFC3339Nano, text); err == nil && want.Format(time.RFC3339Nano) == text && (!ok || !got.Equal(want)) {
			t.Fatalf("%s: got %v, want %v", text, got, want)
		}
		if !ok || abs(int64(got.Year())) > 9_999_999 {
			return
		}
		if again, _ := ParseTime(AppendTime(nil, got)); !again.Equal(got.Truncate(time.Microsecond)) {
			t.Fatalf("%s: %v reads back as %v", text, got, again)
		}
	})
}
