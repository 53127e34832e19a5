package value

import (
	"bytes"
	"math"
	"math/big"
	"strconv"
	"strings"
	"testing"

	"peekq/internal/dev/property"
	"peekq/internal/result"

	"pgregory.net/rapid"
)

func TestNumbersAgreeWithBigRat(t *testing.T) {
	// Few digits, so that equal numbers in different spellings come up often.
	number := rapid.StringMatching(`[+-]?([019]{1,3}(\.[019]{0,3})?|\.[01]{1,3}|[01]{20,24})([eE][+-]?[0-3])?`)
	for seed := range 5000 {
		textA, textB := number.Example(2*seed), number.Example(2*seed+1)
		a, okA := ParseNumber([]byte(textA))
		b, okB := ParseNumber([]byte(textB))
		ratA, _ := new(big.Rat).SetString(textA)
		ratB, _ := new(big.Rat).SetString(textB)
		want := ratA.Cmp(ratB)
		if !okA || !okB || a.Compare(b) != want || bytes.Compare(a.appendKey(nil), b.appendKey(nil)) != want {
			t.Fatalf("%s against %s: got %d, want %d; keys %s and %s", textA, textB, a.Compare(b), want, a.appendKey(nil), b.appendKey(nil))
		}
	}
}

func TestWhatIsNoNumber(t *testing.T) {
	for _, text := range []string{"", "-", ".", "NaN", "null", "1e", "e1", "1.2.3", "0x1F", "1,000", " 1", "1 ", "1e99999999999"} {
		if _, ok := ParseNumber([]byte(text)); ok {
			t.Errorf("%q was read as a number", text)
		}
	}
}

func TestWithinIsExact(t *testing.T) {
	// Few digits, so that the difference is often the tolerance itself.
	number := rapid.StringMatching(`-?(0|1|9007199254740992)\.[0-3](00000000000000000001)?(e-30[01])?`)
	for seed := range 3000 {
		var (
			n     [3]Number
			exact [3]big.Rat
			texts = [3]string{number.Example(3 * seed), number.Example(3*seed + 1), strings.TrimPrefix(number.Example(3*seed+2), "-")}
		)
		for i, text := range texts {
			n[i], _ = ParseNumber([]byte(text))
			exact[i].SetString(text)
		}
		difference := new(big.Rat).Sub(&exact[0], &exact[1])
		if want := difference.Abs(difference).Cmp(&exact[2]) <= 0; n[0].Within(n[1], n[2]) != want {
			t.Fatalf("%s and %s within %s: want %v", texts[0], texts[1], texts[2], want)
		}
	}
}

func TestFloatIsTheNearest(t *testing.T) {
	property.Check(t, 100, func(t *rapid.T) {
		text := rapid.StringMatching(`-?[0-9]{1,17}(\.[0-9]{0,17})?(e-?[0-9])?`).Draw(t, "text")
		want, _ := strconv.ParseFloat(text, 64)
		if got, ok := Float(result.AppendString(nil, text)); !ok || math.Float64bits(got) != math.Float64bits(want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
