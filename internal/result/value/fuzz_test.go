package value

import (
	"bytes"
	"math/big"
	"testing"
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
