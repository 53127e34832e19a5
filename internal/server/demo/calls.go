package demo

import (
	"slices"
	"strings"

	"peekq/internal/result"
	"peekq/internal/sqltext"
)

// arguments returns a call's arguments as SQLite needs them, with the type of the result where that matters.
func (tr *translator) arguments(function, list token) token {
	all := list.inner.splitArguments()
	switch last := list.inner.last(); {
	case len(all) == 0:
	case function.Is("min", "max") && last.typ == result.TimestampTZ:
		// SQLite passes a column's collation through a function only if the SQL names it.
		list.inner, list.typ = append(slices.Clone(list.inner), last.text(byMeaning)), last.typ
	case function.Is("min", "max") && last.typ != result.Int8:
		list.typ = last.typ
	case function.Is("sum", "avg") && isTimeType(list.inner.typ()):
		tr.refuse(function, codeNoFunction, timeAdvice, "there is no %s of times", function.Name())
	case function.Is("coalesce", "nullif", "greatest", "least"):
		isNumber := slices.ContainsFunc(all, tokens.isNumber)
		list.inner = list.inner.mapArguments(func(argument tokens) tokens {
			if argument.typ() == result.TimestampTZ {
				return append(argument, list.text(byMeaning))
			} else if len(argument) == 1 && isNumber {
				argument[0], _ = tr.convert(argument[0], token{})
			}
			return argument
		})
		if list.typ = all[0].typ(); isNumber {
			list.typ = result.Numeric
		}
	case function.Is("lag", "lead", "first_value", "last_value", "nth_value") && !all[0].isNumber():
		list.typ = all[0].typ()
	case function.Is("concat", "concat_ws"):
		list.inner, list.typ = list.inner.mapArguments(func(argument tokens) tokens {
			if argument.typ() == result.Bool { // here PostgreSQL writes t and f
				return tokens{list.call("substr", asText(argument), list.text(", 1, 1"))}
			}
			return tokens{asText(argument)}
		}), result.Text
	case function.Is("json_quote", "json_group_array", "json_object", "json_array"):
		list.inner = list.inner.mapArguments(func(argument tokens) tokens {
			if id := argument.typ(); id == result.Bool || id == result.JSONB { // or they would be a number and a string
				return tokens{list.call("json", asText(argument))}
			}
			return argument
		})
	case function.Is("generate_series"):
		for _, argument := range all {
			text, isString := tr.stringOf(argument.last())
			if isString && !isDecimal(text) || isTimeType(argument.typ()) || argument.last().Kind == sqltext.Number && strings.Contains(argument.last().Text, ".") {
				tr.refuse(function, codeUnsupported, "for days: SELECT date('2026-03-01', value || ' days') FROM generate_series(0, 20)", "the demo's generate_series counts only in integers")
			}
		}
	case function.Is("date", "datetime"):
		list.typ = result.Timestamp
	case function.Is("strftime", "to_char", "substr", "substring", "left", "right", "split_part", "lpad", "rpad", "md5", "hex", "format", "printf"):
		list.typ = result.Text
	}
	return list
}

// isNumber reports whether an expression is known to give a number.
func (ts tokens) isNumber() bool {
	id := ts.typ()
	return id == result.Int4 || id == result.Int8 || id == result.Float8 || id == result.Numeric ||
		len(ts) == 1 && ts[0].Kind == sqltext.Number || ts.at(0).Is("count", "sum", "avg") && !ts.has("||")
}

// splitArguments returns copies of the expressions in a call's parentheses, up to any ORDER BY.
func (ts tokens) splitArguments() (arguments []tokens) {
	ts.mapArguments(func(argument tokens) tokens {
		arguments = append(arguments, argument)
		return argument
	})
	return arguments
}

// mapArguments replaces each expression in a call's parentheses, up to any ORDER BY. Change gets a copy.
func (ts tokens) mapArguments(change func(tokens) tokens) (out tokens) {
	for len(ts) > 0 && !ts[0].Is("order") {
		length := ts.index(",", "order")
		switch {
		case length == 0 || ts[0].Is("distinct"):
			out, ts = append(out, ts[0]), ts[1:]
			continue
		case length < 0:
			length = len(ts)
		}
		out, ts = append(out, change(slices.Clone(ts[:length]))...), ts[length:]
	}
	return append(out, ts...)
}
