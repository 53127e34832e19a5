package demo

import (
	"slices"
	"sort"
	"strings"

	"peekq/internal/result"
	"peekq/internal/sqltext"
)

// token is a node of a statement. A "(" or CASE holds everything up to its end.
// A token that the translation made has the offset of the one that it stands for.
type token struct {
	sqltext.Token
	inner  tokens
	closer sqltext.Token // the ")" or END, unless the SQL lacks it
	made   bool
	typ    result.TypeID // of the operand that ends here, if known
	places string        // the digits after the point of a numeric, if known
}

type tokens []token

// tokenize drops the comments. It types the names of columns by the tables that sql mentions.
func tokenize(sql string, tables schema) tokens {
	types := tables.typesFor(sql)
	open := []token{{}}
	closeGroup := func() {
		last := len(open) - 1
		open[last-1].inner = append(open[last-1].inner, open[last])
		open = open[:last]
	}
	for lexed := range sqltext.Tokens(sql) {
		t, group := token{Token: lexed, typ: types[lexed.Name()]}, &open[len(open)-1]
		switch {
		case t.Kind == sqltext.Comment && !t.Unclosed:
		case t.Is("(", "case"):
			open = append(open, t)
		case t.Is(")") && group.Is("(") || t.Is("end") && group.Is("case"):
			group.closer = lexed
			closeGroup()
		default:
			group.inner = append(group.inner, t)
		}
	}
	for len(open) > 1 {
		closeGroup()
	}
	return open[0].inner
}

// text returns a piece of SQL that stands for t.
func (t token) text(sql string) token {
	made := token{Token: sqltext.FirstWord(sql), made: true}
	made.Offset, made.Text = t.Offset, sql
	return made
}

// group returns tokens in parentheses that stand for t.
func (t token) group(inner ...token) token {
	made := t.text("(")
	made.inner, made.closer = inner, t.text(")").Token
	return made
}

// call returns a function's call, as one token that stands for t.
func (t token) call(name string, arguments ...token) token {
	return t.group(t.text(name), t.group(arguments...))
}

// end returns the offset after all that t holds.
func (t token) end() int { return max(t.End(), t.closer.End()) }

// endsOperand reports whether t can be the last token of a value.
func (t token) endsOperand() bool {
	switch t.Kind {
	case sqltext.Word:
		return !sqltext.IsReserved(t.Text) && !t.Is("between", "by", "escape", "over", "glob", "regexp") ||
			t.Is("case", "null", "true", "false", "current_date", "current_time", "current_timestamp")
	case sqltext.QuotedName, sqltext.String, sqltext.Number, sqltext.Param:
		return true
	default:
		return t.Is("(")
	}
}

func (t token) isFunction() bool {
	return t.Kind == sqltext.Word && (t.endsOperand() && !t.Is("case") || t.Is("cast", "left", "right", "current_schema"))
}

// at returns an empty token beyond either end.
func (ts tokens) at(i int) token {
	if i < 0 || i >= len(ts) {
		return token{}
	}
	return ts[i]
}

func (ts tokens) last() token { return ts.at(len(ts) - 1) }

// cutOperand splits off the value that ts ends with: a literal, a name with its
// table, a group, or a call with its FILTER and OVER.
func (ts tokens) cutOperand() (before, operand tokens) {
	i := len(ts) - 1
	for {
		switch {
		case ts.at(i-1).Is(".", "over") || ts.at(i-1).Is("filter") && ts[i].Is("("):
			i -= 2
		case ts.at(i).Is("(") && !ts[i].made && ts.at(i-1).isFunction():
			i--
		default:
			return ts[:max(i, 0)], slices.Clone(ts[max(i, 0):])
		}
	}
}

// cutChain splits off the operands that ts ends with, as far as the given operators join them.
func (ts tokens) cutChain(operators ...string) (before, chain tokens) {
	before, _ = ts.cutOperand()
	for {
		last, binary := before.last(), before.at(len(before)-2).endsOperand()
		switch {
		case last.Is("+", "-") && !binary:
			before = before[:len(before)-1]
		case last.Is(operators...) && binary:
			before, _ = before[:len(before)-1].cutOperand()
		default:
			return before, slices.Clone(ts[len(before):])
		}
	}
}

// firstChain returns the operands that ts begins with, as far as the given operators join them.
func (ts tokens) firstChain(operators ...string) tokens {
	for i, end := 0, 0; ; i++ {
		for ts.at(i).Is("+", "-") {
			i++
		}
		if !ts.at(i).endsOperand() && !ts.at(i).isFunction() {
			return ts[:end:end]
		}
		if ts[i].isFunction() && ts.at(i+1).Is("(") {
			i++
		}
		for i++; i+1 < len(ts) && (ts[i].Is(".", "over") || ts[i].Is("filter") && ts[i+1].Is("(")); {
			i += 2
		}
		if end = i; !ts.at(i).Is(operators...) {
			return ts[:end:end]
		}
	}
}

// typ returns the type of an expression that is a single operand, if that is known.
func (ts tokens) typ() result.TypeID {
	if before, _ := ts.cutOperand(); len(before) > 0 {
		return 0
	}
	return ts.last().typ
}

// index looks at the outermost level only, as does has.
func (ts tokens) index(texts ...string) int {
	return slices.IndexFunc(ts, func(t token) bool { return t.Is(texts...) })
}

func (ts tokens) has(texts ...string) bool { return ts.index(texts...) >= 0 }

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
		return arguments.at(arguments.index("as") + 1)
	}
	return token{}
}

// rendering is a statement as SQLite gets it, with the way back to the user's SQL.
type rendering struct {
	strings.Builder
	places []place
}

type place struct{ rendered, written int }

func (r *rendering) add(statement tokens) {
	touches := -1 // the offset at which a token would touch the one before, as in `a` or :a
	var walk func(tokens)
	write := func(t sqltext.Token, made bool) {
		if made || t.Offset != touches {
			r.WriteByte(' ')
		}
		r.places = append(r.places, place{r.Len(), t.Offset})
		r.WriteString(t.Text)
		if touches = t.End(); made {
			touches = -1
		}
	}
	walk = func(level tokens) {
		for _, t := range level {
			write(t.Token, t.made)
			if walk(t.inner); t.closer.Text != "" {
				write(t.closer, t.made)
			}
		}
	}
	walk(statement)
}

// source returns the offset in the user's SQL of the token that rest, an end of the rendering, begins with.
func (r *rendering) source(rest string) int {
	offset := r.Len() - len(strings.TrimLeft(rest, " "))
	after := sort.Search(len(r.places), func(i int) bool { return r.places[i].rendered > offset })
	return r.places[max(after-1, 0)].written
}
