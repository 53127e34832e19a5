package complete

import (
	"slices"
	"strings"

	"peekq/internal/sqltext"
)

// node is a token, or an opening parenthesis with all that it holds.
type node struct {
	sqltext.Token
	inner  nodes
	clause bool // this keyword begins one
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
	typed     sqltext.Token // the start of a name or a label before the cursor; empty if there is none
	end       int           // of the text that a completion replaces
}

// locate reads the statement around the cursor. It reports false inside a number, a comment, or a string that cannot be an enum's label.
func locate(text string, cursor int) (site, bool) {
	s := site{typed: sqltext.Token{Offset: cursor}, end: cursor}
	var b builder
	// The two sides are read apart, so that a quote that was just opened does not swallow the rest.
	for t := range sqltext.Tokens(text[:cursor]) {
		switch touches := t.End() == cursor; {
		case t.Text == ";":
			b = builder{read: b.read[:0]}
		case touches && (t.Kind == sqltext.Word || t.Kind == sqltext.QuotedName || t.Unclosed && t.Text[0] == '\''):
			s.typed = t
		case touches && t.Kind != sqltext.Operator && t.Kind != sqltext.Punctuation:
			return site{}, false
		default:
			b.add(t)
		}
	}
	if s.typed.Unclosed && strings.HasPrefix(text[cursor:], s.typed.Text[:1]) {
		s.end++
	}
	b.read = append(b.read, node{Token: sqltext.Token{Kind: sqltext.Word}, cursor: true})
	for t := range sqltext.Tokens(text[s.end:]) {
		if t.Text == ";" {
			break
		}
		b.add(t)
	}
	for len(b.open) > 0 {
		b.close()
	}
	s.statement = b.read
	return s, true
}

// builder makes a tree of tokens.
type builder struct {
	read nodes // the statement so far; what an open parenthesis holds still follows it here
	open []int // the index of each such parenthesis
}

func (b *builder) add(t sqltext.Token) {
	n := len(b.read)
	switch {
	case t.Kind == sqltext.Comment:
	case t.Text == ")" && len(b.open) > 0:
		b.close()
	case isLiteral(t.Kind) && n > 1 && b.read[n-1].Text == "," && isLiteral(b.read[n-2].Kind):
		b.read = b.read[:n-1] // the longest statements are lists of values, of which one says enough
	default:
		if t.Text == "(" {
			b.open = append(b.open, n)
		}
		if n == cap(b.read) {
			b.read = slices.Grow(b.read, n) // append alone grows a large slice by many small steps
		}
		b.read = append(b.read, node{Token: t, clause: t.Kind == sqltext.Word && b.read.nextBeginsClause(t)})
	}
}

func (b *builder) close() {
	at := b.open[len(b.open)-1]
	inner := slices.Clone(b.read[at+1:])
	b.read[at].inner, b.read[at].cursor = inner, inner.cursorIndex() >= 0
	b.read, b.open = b.read[:at+1], b.open[:len(b.open)-1]
}

func isLiteral(kind sqltext.Kind) bool {
	return kind == sqltext.String || kind == sqltext.Number || kind == sqltext.Param
}

func (ns nodes) nextBeginsClause(t sqltext.Token) bool {
	if !t.Is("select", "from", "join", "on", "using", "where", "group", "having", "window", "order", "limit", "offset",
		"union", "intersect", "except", "table", "values") {
		return false
	}
	switch last := ns.at(len(ns) - 1); {
	case last.Is("distinct"): // DISTINCT ON, or IS [NOT] DISTINCT FROM
		return !t.Is("on") && !ns.at(len(ns)-2).Is("is", "not")
	default:
		return !last.Is(".", "within")
	}
}

// clauseAt returns the keyword that begins a clause at index i, in lower case, or "".
func (ns nodes) clauseAt(i int) string {
	if !ns[i].clause {
		return ""
	}
	return ns[i].Name()
}

// branch returns the operand of UNION, INTERSECT or EXCEPT that holds the index i.
func (ns nodes) branch(i int) nodes {
	start := 0
	for j := range ns {
		if ns[j].clause && ns[j].Is("union", "intersect", "except") {
			if j > i {
				return ns[start:j]
			}
			start = j + 1
		}
	}
	return ns[start:]
}
