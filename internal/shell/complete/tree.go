package complete

import (
	"strings"

	"peekq/internal/sqltext"
)

// node is a token, or an opening parenthesis with all that it holds.
type node struct {
	sqltext.Token
	inner  nodes
	cursor bool // this stands for the word being typed, or holds it
}

type nodes []node

// at returns the zero node outside ns, which is no name and no keyword.
func (ns nodes) at(i int) *node {
	if i < 0 || i >= len(ns) {
		return &node{}
	}
	return &ns[i]
}

func (ns nodes) cursorIndex() int {
	for i := range ns {
		if ns[i].cursor {
			return i
		}
	}
	return -1
}

// isName reports whether n can name a table, a column or an alias.
func (n *node) isName() bool {
	return n.Kind == sqltext.QuotedName || n.Kind == sqltext.Word && !sqltext.IsReserved(n.Text)
}

// isQuery tells a statement or a subquery from a list, an expression or a nested join.
func (ns nodes) isQuery() bool { return ns.at(0).Is("select", "with", "values", "table", "explain") }

// site is the place to complete.
type site struct {
	statement nodes         // without comments
	typed     sqltext.Token // the start of a name before the cursor; empty if there is none
	end       int           // of the text that a completion replaces
}

// locate reads the statement around the cursor. It reports false inside a string, a number or a comment.
func locate(text string, cursor int) (site, bool) {
	s := site{typed: sqltext.Token{Offset: cursor}, end: cursor}
	open := []nodes{nil} // the statement, and each parenthesis that is still open
	add := func(n node) {
		last := len(open) - 1
		switch {
		case n.Kind == sqltext.Comment:
		case n.Is("("):
			open[last] = append(open[last], n)
			open = append(open, nil)
		case n.Is(")") && last > 0:
			paren := &open[last-1][len(open[last-1])-1]
			paren.inner, paren.cursor, open = open[last], open[last].cursorIndex() >= 0, open[:last]
		default:
			open[last] = append(open[last], n)
		}
	}

	// The two sides are read apart, so that a quote that was just opened does not swallow the rest.
	for t := range sqltext.Tokens(text[:cursor]) {
		switch touches := t.End() == cursor; {
		case t.Is(";"):
			open = []nodes{nil}
		case touches && (t.Kind == sqltext.Word || t.Kind == sqltext.QuotedName):
			s.typed = t
		case touches && t.Kind != sqltext.Operator && t.Kind != sqltext.Punctuation:
			return site{}, false
		default:
			add(node{Token: t})
		}
	}
	if s.typed.Unclosed && strings.HasPrefix(text[cursor:], `"`) {
		s.end++
	}
	add(node{Token: sqltext.Token{Kind: sqltext.Word}, cursor: true})
	for t := range sqltext.Tokens(text[s.end:]) {
		if t.Is(";") {
			break
		}
		add(node{Token: t})
	}
	for len(open) > 1 {
		add(node{Token: sqltext.Token{Text: ")"}})
	}
	s.statement = open[0]
	return s, true
}

// clauseAt returns the keyword that begins a clause at index i, in lower case, or "".
func (ns nodes) clauseAt(i int) string {
	n := &ns[i]
	if n.Kind != sqltext.Word || ns.at(i-1).Is(".") || n.Is("from") && ns.at(i-1).Is("distinct") && ns.at(i-2).Is("is", "not") ||
		n.Is("on") && ns.at(i-1).Is("distinct") || n.Is("group") && ns.at(i-1).Is("within") {
		return ""
	}
	if n.Is("select", "from", "join", "on", "using", "where", "group", "having", "window", "order", "limit", "offset",
		"union", "intersect", "except", "table", "values") {
		return n.Name()
	}
	return ""
}

// branch returns the operand of UNION, INTERSECT or EXCEPT that holds the index i.
func (ns nodes) branch(i int) nodes {
	start := 0
	for j := range ns {
		if ns[j].Is("union", "intersect", "except") {
			if j > i {
				return ns[start:j]
			}
			start = j + 1
		}
	}
	return ns[start:]
}
