package demo

import (
	"slices"
	"strconv"
	"strings"

	"peekq/internal/result"
	"peekq/internal/result/value"
)

// SQLite goes by each value, so it divides 1 by 2 as integers even where
// PostgreSQL has a numeric. The translation therefore follows the types of numbers.

// widerNumber returns the type that two numbers have in common. Zero is unknown, or not a number.
func widerNumber(a, b result.TypeID) result.TypeID {
	order := []result.TypeID{0, result.Int4, result.Int8, result.Numeric, result.Float8}
	return order[max(slices.Index(order, a), slices.Index(order, b), 0)]
}

// numberType returns the type of an operand that is known to give a number, or else zero.
func (ts tokens) numberType() result.TypeID {
	if len(ts.firstChain()) < len(ts) {
		return 0
	}
	return widerNumber(ts.last().typ, 0)
}

// number types a literal. It refuses one whose digits would be lost.
func (tr *translator) number(t token) token {
	t.typ = result.Int4
	if _, err := strconv.ParseInt(t.Text, 0, 64); err == nil || strings.Trim(t.Text, "0123456789") == "" && len(t.Text) < 19 {
		return t
	}
	t.typ = result.Numeric
	if _, fraction, _ := strings.Cut(t.Text, "."); !strings.ContainsAny(t.Text, "eE") {
		t.places = strconv.Itoa(len(fraction))
		if !fitsFloat(t.Text) {
			tr.refuse(t, codeUnsupported, "", tooManyDigits)
		}
	}
	return t
}

const tooManyDigits = "the demo's numbers have 15 significant digits, or are a bigint"

// fitsFloat reports whether a float keeps every digit of a number's text.
func fitsFloat(text string) bool {
	f, _ := strconv.ParseFloat(text, 64)
	written, ok := value.ParseNumber([]byte(text))
	kept, _ := value.ParseNumber(appendReal(nil, f))
	return !ok || written.Compare(kept) == 0
}

// arithmetic makes each sum and product one operand. That is a call where SQLite's own operator would
// go wrong: it gives NULL for a division by zero, drops fractions in %, and makes 0.1 + 0.2 differ from 0.3.
func arithmetic(level tokens) tokens {
	replace := func(left tokens, sign token, right tokens) tokens {
		id := widerNumber(left.numberType(), right.numberType())
		left, right = asNumber(left), asNumber(right)
		arguments := slices.Concat(left, tokens{sign.text(",")}, right, tokens{sign.text(", " + quote(sign.Text))})
		out := left[0].group(slices.Concat(left, tokens{sign}, right)...)
		if id == result.Numeric {
			out = sign.call("calculate_numeric", arguments...)
		} else if sign.Is("/", "%") {
			out = sign.call("divide", arguments...)
		}
		out.typ = id
		return tokens{out}
	}
	return level.replaceOperators(replace, "*", "/", "%").replaceOperators(replace, "+", "-")
}

// asNumber makes sure of an operand's value. SQLite would take any text for 0, and
// a float such as coalesce(avg(value), 1) may hold an integer.
func asNumber(operand tokens) tokens {
	switch first, last := operand[0], operand.last(); {
	case last.typ == result.Text || last.typ == result.JSONB:
		return tokens{first.call("as_number", operand...)}
	case last.typ == result.Float8 && last.Is("(", "case"):
		return tokens{first.call("as_float", operand...)}
	default:
		return operand
	}
}
