package format

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"peekq/internal/result"
	"peekq/internal/result/value"
)

// formulaGuard finds the fields that a spreadsheet would run as formulas, and counts them.
type formulaGuard struct {
	off     bool
	guarded int
}

func (g *formulaGuard) Guarded() int { return g.guarded }

// guards reports whether the text of a value of type t needs a guard.
func (g *formulaGuard) guards(text []byte, t result.TypeID) bool {
	// Most text begins with a digit or a letter.
	if len(text) < 2 || isAlphanumeric(text[0]) || g.off || !isFormula(text) || isQuantity(text, t) {
		return false
	}
	g.guarded++
	return true
}

// isFormula reports whether a spreadsheet would run text. Some trim white space
// first, and some accept the full-width signs.
func isFormula(text []byte) bool {
	text = bytes.TrimLeftFunc(text, unicode.IsSpace)
	switch sign, size := utf8.DecodeRune(text); sign {
	case '=', '+', '-', '@', '＝', '＋', '－', '＠':
		return len(text) > size && !isFiniteNumber(text)
	default:
		return false
	}
}

// isQuantity reports whether text is a number, time or interval of type t, and so
// nothing that a person wrote. The type alone does not prove that: a server can send any text.
func isQuantity(text []byte, t result.TypeID) (ok bool) {
	if t == result.Mixed {
		return isQuantity(text, result.Numeric) || isQuantity(text, result.Interval)
	}
	switch value.ClassOf(t) {
	case value.Numeric:
		_, ok = value.ParseNumber(text)
	case value.Money:
		ok = text[0] == '-' && !bytes.ContainsFunc(text[1:], func(r rune) bool {
			return r != '.' && r != ',' && r != '’' && !unicode.In(r, unicode.Digit, unicode.Letter, unicode.Sc, unicode.Zs)
		})
	case value.Instant:
		ok = string(text) == "-infinity"
	case value.Duration:
		_, ok = value.ParseInterval(text)
		ok = ok || string(text) == "-infinity"
	}
	return ok
}
