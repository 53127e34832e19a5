package demo

import (
	"math"
	"math/big"
	"strconv"

	"github.com/ncruces/go-sqlite3"
)

// isNumber reads the number in an argument that is text, and fails the call if there is none.
func (c call) isNumber(i int) bool {
	if t := c.args[i].NumericType(); t != sqlite3.INTEGER && t != sqlite3.FLOAT {
		c.fail("22P02", "invalid input syntax for type numeric: %.80q", c.args[i].Text())
		return false
	}
	return true
}

func numberInText(c call) {
	if c.isNumber(0) {
		c.ResultValue(c.args[0])
	}
}

// canCalculate fails the call of an operator unless it has two numbers, and no zero divisor.
func (c call) canCalculate(sign string) bool {
	if !c.isNumber(0) || !c.isNumber(1) {
		return false
	}
	if (sign == "/" || sign == "%") && c.args[1].Float() == 0 {
		c.fail("22012", "division by zero")
		return false
	}
	return true
}

// divide is / or %. Two integers give an integer.
func divide(c call, sign string) {
	if !c.canCalculate(sign) {
		return
	}
	a, b := c.args[0], c.args[1]
	switch whole := a.Type() == sqlite3.INTEGER && b.Type() == sqlite3.INTEGER; {
	case whole && sign == "/":
		c.ResultInt64(a.Int64() / b.Int64())
	case whole:
		c.ResultInt64(a.Int64() % b.Int64())
	case sign == "/":
		c.ResultFloat(a.Float() / b.Float())
	default:
		calculateNumeric(c, sign)
	}
}

// calculateNumeric works on the decimal digits of its operands, and not on their binary ones.
func calculateNumeric(c call, sign string) {
	if !c.canCalculate(sign) {
		return
	}
	a, b := decimal(c.args[0], -1), decimal(c.args[1], -1)
	switch {
	case a == nil || b == nil:
		c.fail(codeUnsupported, "the demo cannot calculate with an infinite numeric")
		return
	case sign == "+":
		a.Add(a, b)
	case sign == "-":
		a.Sub(a, b)
	case sign == "*":
		a.Mul(a, b)
	case sign == "/":
		a.Quo(a, b)
	default:
		times := new(big.Rat).Quo(a, b)
		a.Sub(a, b.Mul(b, times.SetInt(new(big.Int).Quo(times.Num(), times.Denom()))))
	}
	c.resultDecimal(a)
}

// decimal returns a number's value, or nil for an infinity. A float gives that many
// digits after its first, or with -1 the fewest that tell it from any other.
func decimal(v sqlite3.Value, digits int) *big.Rat {
	if v.NumericType() == sqlite3.INTEGER {
		return big.NewRat(v.Int64(), 1)
	}
	number, _ := new(big.Rat).SetString(strconv.FormatFloat(v.Float(), 'e', digits, 64))
	return number
}

// resultDecimal gives a float, unless that would change the digits of an integer.
func (c call) resultDecimal(number *big.Rat) {
	if f, exact := number.Float64(); exact || !number.IsInt() || !number.Num().IsInt64() {
		c.ResultFloat(f)
	} else {
		c.ResultInt64(number.Num().Int64())
	}
}

// partial returns a function that fails where it has no value. SQLite's own give NULL.
func partial(name string, f func(float64) float64) func(call) {
	return func(c call) {
		if !c.isNumber(0) {
			return
		}
		if y := f(c.args[0].Float()); math.IsNaN(y) || math.IsInf(y, -1) {
			c.fail("2201E", "cannot take the %s of %s", name, c.args[0].Text())
		} else {
			c.ResultFloat(y)
		}
	}
}

// round works on the 15 digits that PostgreSQL's numeric would get from a float, so 1.005
// rounds up. Negative places, which SQLite ignores, round to tens and hundreds.
func round(c call) {
	const mostPlaces = 400 // beyond any float
	if !c.isNumber(0) {
		return
	}
	number := decimal(c.args[0], 14)
	if number == nil {
		c.ResultValue(c.args[0])
		return
	}
	places := int(math.Max(-mostPlaces, math.Min(c.args[1].Float(), mostPlaces)))
	scale, _ := new(big.Rat).SetString("1e" + strconv.Itoa(places))
	number.SetString(number.Mul(number, scale).FloatString(0))
	c.resultDecimal(number.Quo(number, scale))
}
