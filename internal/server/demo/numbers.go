package demo

import (
	"math"
	"math/big"
	"strconv"

	"github.com/ncruces/go-sqlite3"
)

// dividing returns the function behind / or %. Two integers give an integer.
func dividing(integers func(a, b int64) int64, floats func(a, b float64) float64) func(call) {
	return func(c call) {
		whole := true
		for _, v := range c.args {
			switch v.NumericType() { // which reads the number in a string
			case sqlite3.INTEGER:
			case sqlite3.FLOAT:
				whole = false
			default:
				c.fail("22P02", "invalid input syntax for type numeric: %.80q", v.Text())
				return
			}
		}
		switch a, b := c.args[0], c.args[1]; {
		case b.Float() == 0:
			c.fail("22012", "division by zero")
		case whole:
			c.ResultInt64(integers(a.Int64(), b.Int64()))
		default:
			c.ResultFloat(floats(a.Float(), b.Float()))
		}
	}
}

func quotient[T int64 | float64](a, b T) T { return a / b }

func remainder(a, b int64) int64 { return a % b }

// round works on the decimal digits that PostgreSQL's numeric would hold, so 1.005
// rounds up. Negative places, which SQLite ignores, round to tens and hundreds.
func round(c call) {
	const mostPlaces = 400 // beyond any float
	number, ok := new(big.Rat).SetString(strconv.FormatFloat(c.args[0].Float(), 'e', 14, 64))
	if !ok { // an infinity
		c.ResultValue(c.args[0])
		return
	}
	places := int(math.Max(-mostPlaces, math.Min(c.args[1].Float(), mostPlaces)))
	scale, _ := new(big.Rat).SetString("1e" + strconv.Itoa(places))
	rounded, _ := strconv.ParseFloat(number.Mul(number, scale).FloatString(0)+"e"+strconv.Itoa(-places), 64)
	if rounded == 0 {
		rounded = 0 // and not -0
	}
	c.ResultFloat(rounded)
}
