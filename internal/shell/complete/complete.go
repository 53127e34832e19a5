package complete

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"peekq/internal/catalog"
	"peekq/internal/human"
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
	if !asked && s.typed.Text == "" && !p.before(1).Is(".", "from", "join", "on", "table", "::") {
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

// Nearest returns the table, column or enum's label that the unknown name at offset probably meant, or "".
func (x *Index) Nearest(text string, offset int) string {
	var name sqltext.Token // the last part of a.b.c
	dotted := true
	for t := range sqltext.Tokens(text[offset:]) {
		if dotted {
			name = t
		} else if !t.Is(".") {
			break
		}
		dotted = !dotted
	}
	s, ok := locate(text, offset+name.End())
	if !ok || name.Name() == "" {
		return ""
	}
	p := x.placeOf(s)
	for _, label := range p.labels() {
		if label.key == "'"+strings.ToLower(name.Name())+"'" {
			return label.Text
		}
	}
	var keys []string
	texts := map[string]string{}
	for _, group := range p.candidates() {
		for _, c := range group {
			if c.loose && texts[c.key] == "" {
				keys, texts[c.key] = append(keys, c.key), c.Text
			}
		}
	}
	if nearest := texts[human.Nearest(name.Name(), keys)]; nearest != name.Text {
		return nearest
	}
	return ""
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

// candidates returns all that can stand at p, in groups, with the likeliest first.
func (p place) candidates() [][]candidate {
	keywords := func(list string) []candidate { return words(list, "keyword", p.capital) }
	last := p.before(1)
	switch {
	case last.Is(".") && p.wantsTable(3):
		return [][]candidate{p.index.tablesIn(p.before(2).Name())}
	case last.Is("."):
		return [][]candidate{columnsOf(p.qualifier()), p.index.tablesIn(p.before(2).Name())}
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
	groups = append(groups, p.columns()...)
	if p.clause == "order" || p.clause == "group" {
		groups = append(groups, columnsOf(&catalog.Table{Columns: p.outputs(p.query)}))
	}
	groups = append(groups, keywords(operandWords))
	if len(p.sources) == 0 && p.typed != "" { // FROM is still to come
		groups = append(groups, p.index.columns)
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
	for s := p.scope; s != nil; s = s.outer {
		for _, name := range slices.Sorted(maps.Keys(s.ctes)) {
			ctes = append(ctes, named(name, "with"))
		}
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

// qualifier returns the table that the name before the dot stands for, or nil.
func (p place) qualifier() *catalog.Table {
	name := sqltext.TableName{Name: p.before(2).Name()}
	for s := p.scope; s != nil; s = s.outer {
		for _, src := range s.sources {
			if src.alias == name.Name {
				return src.table
			}
		}
	}
	if p.before(3).Is(".") {
		name.Schema = p.before(4).Name()
	}
	return p.find(name)
}

func columnsOf(table *catalog.Table) []candidate {
	if table == nil {
		return nil
	}
	columns := make([]candidate, len(table.Columns))
	for i, column := range table.Columns {
		columns[i] = named(column.Name, cmp.Or(column.Type, "column"))
	}
	return columns
}

// columns returns the columns of each query, from the inside out, and then the aliases.
func (p place) columns() [][]candidate {
	var columns, aliases []candidate
	for s, depth := p.scope, 0; s != nil && depth < mostDepth; s, depth = s.outer, depth+1 {
		columns = append(columns, s.ownColumns(!p.opener.Is("using"))...)
		for _, src := range s.sources {
			if src.alias != "" {
				aliases = append(aliases, named(src.alias, cmp.Or(src.table.Name.Name, "alias")))
			}
		}
	}
	return [][]candidate{columns, aliases}
}

// ownColumns can write a name that two sources share with its alias, as SQL needs.
func (s *scope) ownColumns(qualify bool) []candidate {
	uses := map[string]int{}
	sources := s.sources
	for i, total := 0, 0; i < len(sources); i++ {
		for _, column := range sources[i].table.Columns {
			uses[column.Name]++
		}
		if total += len(sources[i].table.Columns); total > mostColumns {
			sources = sources[:i+1]
		}
	}
	var columns []candidate
	for _, src := range sources {
		for i, c := range columnsOf(src.table) {
			if name := src.table.Columns[i].Name; qualify && uses[name] > 1 {
				c.Text = src.qualify(name)
			}
			columns = append(columns, c)
		}
	}
	return columns
}

// expandStar returns the list of columns that the * before the cursor stands for.
func (p place) expandStar() []editor.Item {
	var columns []candidate
	separator := ", "
	if p.at--; p.before(1).Is(".") {
		columns, separator = columnsOf(p.qualifier()), ", "+p.before(2).Text+"."
	} else if p.before(1).Is("select", "distinct", ",") {
		columns = p.ownColumns(true)
	}
	if len(columns) == 0 {
		return nil
	}
	texts := make([]string, len(columns))
	for i, c := range columns {
		texts[i] = c.Text
	}
	return []editor.Item{{Text: strings.Join(texts, separator)}}
}
