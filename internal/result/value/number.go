package value

import (
	"bytes"
	"cmp"
	"math"
	"math/big"
	"strconv"

	"peekq/internal/result"
)

// Number is an exact decimal or an infinity. It points into its text, so unlike
// a big number it costs no allocation, and only linear time however long it is.
// Its value is 0.HEADTAIL × 10^exponent, and its zero value is 0.
type Number struct {
	sign       int64
	head, tail []byte // the digits before and after the text's point, without leading or trailing zeros
	exponent   int64
}

// ParseNumber reads a number as JSON, YAML or PostgreSQL spell it. NaN is not one.
func ParseNumber(text []byte) (n Number, ok bool) {
	if n.sign, text = cutSign(text); string(text) == "Infinity" {
		n.exponent = math.MaxInt64
		return n, true
	}
	n.head, text = cutDigits(text)
	if fraction, ok := cutByte(text, '.'); ok {
		n.tail, text = cutDigits(fraction)
	}
	if n.digits() == 0 || len(text) > 0 && text[0]|0x20 != 'e' {
		return Number{}, false
	}
	if len(text) > 0 {
		var err error
		if n.exponent, err = strconv.ParseInt(string(text[1:]), 10, 32); err != nil {
			return Number{}, false
		}
	}

	n.head = bytes.TrimLeft(n.head, "0")
	n.exponent += int64(len(n.head))
	if len(n.head) == 0 {
		significant := bytes.TrimLeft(n.tail, "0")
		n.exponent -= int64(len(n.tail) - len(significant))
		n.tail = significant
	}
	if n.tail = bytes.TrimRight(n.tail, "0"); len(n.tail) == 0 {
		n.head = bytes.TrimRight(n.head, "0")
	}
	if n.digits() == 0 {
		return Number{}, true
	}
	return n, true
}

// Float returns the float64 nearest to a number, quoted or not. It reports
// false for NULL, NaN and whatever else is no number. The result may be infinite.
func Float(cell result.Cell) (float64, bool) {
	text := cell.Text(new([]byte))
	if f, ok := shortFloat(text); ok {
		return f, true
	}
	if !cell.IsNumber() {
		if _, ok := ParseNumber(text); !ok {
			return 0, false
		}
	}
	f, _ := strconv.ParseFloat(string(text), 64) // out of range, it is the infinity
	return f, true
}

// shortFloat reads a plain decimal of at most 15 digits, which most are. Its digits
// and its power of ten are both exact in a float, so their quotient is the nearest.
func shortFloat(text []byte) (float64, bool) {
	const mostDigits = 15
	sign, text := cutSign(text)
	digits, rest := cutInt(text, 1, mostDigits)
	if digits < 0 {
		return 0, false
	}
	scale := 1.0
	if fraction, ok := cutByte(rest, '.'); ok && len(text) <= mostDigits+1 {
		for rest = fraction; len(rest) > 0 && rest[0]-'0' <= 9; rest = rest[1:] {
			digits, scale = digits*10+int64(rest[0]-'0'), scale*10
		}
	}
	return float64(sign) * float64(digits) / scale, len(rest) == 0
}

// IsInf reports whether n is an infinity.
func (n Number) IsInf() bool { return n.exponent == math.MaxInt64 }

func (n *Number) digits() int { return len(n.head) + len(n.tail) }

func (n *Number) digit(i int) byte {
	if i < len(n.head) {
		return n.head[i]
	}
	return n.tail[i-len(n.head)]
}

// Compare returns -1, 0 or 1 as n is below, equal to or above other.
func (n Number) Compare(other Number) int {
	if n.sign != other.sign {
		return cmp.Compare(n.sign, other.sign)
	}
	order := cmp.Compare(n.exponent, other.exponent)
	for i := 0; order == 0 && i < min(n.digits(), other.digits()); i++ {
		order = cmp.Compare(n.digit(i), other.digit(i))
	}
	return int(n.sign) * cmp.Or(order, cmp.Compare(n.digits(), other.digits()))
}

// Within reports whether n and other differ by tolerance at most, exactly.
// A number beyond PostgreSQL's range, such as an infinity, is near only to itself.
func (n Number) Within(other, tolerance Number) bool {
	if n.Compare(other) == 0 {
		return true
	}
	// Floats settle all but the cases within their rounding error of the tolerance.
	x, y, limit := n.rough(), other.rough(), tolerance.rough()
	if excess := math.Abs(x-y) - limit; math.Abs(excess) > 1e-13*(math.Abs(x)+math.Abs(y)+math.Abs(limit)) {
		return excess < 0
	}
	a, b, most := n.rat(), other.rat(), tolerance.rat()
	return a != nil && b != nil && most != nil && a.Abs(a.Sub(a, b)).Cmp(most) <= 0
}

// rough returns n to 15 digits, or NaN if it is too large or small for that.
func (n Number) rough() float64 {
	if abs(n.exponent) > 250 {
		return math.NaN()
	}
	digits, mantissa := min(n.digits(), 18), int64(0)
	for i := range digits {
		mantissa = mantissa*10 + int64(n.digit(i)-'0')
	}
	return float64(n.sign*mantissa) * math.Pow10(int(n.exponent)-digits)
}

func (n Number) rat() *big.Rat {
	const mostDigits = 131072 + 16383 // of a numeric, before and after its point
	if max(n.exponent, -n.exponent, int64(n.digits())) > mostDigits {
		return nil
	}
	r, _ := new(big.Rat).SetString("0." + string(n.head) + string(n.tail) + "e" + strconv.FormatInt(n.exponent, 10))
	if n.sign < 0 {
		r.Neg(r)
	}
	return r
}
