package view

import (
	"cmp"
	"math/big"
	"strings"
	"testing"

	"peekq/internal/result"
)

func TestNumbersCompareExactly(t *testing.T) {
	numbers := strings.Fields("-1e+21 -100 -99.5 -99 -0.5 0 1e-7 0.05 0.5 9 9.25 10 9007199254740992 9007199254740993 1e+21")
	for _, a := range numbers {
		for _, b := range numbers {
			x, _ := new(big.Rat).SetString(a)
			y, _ := new(big.Rat).SetString(b)
			if got := cmp.Compare(compareCells(result.Cell(a), result.Cell(b)), 0); got != x.Cmp(y) {
				t.Errorf("%s against %s: got %d", a, b, got)
			}
		}
	}
}
