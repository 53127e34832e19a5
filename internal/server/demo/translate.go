package demo

import (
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
	level = tr.comparisons(tr.timeArithmetic(tr.operands(tr.spellings(tr.nameColumns(level, outermost)))))
	for _, item := range selectItems(level) {
		if expression, hasAlias := cutAlias(level[item.start:item.end]); hasAlias && expression.typ() != result.Int8 {
			tr.named[level[item.end-1].Name()] = expression.typ()
		}
	}
	return level
}

// spellings replaces single tokens.
func (tr *translator) spellings(level tokens) tokens {
	for i, t := range level {
		binary := level.at(i - 1).endsOperand()
		switch {
		case t.Unclosed:
			tr.refuse(t, server.CodeSyntax, "", "these quotes or this comment are never closed")
		case t.Kind == sqltext.String && strings.ContainsRune("eE$", rune(t.Text[0])):
			level[i] = t.text(quote(stringValue(t.Text)))
			if strings.Contains(level[i].Text, "\x00") || !utf8.ValidString(level[i].Text) {
				tr.refuse(t, server.CodeBadCharacter, "", "the string's escapes do not make valid text")
			}
		case t.Name() == "public" && level.at(i+1).Is(".") && !level.at(i-1).Is("."):
			level[i] = t.text("main")
		case t.Kind == sqltext.Word && level.at(i+1).Is("(") && sqliteName(t.Name()) != "":
			level[i] = t.text(sqliteName(t.Name()))
		case t.Is("table") && i == 0:
			level[i] = t.text("SELECT * FROM")
		case t.Name() != "" && t.typ == 0 && tr.named[t.Name()] != 0 && !level.at(i+1).Is("("):
			level[i].typ = tr.named[t.Name()]
		case t.Is("ilike"):
			level[i] = t.text("LIKE") // which ignores case in SQLite
		case binary && t.Is("~", "!~", "~*", "!~*"):
			level[i] = t.text(strings.NewReplacer("!", "NOT ", "~*", "MATCH", "~", "REGEXP").Replace(t.Text))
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

// operands rewrites casts and calls, and notes which of them give a time or text.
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
		case target.Is("date", "time", "timetz", "datetime", "timestamp", "timestamptz", "interval", "json", "jsonb", "uuid", "bool", "boolean", "bytea"):
			// SQLite would cast to a number, and read a time as its year.
			as := next.inner.index("as")
			out, i = append(out, tr.cast(next.inner[:max(as, 0)], next.inner[as+1:])), i+1
		case t.Is("extract") && next.inner.at(1).Is("from"):
			field := next.inner[0]
			if field.Kind == sqltext.Word {
				field = field.text(quote(field.Name()))
			}
			out, i = append(out, t.call("date_part", append(tokens{field, t.text(",")}, next.inner[2:]...)...)), i+1
		case t.Is("percentile_cont", "percentile_disc") && level.at(i+2).Is("within") && level.at(i+4).inner.at(1).Is("by"):
			next.inner = slices.Concat(level[i+4].inner[2:], tokens{t.text(",")}, next.inner)
			out, i = append(out, t, next), i+4
		case t.Is("now", "date_trunc", "to_timestamp") && next.Is("(") && next.closer.Text != "":
			out, i = append(out, asTime(t.group(t, next))), i+1
		case t.Kind == sqltext.String && !out.last().Is("->>"): // which in SQLite gives a JSON number as a number
			t.typ = result.Text
			out = append(out, t)
		case t.Is("(") && out.last().isFunction():
			out = append(out, typeCall(out.last(), t))
		case t.Is("("):
			t.typ = t.inner.typ()
			if items := selectItems(t.inner); len(items) == 1 {
				expression, _ := cutAlias(t.inner[items[0].start:items[0].end])
				t.typ = expression.typ()
			}
			out = append(out, t)
		default:
			out = append(out, t)
		}
	}
	return out
}

// typeCall returns a call's arguments, with the type of its result where that matters.
func typeCall(function, arguments token) token {
	switch argument := arguments.inner.last(); {
	case function.Is("min", "max") && argument.typ == result.TimestampTZ:
		// SQLite passes a column's collation through a function only if the SQL names it.
		arguments.inner = append(slices.Clone(arguments.inner), argument.text(byMeaning))
		arguments.typ = argument.typ
	case function.Is("min", "max") && argument.typ != result.Int8:
		arguments.typ = argument.typ
	case function.Is("date", "datetime"):
		arguments.typ = result.Timestamp
	case function.Is("strftime", "to_char", "substr", "substring", "left", "right", "split_part", "lpad", "rpad", "md5", "hex", "format", "printf"):
		arguments.typ = result.Text
	}
	return arguments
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
		out = cast(name.call("as_integer", operand...))
	case name.Is("numeric", "decimal") && len(modifiers) > 0:
		out = name.call("round", append(tokens{name.call("as_float", operand...)}, modifiers[1:]...)...)
	case name.Is("numeric", "decimal", "real", "double", "float", "float4", "float8"):
		out = name.call("as_float", operand...)
	case name.Is("text", "varchar") && modifiers == nil:
		if out = cast(operand...); operand.last().typ == result.Bool {
			out = name.call("as_truth_text", operand...)
		}
		out.typ = result.Text
	case name.Is("bool", "boolean"):
		out = name.call("as_boolean", operand...)
		out.typ = result.Bool
	case name.Is("json", "jsonb"):
		out = name.call("json", operand...)
	case name.Is("date"):
		out = asTime(name.call("as_date", operand...))
		out.typ = result.Date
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
			}
			out, i = append(before, sum), i+1
		case t.Is("+", "-") && (isDate || left.typ == result.TimestampTZ || left.typ == result.Timestamp || left.Is("current_timestamp")):
			tr.refuse(t, codeUnsupported, timeAdvice, "the demo cannot use %s on a time like this", t.Text)
		case t.typ == result.Interval:
			tr.refuse(t, codeUnsupported, timeAdvice, "the demo can only add an interval to a time, or take it from one")
		default:
			out = append(out, t)
		}
	}
	return out
}
