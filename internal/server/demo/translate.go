package demo

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"peekq/internal/result"
	"peekq/internal/server"
	"peekq/internal/sqltext"
)

// translator rewrites the idioms that a PostgreSQL user types first into SQLite's
// dialect, and refuses those that SQLite would run with a wrong answer. It knows no
// grammar: each step looks at neighbouring tokens, on one level of parentheses.
type translator struct {
	sql    string
	params result.Row
	named  map[string]result.TypeID // the known types of the subqueries' columns
	err    error                    // the first refusal
}

func (tr *translator) refuse(at token, code, hint, format string, args ...any) {
	if tr.err == nil {
		failure := server.FailureAt(tr.sql, at.Offset, code, format, args...)
		server.AddHint(failure, hint)
		tr.err = failure
	}
}

func (tr *translator) translate(level tokens, outermost bool) tokens {
	// Subqueries go first, since the rest may use their columns.
	for _, subqueries := range []bool{true, false} {
		for i, t := range level {
			if t.inner.has("select") == subqueries {
				level[i].inner = tr.translate(t.inner, false)
			}
		}
	}
	tr.checkGrouping(level)
	level = tr.operands(tr.spellings(tr.nameColumns(level, outermost)))
	level = arithmetic(tr.timeArithmetic(jsonOperators(emptyAggregates(level))))
	level = placeNulls(tr.comparisons(patternOperators(tr.concatenations(level))))
	for _, item := range selectItems(level) {
		if expression, hasAlias := cutAlias(level[item.start:item.end]); hasAlias {
			tr.named[level[item.end-1].Name()] = cmp.Or(expression.typ(), expression.numberType())
		}
	}
	return level
}

