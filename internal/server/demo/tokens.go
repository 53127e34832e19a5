package demo

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// token is a word, literal or operator in lower case. A "(" or "case" holds all up to its end.
type token struct {
	text   string
	offset int
	inner  tokens
}

type tokens []token

var tokenPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`--.*|/\*(?s:.*?)(?:\*/|$)|(?:'[^']*')+|(?:"[^"]*")+|\[[^\]]*\]|` + "`[^`]*`" + `|[\w$[:^ascii:]]+|->>?|<<|>>|\S`)
})

// tokenize reads SQL that SQLite has accepted, and drops its comments.
func tokenize(sql string) tokens {
	open := []token{{}}
	for _, span := range tokenPattern().FindAllStringIndex(sql, -1) {
		t, last := token{text: strings.ToLower(sql[span[0]:span[1]]), offset: span[0]}, len(open)-1
		switch {
		case strings.HasPrefix(t.text, "--") || strings.HasPrefix(t.text, "/*"):
		case t.is("(", "case"):
			open = append(open, t)
		case t.is(")") && open[last].is("(") || t.is("end") && open[last].is("case"):
			open[last-1].inner = append(open[last-1].inner, open[last])
			open = open[:last]
		default:
			open[last].inner = append(open[last].inner, t)
		}
	}
	return open[0].inner
}

func (t token) is(texts ...string) bool { return slices.Contains(texts, t.text) }

// at returns an empty token beyond either end.
func (ts tokens) at(i int) token {
	if i < 0 || i >= len(ts) {
		return token{}
	}
	return ts[i]
}

// has looks at the outermost level only.
func (ts tokens) has(texts ...string) bool {
	return slices.ContainsFunc(ts, func(t token) bool { return t.is(texts...) })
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
	if arguments := ts.at(i + 1).inner; ts.at(i).is("cast") {
		return arguments.at(slices.IndexFunc(arguments, func(t token) bool { return t.is("as") }) + 1)
	}
	return token{}
}
