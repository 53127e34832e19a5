package demo

import (
	"cmp"
	"slices"

	"peekq/internal/result"
	"peekq/internal/sqltext"
)

const timeAdvice = "the demo has t + interval '1 day', t::date - 7, date_trunc('day', t), extract(epoch FROM t) and to_char(t, 'YYYY-MM')"

// timeArithmetic adds intervals to times, and days to dates. It refuses all
// other sums with a time, which SQLite would read as its year.
func (tr *translator) timeArithmetic(level tokens) (out tokens) {
	for i := 0; i < len(level); i++ {
		t, next, left := level[i], level.at(i+1), out.last()
		isDate := left.typ == result.Date || left.Is("current_date")
		adds := t.Is("+", "-") && left.endsOperand() && !level.at(i+2).Is("*", "/", "%", "||")
		switch {
		case adds && (next.typ == result.Interval || isDate && next.Kind == sqltext.Number):
			before, operand := out.cutOperand()
			span := next
			if next.Kind == sqltext.Number {
				span = next.text(quote(next.Text + " days"))
			}
			sum := asTime(t.call("add_interval", append(operand, t.text(","), span, t.text(","), t.text(t.Text+"1"))...))
			if next.Kind == sqltext.Number {
				sum = tr.cast(tokens{sum}, tokens{t.text("date")})
			} else if isDate || left.typ == result.Timestamp {
				sum.typ = result.Timestamp
			}
			out, i = append(before, sum), i+1
		case t.Is("+", "-") && (isDate || isTimeType(left.typ) || isTimeType(level[i+1:].firstChain().typ())):
			tr.refuse(t, codeUnsupported, timeAdvice, "the demo cannot use %s on a time like this", t.Text)
		case t.typ == result.Interval:
			tr.refuse(t, codeUnsupported, timeAdvice, "the demo can only add an interval to a time, or take it from one")
		default:
			out = append(out, t)
		}
	}
	return out
}

func isTimeType(id result.TypeID) bool {
	return id == result.Date || id == result.Timestamp || id == result.TimestampTZ
}

// replaceOperators replaces each use of some binary operators and its two operands, from left to right.
func (ts tokens) replaceOperators(replace func(left tokens, sign token, right tokens) tokens, signs ...string) (out tokens) {
	for i := 0; i < len(ts); i++ {
		var right tokens
		if ts[i].Is(signs...) && out.last().endsOperand() {
			right = ts[i+1:].firstChain()
		}
		if len(right) == 0 {
			out = append(out, ts[i])
			continue
		}
		before, left := out.cutChain()
		out, i = append(before, replace(left, ts[i], right)...), i+len(right)
	}
	return out
}

// concatenations makes both sides of || text.
func (tr *translator) concatenations(level tokens) tokens {
	return level.replaceOperators(func(left tokens, sign token, right tokens) tokens {
		if left.typ() == result.JSONB || right.typ() == result.JSONB {
			tr.refuse(sign, codeUnsupported, "to join it to text, write x::text", "the demo has no || for jsonb")
		}
		return tokens{asText(left), sign, asText(right)}
	}, "||")
}

// patternOperators turns ILIKE into a LIKE of two sides in lower case, and ~ into REGEXP, which takes Go's syntax.
func patternOperators(level tokens) (out tokens) {
	for i := 0; i < len(level); i++ {
		t, subject, not := level[i], out, ""
		if t.Is("!~", "!~*") {
			not = "NOT "
		} else if t.Is("ilike") && out.last().Is("not") {
			subject, not = out[:len(out)-1], "NOT "
		}
		if !t.Is("ilike", "~", "!~", "~*", "!~*") || !subject.last().endsOperand() {
			out = append(out, t)
			continue
		}
		before, left := subject.cutChain("||")
		right := level[i+1:].firstChain("||")
		switch i += len(right); {
		case t.Is("ilike"):
			out = append(before, t.call("lower", left...), t.text(not+"LIKE"), t.call("lower", right...))
		case t.Is("~*", "!~*"):
			out = append(subject, t.text(not+"REGEXP"), t.text("'(?i)' ||"), t.call("as_regexp", right...))
		default:
			out = append(subject, t.text(not+"REGEXP"), t.call("as_regexp", right...))
		}
	}
	return out
}

// asText returns an expression, which must not be empty, as PostgreSQL's text for its value.
func asText(expression tokens) token {
	var text token
	switch first := expression[0]; cmp.Or(expression.typ(), expression.numberType()) {
	case result.JSONB:
		text = first.group(first.call("as_jsonb_text", expression...), first.text(byBytes))
	case result.Timestamp:
		text = first.call("replace", first.call("as_time_text", expression...), first.text(", '+00', ''"))
	case result.Numeric:
		text = first.call("as_text", append(slices.Clone(expression), first.text(", "+cmp.Or(expression.last().places, "-1")))...)
	case result.Text:
		text = first.group(expression...)
	case result.Bool:
		text = first.call("as_truth_text", expression...)
	case result.TimestampTZ:
		text = first.call("as_time_text", expression...)
	default:
		text = first.call("as_text", expression...)
	}
	text.typ = result.Text
	return text
}

// placeNulls makes each item of an ORDER BY sort NULL as the greatest value. In SQLite it is the least.
func placeNulls(level tokens) (out tokens) {
	ordering := false
	for i, t := range level {
		out = append(out, t)
		next := level.at(i + 1)
		ends := i == len(level)-1 || next.Is(";", "limit", "offset", "fetch", "rows", "range", "groups")
		switch {
		case t.Is("by") && level.at(i-1).Is("order"):
			ordering = true
		case ordering && (ends || next.Is(",")) && (t.endsOperand() || t.Is("asc", "desc", "isnull", "notnull")):
			if t.Is("desc") {
				out = append(out, t.text("NULLS FIRST"))
			} else if !level.at(i - 1).Is("nulls") {
				out = append(out, t.text(nullsLast))
			}
			ordering = !ends
		}
	}
	return out
}

const nullsLast = "NULLS LAST"