// spellings replaces single tokens.
func (tr *translator) spellings(level tokens) tokens {
	for i, t := range level {
		switch {
		case t.Unclosed:
			tr.refuse(t, server.CodeSyntax, "", "these quotes or this comment are never closed")
		case t.Kind == sqltext.String && strings.ContainsRune("eE$", rune(t.Text[0])):
			level[i] = t.text(quote(stringValue(t.Text)))
			if strings.Contains(level[i].Text, "\x00") || !utf8.ValidString(level[i].Text) {
				tr.refuse(t, server.CodeBadCharacter, "", "the string's escapes do not make valid text")
			}
		case t.Kind == sqltext.String && strings.ContainsRune("bBxX", rune(t.Text[0])): // SQLite would take x'ff' for bytes
			tr.refuse(t, codeUnsupported, "for bytes, write unhex('ff')", "the demo has no bit strings")
		case t.Name() == "public" && level.at(i+1).Is(".") && !level.at(i-1).Is("."):
			level[i] = t.text("main")
		case t.Kind == sqltext.Word && level.at(i+1).Is("(") && sqliteName(t.Name()) != "":
			level[i] = t.text(sqliteName(t.Name()))
		case t.Kind == sqltext.Word && level.at(i+1).Is("(") && strings.HasPrefix(t.Name(), "jsonb"): // SQLite's are for another format
			tr.refuse(t, codeNoFunction, "", "no such function: %s", t.Name())
		case t.Name() == "json_each" && level.at(i+1).Is("("): // SQLite's has other columns, and its values are not JSON
			tr.refuse(t, codeNoFunction, "read a member with -> or ->>", "no such function: json_each")
		case t.Is("intersect") && level[:i].has("union", "except"):
			tr.refuse(t, codeUnsupported, "put the INTERSECT in a subquery", "the demo cannot give INTERSECT its precedence over UNION and EXCEPT")
		case t.Kind == sqltext.Number:
			level[i] = tr.number(t)
		case t.Is("table") && i == 0:
			level[i] = t.text("SELECT * FROM")
		case t.Name() != "" && tr.named[t.Name()] != 0 && !level.at(i+1).Is("("):
			level[i].typ = tr.named[t.Name()]
		case t.Is("true", "false"):
			level[i].typ = result.Bool
		case t.Is("current_timestamp"):
			level[i] = asTime(t.call("now"))
		}
	}
	return level
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// stringValue returns the text of a closed string in dollar quotes, in E'…' or in plain quotes.
func stringValue(literal string) string {
	switch literal[0] {
	case '$':
		tag := strings.IndexByte(literal[1:], '$') + 2
		return literal[tag : len(literal)-tag]
	case '\'':
		return strings.ReplaceAll(literal[1:len(literal)-1], "''", "'")
	}
	var text []byte
	for rest := literal[2 : len(literal)-1]; rest != ""; {
		r, multibyte, tail, err := strconv.UnquoteChar(rest, '\'')
		switch {
		case err != nil && len(rest) > 1: // a doubled quote, or a backslash before any other character
			text, rest = append(text, rest[1]), rest[2:]
		case err != nil:
			rest = ""
		case multibyte:
			text, rest = utf8.AppendRune(text, r), tail
		default:
			text, rest = append(text, byte(r)), tail
		}
	}
	return string(text)
}

// operands rewrites casts and calls, and notes their types where it can.
func (tr *translator) operands(level tokens) (out tokens) {
	for i := 0; i < len(level); i++ {
		t, next := level[i], level.at(i+1)
		switch target := level.castType(i); {
		case t.Is("::") && out.last().endsOperand() && next.Kind == sqltext.Word:
			before, operand := out.cutOperand()
			length := typeLength(level[i+1:])
			out, i = append(before, tr.cast(operand, level[i+1:i+1+length])), i+length
		case t.Is("date", "timestamp", "timestamptz", "interval") && next.Kind == sqltext.String && !out.last().endsOperand():
			out, i = append(out, tr.cast(tokens{next}, tokens{t})), i+1
		case target.Kind == sqltext.Word && !target.Is("blob") && next.inner.index("as") > 0 && next.closer.Text != "":
			as := next.inner.index("as")
			out, i = append(out, tr.cast(slices.Clone(next.inner[:as]), next.inner[as+1:])), i+1
		case t.Is("extract") && next.inner.at(1).Is("from"):
			field := next.inner[0]
			if field.Kind == sqltext.Word {
				field = field.text(quote(field.Name()))
			}
			out, i = append(out, t.call("date_part", append(tokens{field, t.text(",")}, next.inner[2:]...)...)), i+1
		case t.Is("percentile_cont", "percentile_disc") && level.at(i+2).Is("within") && level.at(i+4).inner.at(1).Is("by"):
			sorted := slices.DeleteFunc(level[i+4].inner[2:], func(t token) bool { return t.Is("asc", nullsLast) })
			if sorted.typ() == result.Text || isTimeType(sorted.typ()) {
				tr.refuse(t, codeUnsupported, "", "the demo has percentiles only of numbers")
			}
			next.inner = slices.Concat(sorted, tokens{t.text(",")}, next.inner)
			out, i = append(out, t, next), i+4
		case t.Is("now", "date_trunc", "to_timestamp") && next.Is("(") && next.closer.Text != "":
			call := asTime(t.group(t, next))
			if next.inner.last().typ == result.Timestamp {
				call.typ = result.Timestamp
			}
			out, i = append(out, call), i+1
		case t.Is("substring") && next.inner.has("from"):
			for j, word := range next.inner {
				if word.Is("from", "for") {
					next.inner[j] = word.text(",")
				}
			}
			out = append(out, t)
		case t.Is("round") && len(next.inner.splitArguments()) == 1 && next.inner.numberType() == result.Float8:
			out = append(out, t.text("round_to_even"))
		case t.Kind == sqltext.String:
			t.typ = result.Text
			out = append(out, t)
		case out.last().Is("over") || t.Is("(") && out.last().Is("filter"):
			t.typ = out.at(len(out) - 2).typ
			out = append(out, t)
		case t.Is("case"):
			t.typ = caseType(t.inner)
			out = append(out, t)
		case t.Is("(") && out.last().isFunction():
			out = append(out, tr.arguments(out.last(), t))
		case t.Is("("):
			expression := t.inner
			if items := selectItems(t.inner); len(items) == 1 {
				expression, _ = cutAlias(t.inner[items[0].start:items[0].end])
			}
			if t.typ = expression.typ(); t.typ != 0 {
				t.places = expression.last().places
			} else {
				t.typ = expression.numberType()
			}
			out = append(out, t)
		default:
			out = append(out, t)
		}
	}
	return out
}

// byMeaning makes a time compare with every spelling of one; see compareInstants.
const byMeaning = "COLLATE instant"

func asTime(group token) token {
	group.inner, group.typ = append(group.inner, group.text(byMeaning)), result.TimestampTZ
	return group
}

// typeLength counts the tokens of the type's name that level begins with.
func typeLength(level tokens) int {
	length := 1
	if level.at(1).Is("precision", "varying") {
		length++
	}
	if level.at(length).Is("(") {
		length++
	}
	if level.at(length).Is("with", "without") && level.at(length+1).Is("time") && level.at(length+2).Is("zone") {
		length += 3
	}
	return length
}

// cast returns operand as a value of the type that is named. The functions, which
// are in casts.go, refuse bad input and round as PostgreSQL does, unlike SQLite's CAST.
func (tr *translator) cast(operand, typeName tokens) token {
	name, modifiers := typeName[0], typeName.last().inner
	cast := func(operand ...token) token { return name.call("CAST", append(operand, name.text("AS"), name)...) }
	var out token
	switch {
	case name.Is("smallint", "int2", "int", "integer", "int4", "bigint", "int8"):
		if operand.numberType() == result.Float8 {
			operand = tokens{name.call("round_to_even", operand...)}
		}
		out = cast(name.call("as_integer", operand...))
		if out.typ = result.Int4; name.Is("bigint", "int8") {
			out.typ = result.Int8
		}
	case name.Is("numeric", "decimal"):
		if out = name.call("as_numeric", operand...); len(modifiers) > 0 {
			out = name.call("round", append(tokens{out}, modifiers[1:]...)...)
			out.places = modifiers.at(2).Text
		}
		out.typ = result.Numeric
	case name.Is("real", "double", "float", "float4", "float8"):
		out = name.call("as_float", operand...)
		out.typ = result.Float8
	case (name.Is("text", "varchar") || typeName.last().Is("varying")) && modifiers == nil:
		out = cast(asText(operand))
		out.typ = result.Text
	case name.Is("bool", "boolean"):
		out = name.call("as_boolean", operand...)
		out.typ = result.Bool
	case name.Is("json", "jsonb"):
		out = asJSONB(name.call("json", operand...))
	case name.Is("date"):
		out = asTime(name.call("as_date", operand...))
		out.typ = result.Date
	case name.Is("timestamp") && !typeName.has("with"):
		out = asTime(name.call("as_local_time", operand...))
		out.typ = result.Timestamp
	case name.Is("timestamp", "timestamptz"):
		out = asTime(name.call("as_time", operand...))
	case name.Is("interval"):
		out = name.group(operand...)
		out.typ = result.Interval
	default:
		tr.refuse(name, codeUnsupported, "it casts to int, bigint, numeric, float, text, bool, date, timestamptz and jsonb", "the demo cannot cast to %s", tr.sql[name.Offset:typeName.last().end()])
		out = name
	}
	return out
}
