package suite

import (
	"bytes"
	"math/big"
	"testing"
)

// FuzzDecimal wants the order of any two numbers to be math/big's.
func FuzzDecimal(f *testing.F) {
	f.Add("1.50", "15e-1")
	f.Add("-.007", "+9007199254740993E2")
	f.Fuzz(func(t *testing.T, first, second string) {
		a, okA := parseDecimal([]byte(first))
		b, okB := parseDecimal([]byte(second))
		// big.Rat spells out a power of ten, and has no infinity.
		small := func(d decimal) bool { return d.sign != 0 && -1000 < d.exponent && d.exponent < 1000 }
		if !okA || !okB || !small(a) || !small(b) {
			return
		}
		exactA, okA := new(big.Rat).SetString(first)
		exactB, okB := new(big.Rat).SetString(second)
		if !okA || !okB {
			t.Fatalf("took %q and %q for numbers", first, second)
		}
		want := exactA.Cmp(exactB)
		if got := a.compare(&b); got != want || bytes.Equal(a.appendKey(nil), b.appendKey(nil)) != (want == 0) {
			t.Errorf("%s against %s: want %d, got %d", first, second, want, got)
		}
	})
}
