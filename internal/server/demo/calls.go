package demo

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"peekq/internal/result"
	"peekq/internal/sqltext"
)

// arguments returns a call's arguments as SQLite needs them, with the type of the result where that matters.
func (tr *translator) arguments(function, list token) token {
	all := list.inner.splitArguments()
	number := commonNumber(all)
	switch last := list.inner.last(); {
	case function.Is("count", "row_number", "rank", "dense_rank"):
		list.typ = result.Int8
	case len(all) == 0:
	case function.Is("min", "max") && (last.typ == result.TimestampTZ || last.typ == result.Timestamp):
		// SQLite passes a column's collation through a function only if the SQL names it.
		list.inner, list.typ = append(slices.Clone(list.inner), last.text(byMeaning)), last.typ
	case function.Is("min", "max", "abs", "mod", "lag", "lead", "first_value", "last_value", "nth_value"):
		list.typ = cmp.Or(all[0].typ(), all[0].numberType())
	case function.Is("sum", "avg") && isTimeType(all[0].typ()):
		tr.refuse(function, codeNoFunction, timeAdvice, "there is no %s of times", function.Name())
	case function.Is("sum", "avg") && (all[0].typ() == result.Text || all[0].typ() == result.JSONB):
		list.inner = list.inner.mapArguments(asNumber)
	case function.Is("sum") && (number == 0 || number == result.Int4):
		list.typ = result.Int8
	case function.Is("sum", "avg"):
		list.typ = widerNumber(number, result.Numeric)
	case function.Is("round") && len(all) == 2:
		if list.typ = result.Numeric; len(all[1]) == 1 && last.Kind == sqltext.Number {
			list.places = last.Text
		}
	case function.Is("round", "round_to_even", "floor", "ceil", "ceiling", "trunc", "sign", "sqrt", "power", "ln", "log", "exp"):
		if list.typ = result.Float8; number == result.Numeric {
			list.typ = number
		}
	case function.Is("coalesce", "nullif", "greatest", "least"):
		isNumber := number != 0
		list.inner = list.inner.mapArguments(func(argument tokens) tokens {
			if argument.typ() == result.TimestampTZ {
				return append(argument, list.text(byMeaning))
			} else if len(argument) == 1 && isNumber {
				argument[0], _ = tr.convert(argument[0], token{})
			}
			return argument
		})
		if list.typ = all[0].typ(); isNumber {
			list.typ = number
		}
	case function.Is("concat", "concat_ws", "format"):
		if pattern, _ := tr.stringOf(all[0].last()); function.Is("format") && regexp.MustCompile(`%(\d+\$|[IL])`).MatchString(pattern) {
			tr.refuse(function, codeUnsupported, "", "the demo's format has %%s, but not %%I, %%L or %%1$s")
		}
		list.inner, list.typ = list.inner.mapArguments(func(argument tokens) tokens {
			if argument.typ() == result.Bool { // here PostgreSQL writes t and f
				return tokens{list.call("substr", asText(argument), list.text(", 1, 1"))}
			}
			return tokens{asText(argument)}
		}), result.Text
	case function.Is("json_quote", "json_group_array", "json_object", "json_array"):
		list.typ = result.JSONB
		list.inner = list.inner.mapArguments(func(argument tokens) tokens {
			switch argument.typ() {
			case result.Bool, result.JSONB: // or they would be a number and a string
				return tokens{list.call("json", asText(argument))}
			case result.TimestampTZ:
				return tokens{list.call("replace", list.call("replace", asText(argument), list.text(", ' ', 'T'")), list.text(", '+00', '+00:00'"))}
			default:
				return argument
			}
		})
	case function.Is("generate_series"):
		for _, argument := range all {
			text, isString := tr.stringOf(argument.last())
			if isString && !isDecimal(text) || isTimeType(argument.typ()) || argument.last().Kind == sqltext.Number && strings.Contains(argument.last().Text, ".") {
				tr.refuse(function, codeUnsupported, "for days: SELECT date('2026-03-01', value || ' days') FROM generate_series(0, 20)", "the demo's generate_series counts only in integers")
			}
		}
	case function.Is("date"):
		list.typ = result.Date
	case function.Is("datetime"):
		list.typ = result.Timestamp
	case function.Is("strftime", "to_char", "substr", "substring", "left", "right", "split_part", "lpad", "rpad", "md5", "hex", "printf"):
		list.typ = result.Text
	}
	return list
}

// commonNumber returns the type that expressions have in common, if one of them is known to be a number.
func commonNumber(expressions []tokens) (id result.TypeID) {
	for _, expression := range expressions {
		id = widerNumber(id, expression.numberType())
	}
	return id
}

// caseType returns the type of a CASE, given what is between that word and END.
func caseType(inner tokens) result.TypeID {
	var results []tokens
	for i, t := range inner {
		if t.Is("then", "else") {
			results = append(results, inner[i+1:].firstChain())
		}
	}
	if last := inner.last(); last.typ == result.Bool && inner.at(len(inner)-2).Is("then", "else") {
		return result.Bool
	}
	return commonNumber(results)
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
