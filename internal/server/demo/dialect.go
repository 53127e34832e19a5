package demo

import (
	"strings"

	"peekq/internal/result"
	"peekq/internal/server"
)

const (
	speaksSQLite = "the demo speaks SQLite"
	castAdvice   = speaksSQLite + ", which writes x::type as CAST(x AS type), and x::date as date(x)"
	timeAdvice   = speaksSQLite + ", which has date(t), datetime(t, '-1 day'), strftime('%H', t), unixepoch(t) and datetime('now')"
)

// checkDialect refuses PostgreSQL's idioms that SQLite runs with a wrong answer:
// it reads a time as the number that its text begins with, which is the year.
func checkDialect(statement tokens, sql string) error {
	var failure error
	refuse := func(t token, format string, args ...any) {
		failure = server.FailureAt(sql, t.Offset, "0A000", format, args...)
	}
	statement.anywhere(func(level tokens, i int) bool {
		switch target := level.castType(i); {
		case target.Is("date", "time", "timetz", "datetime", "timestamp", "timestamptz", "interval"):
			refuse(target, "cannot cast to %s; %s", target.Name(), timeAdvice)
		case target.Is("json", "jsonb", "uuid", "bool", "boolean", "bytea"):
			refuse(target, "cannot cast to %s; %s, which casts to INTEGER, REAL, TEXT and BLOB, and has json(x)", target.Name(), speaksSQLite)
		case level[i].Is("+", "-") && endsInTime(level[:i]):
			refuse(level[i], "cannot use %s on a time; %s", level[i].Text, timeAdvice)
		}
		return failure != nil
	})
	return failure
}

func endsInTime(expression tokens) bool {
	last, before := expression.at(len(expression)-1), expression.at(len(expression)-2)
	return last.isTimeColumn() || last.Is("current_date", "current_timestamp") ||
		last.Is("(") && (before.Is("date", "datetime") || before.Is("min", "max") && endsInTime(last.inner))
}

// keepInstants is spelled as no user would, so that it can be taken out of column names again.
const keepInstants = ` COLLATE "instant"/**/`

// withInstants makes the min or max of a time compare by meaning, as the column
// does. SQLite passes a collation through a function only if the SQL names it.
func withInstants(statement tokens, sql string) string {
	var rewritten strings.Builder
	done := 0
	statement.anywhere(func(level tokens, i int) bool {
		arguments := level.at(i + 1).inner
		if last := arguments.at(len(arguments) - 1); level[i].Is("min", "max") && last.isTimeColumn() && last.Offset >= done {
			rewritten.WriteString(sql[done:last.End()] + keepInstants)
			done = last.End()
		}
		return false
	})
	return rewritten.String() + sql[done:]
}

func (t token) isTimeColumn() bool { return t.columnType == result.TimestampTZ }

// dialectAdvice says what to write instead of SQL that SQLite refused at the start of rest. It may have nothing to say.
func dialectAdvice(sql, rest, code string) string {
	at := strings.ToLower(rest)
	before := strings.TrimSpace(strings.ToLower(sql[:len(sql)-len(rest)]))
	for _, word := range []string{"now", "date_trunc", "date_part", "to_char", "age", "interval", "date", "timestamp", "timestamptz"} {
		if strings.HasPrefix(at, word+"(") || strings.HasSuffix(before, word) && strings.HasPrefix(at, "'") {
			return timeAdvice
		}
	}
	switch {
	case strings.HasPrefix(at, "::"):
		return castAdvice
	case strings.HasPrefix(at, "from") && strings.Contains(before, "extract("):
		return timeAdvice
	case strings.HasPrefix(at, "ilike"):
		return speaksSQLite + ", whose LIKE ignores case"
	case code == server.CodeSyntax || code == codeNoFunction:
		return speaksSQLite
	default:
		return ""
	}
}
