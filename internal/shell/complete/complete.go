package complete

import (
	"cmp"
	"slices"
	"strings"

	"peekq/internal/shell/editor"
	"peekq/internal/sqltext"
)

// Complete returns what may replace the word before the cursor. Unless the user
// asked, it keeps quiet where nothing is typed yet and much could follow.
func (x *Index) Complete(text string, cursor int, asked bool) editor.Completions {
	s, ok := locate(text, cursor)
	if !ok {
		return editor.Completions{Literal: true}
	}
	p := x.placeOf(s)
	if s.typed.Kind == sqltext.String {
		var items []editor.Item
		if rest := text[s.end:]; rest == "" || strings.IndexByte(" \t\n,);", rest[0]) >= 0 { // not in the middle of a string
			items = match(s.typed.Text, [][]candidate{p.labels()})
		}
		return editor.Completions{From: s.typed.Offset, To: s.end, Items: items, Literal: items == nil}
	}
	if asked && strings.HasSuffix(text[:cursor], "*") {
		return editor.Completions{From: cursor - 1, To: cursor, Items: p.expandStar()}
	}
	if !asked && s.typed.Text == "" && !p.hasFewChoices() {
		return editor.Completions{}
	}
	return editor.Completions{From: s.typed.Offset, To: s.end, Items: unlessWhole(match(s.typed.Name(), p.candidates()), s.typed.Text, asked)}
}

// Among returns the items that start with typed, which ends at the cursor.
func Among(items []editor.Item, typed string, cursor int, asked bool) editor.Completions {
	candidates := make([]candidate, len(items))
	for i, item := range items {
		candidates[i] = word(item.Text, item.Note)
	}
	return editor.Completions{From: cursor - len(typed), To: cursor, Items: unlessWhole(match(typed, [][]candidate{candidates}), typed, asked)}
}

// unlessWhole keeps a menu from opening by itself on a word that is already whole.
func unlessWhole(items []editor.Item, typed string, asked bool) []editor.Item {
	if !asked && len(items) > 0 && strings.EqualFold(items[0].Text, typed) {
		return nil
	}
	return items
}

// place is a site within its query.
type place struct {
	*scope
	query   nodes // the branch of the innermost query
	level   nodes // the innermost parenthesis, which may be the query
	at      int   // the cursor's index in level
	opener  *node // what comes before that parenthesis, such as a function's name
	outside nodes // all that comes before it, in the parenthesis around it
	clause  string
	typed   string
	capital bool // keywords are being written in capitals
}

func (x *Index) placeOf(s site) place {
	sample := cmp.Or(s.typed.Text, s.statement.at(0).Text)
	p := place{scope: &scope{index: x}, level: s.statement, opener: &node{}, typed: s.typed.Text, capital: sample != strings.ToLower(sample)}
	for isQuery := true; ; isQuery = p.level.isQuery() {
		if p.at = p.level.cursorIndex(); isQuery {
			p.scope, p.query = p.enter(p.level, p.at, 0), p.level.branch(p.at)
			for i := range p.at {
				p.clause = cmp.Or(p.level.clauseAt(i), p.clause)
			}
		}
		if p.level[p.at].inner == nil {
			return p
		}
		p.opener, p.outside, p.level = p.level.at(p.at-1), p.level[:p.at], p.level[p.at].inner
	}
}

func (p place) before(n int) *node { return p.level.at(p.at - n) }

// hasFewChoices reports whether what can stand at p is so clear that a menu helps before any letter is typed.
func (p place) hasFewChoices() bool {
	last := p.before(1)
	return last.Is(".", "from", "join", "on", "table", "::") || p.labels() != nil || p.at == 0 && p.opener.Is("using", "extract") ||
		last.Is("where", "and", "or", "by", "having") && len(p.sources) > 0
}

