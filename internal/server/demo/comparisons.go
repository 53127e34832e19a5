package demo

import (
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"peekq/internal/result"
	"peekq/internal/sqltext"
)

func comparisonSigns() []string { return []string{"=", "==", "<>", "!=", "<", "<=", ">", ">="} }

// comparisons gives a string the type of what it is compared with, as PostgreSQL
// does. In SQLite no text equals a number and all text is greater, so
// count(*) = '504' would never be true.
func (tr *translator) comparisons(level tokens) (out tokens) {
	for i := 0; i < len(level); i++ {
		t, next := level[i], level.at(i+1)
		switch {
		case t.Is("=") && next.Is("any") && len(level.at(i+2).inner) == 1 && level[i+2].inner[0].Kind == sqltext.Param:
			out = append(out, t.text("IN"), t.group(t.text("SELECT value FROM json_each"), level[i+2]))
			i += 2
		case t.Is("(") && out.last().Is("in") && !t.inner.has("select"):
			other := out.at(len(out) - 2)
			if other.Is("not") {
				other = out.at(len(out) - 3)
			}
			// A list has no affinity, so it gets both forms of each value.
			list := t.inner
			for j, item := range list {
				alone := (j == 0 || list[j-1].Is(",")) && (j == len(list)-1 || list[j+1].Is(","))
				if converted, ok := tr.convert(item, other); ok && alone {
					t.inner = append(t.inner, item.text(","), converted)
				}
			}
			out = append(out, t)
		case t.Is(comparisonSigns()...) && isTimeType(out.last().typ) && level[i+1:].firstChain().numberType() != 0:
			tr.refuse(next, codeNoFunction, "write the time in quotes, as in '2026-03-01'", "a time cannot be compared with a number")
		case t.Is(comparisonSigns()...) && out.last().typ == result.Text && level[i+1:].firstChain().numberType() != 0:
			before, text := out.cutChain("||")
			out = append(before, t.call("as_number", text...), t)
		case t.Is("nullif") && len(next.inner) > 2 && next.inner.at(len(next.inner)-2).Is(","):
			// It compares without affinity, so it is applied to both forms of the value.
			if converted, ok := tr.convert(next.inner.last(), next); ok {
				out, i = append(out, t.call("nullif", t, next, t.text(","), converted)), i+1
			} else {
				out = append(out, t)
			}
		default:
			if other, ok := comparedWith(level, i); ok {
				t, _ = tr.convert(t, other)
			}
			out = append(out, t)
		}
	}
	return out
}

// comparedWith returns the last token of what the value at i is compared with.
func comparedWith(level tokens, i int) (token, bool) {
	before, after := level.at(i-1), level.at(i+1)
	isSign := func(t token) bool { return t.Is(comparisonSigns()...) }
	switch {
	case level[i].Kind != sqltext.String && level[i].Kind != sqltext.Param && (len(level[i].inner) != 1 || before.isFunction()):
		return token{}, false
	case before.Kind == sqltext.Operator && !isSign(before), after.Kind == sqltext.Operator && !isSign(after):
		return token{}, false // it is part of a larger operand
	case isSign(before), before.Is("between"):
		return level.at(i - 2), true
	case before.Is("and") && level.at(i-3).Is("between"):
		return level.at(i - 4), true
	case before.Is("from") && level.at(i-2).Is("distinct"), before.Is("when") && after.Is("then"):
		return token{}, true
	case isSign(after):
		end := i + 2
		for level.at(end + 1).Is(".") {
			end += 2
		}
		if level.at(end + 1).Is("(") {
			end++
		}
		return level.at(end), true
	default:
		return token{}, false
	}
}

// convert returns a string or a string parameter as the truth value or number that it
// spells, unless other is text. The cast's affinity also converts other, should that be text after all.
func (tr *translator) convert(t, other token) (token, bool) {
	text, isString := tr.stringOf(t)
	switch {
	case !isString || other.typ == result.Text:
		return t, false
	case isTimeType(other.typ):
		if !isTime([]byte(text)) { // it would be compared as text
			tr.refuse(t, "22007", "the demo reads times such as '2026-03-01' and '2026-03-01 12:00+01'", "invalid input syntax for type timestamp: %.80q", text)
		}
		if other.typ == result.Date {
			return t.call("as_date", t), true
		}
		return t, false
	case other.typ == result.JSONB:
		return t.call("json", t), true
	case other.typ == result.Bool:
		return t.call("as_boolean", t), true
	case isDecimal(text):
		return t.call("CAST", t, t.text("AS NUMERIC")), true
	case widerNumber(other.typ, 0) != 0 && !strings.EqualFold(text, "NaN"): // as text, that is above every number, as it should be
		return t.call("as_float", t), true // which refuses what is no number
	default:
		return t, false
	}
}

func (tr *translator) stringOf(t token) (string, bool) {
	if t.Is("(") && len(t.inner) == 1 {
		return tr.stringOf(t.inner[0])
	}
	if t.Kind == sqltext.String && t.Text[0] == '\'' && !t.Unclosed {
		return stringValue(t.Text), true
	}
	if t.Kind == sqltext.Param {
		if n, _ := strconv.Atoi(t.Text[1:]); 1 <= n && n <= len(tr.params) && tr.params[n-1].IsString() {
			return tr.params[n-1].String(), true
		}
	}
	return "", false
}

// isDecimal reports whether text is a number as JSON writes them, which 007 is not.
func isDecimal(text string) bool {
	return jsontext.Value(text).Kind() == '0' && jsontext.Value(text).IsValid()
}
