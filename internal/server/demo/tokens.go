package demo

import (
	"slices"

	"peekq/internal/result"
	"peekq/internal/sqltext"
)

// token is a node of a statement. A "(" or CASE holds everything up to its end.
type token struct {
	sqltext.Token
	columnType result.TypeID // of the table's column that it names, if any
	inner      tokens
}

type tokens []token

// tokenize reads SQL that SQLite has accepted, and drops its comments. columnTypes
// has the types of the columns that the statement reads.
func tokenize(sql string, columnTypes map[string]result.TypeID) tokens {
	open := []token{{}}
	for lexed := range sqltext.Tokens(sql) {
		t, last := token{Token: lexed, columnType: columnTypes[lexed.Name()]}, len(open)-1
		switch {
		case t.Kind == sqltext.Comment:
		case t.Is("(", "case"):
			open = append(open, t)
		case t.Is(")") && open[last].Is("(") || t.Is("end") && open[last].Is("case"):
			open[last-1].inner = append(open[last-1].inner, open[last])
			open = open[:last]
		default:
			open[last].inner = append(open[last].inner, t)
		}
	}
	return open[0].inner
}

// at returns an empty token beyond either end.
func (ts tokens) at(i int) token {
	if i < 0 || i >= len(ts) {
		return token{}
	}
	return ts[i]
}

// has looks at the outermost level only.
func (ts tokens) has(texts ...string) bool {
	return slices.ContainsFunc(ts, func(t token) bool { return t.Is(texts...) })
}

// anywhere reports whether match holds at some place on some level.
func (ts tokens) anywhere(match func(level tokens, i int) bool) bool {
	for i, t := range ts {
		if match(ts, i) || t.inner.anywhere(match) {
			return true
		}
	}
	return false
}

// castType returns the type named by a CAST at i, or else an empty token.
func (ts tokens) castType(i int) token {
	if arguments := ts.at(i + 1).inner; ts.at(i).Is("cast") {
		return arguments.at(slices.IndexFunc(arguments, func(t token) bool { return t.Is("as") }) + 1)
	}
	return token{}
}
