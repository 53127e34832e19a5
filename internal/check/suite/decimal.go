package suite

import (
	"bytes"
	"cmp"
	"math"
	"strconv"
)

// decimal is an exact number that points into its text: 0.HEADTAIL × 10^exponent,
// without leading or trailing zeros. Unlike a big number it costs no allocation,
// and no more than linear time however long the text.
type decimal struct {
	sign       int
	head, tail []byte // the digits before and after the text's point
	exponent   int64
}

// parseDecimal reads a number as JSON, YAML or PostgreSQL spell it. NaN is none.
func parseDecimal(text []byte) (decimal, bool) {
	d := decimal{sign: 1}
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		if text[0] == '-' {
			d.sign = -1
		}
		text = text[1:]
	}
	if string(text) == "Infinity" {
		d.exponent = math.MaxInt64
		return d, true
	}
	d.head, text = cutDigits(text)
	if len(text) > 0 && text[0] == '.' {
		d.tail, text = cutDigits(text[1:])
	}
	if len(d.head)+len(d.tail) == 0 {
		return decimal{}, false
	}
	if len(text) > 0 {
		var err error
		if text[0] != 'e' && text[0] != 'E' {
			return decimal{}, false
		} else if d.exponent, err = strconv.ParseInt(string(text[1:]), 10, 32); err != nil {
			return decimal{}, false
		}
	}

	d.head = bytes.TrimLeft(d.head, "0")
	d.exponent += int64(len(d.head))
	if len(d.head) == 0 {
		significant := bytes.TrimLeft(d.tail, "0")
		d.exponent -= int64(len(d.tail) - len(significant))
		d.tail = significant
	}
	if d.tail = bytes.TrimRight(d.tail, "0"); len(d.tail) == 0 {
		d.head = bytes.TrimRight(d.head, "0")
	}
	if d.digits() == 0 {
		return decimal{}, true
	}
	return d, true
}

func cutDigits(text []byte) (digits, rest []byte) {
	end := 0
	for end < len(text) && '0' <= text[end] && text[end] <= '9' {
		end++
	}
	return text[:end], text[end:]
}

func (d *decimal) digits() int { return len(d.head) + len(d.tail) }

func (d *decimal) digit(i int) byte {
	if i < len(d.head) {
		return d.head[i]
	}
	return d.tail[i-len(d.head)]
}

func (d *decimal) compare(other *decimal) int {
	if d.sign != other.sign {
		return cmp.Compare(d.sign, other.sign)
	}
	order := cmp.Compare(d.exponent, other.exponent)
	for i := 0; order == 0 && i < min(d.digits(), other.digits()); i++ {
		order = cmp.Compare(d.digit(i), other.digit(i))
	}
	return d.sign * cmp.Or(order, cmp.Compare(d.digits(), other.digits()))
}

// appendKey appends bytes that are the same for equal numbers only.
func (d *decimal) appendKey(dst []byte) []byte {
	dst = append(append(append(dst, "-0+"[d.sign+1]), d.head...), d.tail...)
	return strconv.AppendInt(append(dst, 'e'), d.exponent, 10)
}