// candidates returns all that can stand at p, in groups, with the likeliest first.
func (p place) candidates() [][]candidate {
	keywords := func(list string) []candidate { return words(list, "keyword", p.capital) }
	last := p.before(1)
	switch {
	case last.Is(".") && p.wantsTable(3):
		return [][]candidate{p.index.tablesIn(p.before(2).Name())}
	case last.Is("."):
		if table := p.qualifier(); table != nil || len(p.sources) > 0 {
			return [][]candidate{columnsOf(table), p.index.tablesIn(p.before(2).Name())}
		}
		return [][]candidate{p.index.tablesIn(p.before(2).Name()), p.index.guessColumns(p.before(2).Name())}
	case p.at == 0 && p.opener.Is("extract"):
		return [][]candidate{keywords(fieldWords)}
	case p.opener.Is("using") && !p.afterOperand():
		return [][]candidate{p.sharedColumns()}
	case p.opener.Is("over") && slices.ContainsFunc(p.level[:p.at], func(n node) bool { return n.Is("rows", "range", "groups") }):
		return [][]candidate{keywords(frameWords)}
	case last.Is("::") || last.Is("as") && p.opener.Is("cast"):
		return [][]candidate{words(typeWords, "type", false)}
	case last.Is("as", "with", "limit", "offset", ":"):
		return nil
	case p.wantsTable(1):
		return p.tables()
	case last.Kind == 0 && (p.opener.Kind == 0 || p.opener.Is("as", "from", "join", "lateral", "exists", "materialized")),
		last.Is("union", "intersect", "except", "explain", "analyze"), last.Is("all") && p.before(2).Is("union"):
		return [][]candidate{keywords(firstWords)}
	case last.Is("group", "order", "partition"):
		return [][]candidate{keywords("by")}
	case last.Is("left", "right", "full", "inner", "cross", "outer", "natural"):
		return [][]candidate{keywords("join")}
	case last.Is("is") || last.Is("not") && p.before(2).Is("is"):
		return [][]candidate{keywords("null,not null,true,false,distinct from")}
	case p.afterOperand() && p.clause == "":
		return [][]candidate{keywords("as,select")}
	case p.afterOperand() && (p.clause == "from" || p.clause == "join" || p.clause == "using"):
		return [][]candidate{keywords(afterTableWords)}
	case p.afterOperand():
		return [][]candidate{keywords(afterOperandWords)}
	}

	groups := [][]candidate{p.labels()}
	if p.clause == "on" && last.Is("on", "and") {
		groups = append(groups, p.joinConditions())
	}
	columns := p.columns()
	if p.clause == "order" || p.clause == "group" {
		groups = append(groups, p.selected(columns[0]))
	}
	groups = append(groups, columns...)
	if len(p.sources) > 0 || p.typed == "" {
		groups = append(groups, keywords(operandWords))
	} else { // FROM is still to come
		for _, cte := range p.allCTEs() {
			groups = append(groups, columnsOf(p.find(sqltext.TableName{Name: cte})))
		}
		groups = append(groups, keywords(operandWords), p.index.columns)
	}
	return append(groups, p.index.functions)
}

// wantsTable reports whether a table's name follows the node that is n before the cursor.
func (p place) wantsTable(n int) bool {
	if p.before(n).Is("only", "lateral") {
		n++
	}
	if n > p.at || p.opener.Kind != 0 && !p.level.isQuery() && !p.before(n).Is("join") { // as in extract(year FROM x)
		return false
	}
	return beginsSource(p.clause, p.level.clauseAt(p.at-n), p.before(n))
}

func (p place) afterOperand() bool {
	last := p.before(1)
	if last.Is("*") {
		return p.before(2).Is("select", "distinct", ",", ".")
	}
	return last.isName() && !last.Is("by", "between", "zone") || last.Is("(", "]", "null", "true", "false", "end", "asc", "desc", "current_date") ||
		isLiteral(last.Kind)
}

func (p place) tables() [][]candidate {
	var ctes, related, joins []candidate
	for _, name := range p.allCTEs() {
		ctes = append(ctes, named(name, "with"))
	}
	if p.before(1).Is("join") {
		related, joins = p.related()
	}
	if p.typed == "" {
		related = nil // the whole join is the better guess until the user begins a name
	}
	groups := [][]candidate{related, joins, ctes, p.index.tables, p.index.schemas}
	if system := p.index.system; system != nil && len(p.typed) > 1 {
		groups = append(groups, system.schemas, system.tables)
	}
	return groups
}
