package complete

import (
	"cmp"
	"maps"
	"slices"

	"peekq/internal/catalog"
	"peekq/internal/sqltext"
)

// A statement is read again for each key, so these bound what a strange one costs.
const (
	mostDepth   = 12   // of subqueries whose columns are worked out
	mostColumns = 1664 // PostgreSQL's limit for a select list
)

// source is an item of a FROM clause.
type source struct {
	alias   string
	table   *catalog.Table // never nil; made up for a subquery, and empty for an unknown name
	earlier bool           // it comes before the cursor
}

// scope holds the names that one query can use.
type scope struct {
	index   *Index
	outer   *scope
	depth   int
	ctes    map[string]*catalog.Table
	sources []source
	passed  bool // the cursor
}

// enter reads the WITH and FROM clauses of the branch of query that holds the index at.
func (s *scope) enter(query nodes, at, depth int) *scope {
	inner := &scope{index: s.index, outer: s, depth: depth}
	inner.readWith(query)
	inner.readFrom(query.branch(at), "")
	return inner
}

// readWith finds each name [(columns)] AS [[NOT] MATERIALIZED] (query).
func (s *scope) readWith(query nodes) {
	for i := 0; i < len(query) && !query[i].Is("select"); i++ {
		if !query[i].isName() || !query.at(i-1).Is("with", "recursive", ",") || query[i].Is("recursive") {
			continue
		}
		name, names := query[i].Name(), query.at(i+1).inner
		for i < len(query) && !query[i].Is("as") {
			i++
		}
		for query.at(i).Is("as", "not", "materialized") {
			i++
		}
		if s.ctes == nil {
			s.ctes = map[string]*catalog.Table{}
		}
		s.ctes[name] = s.derive(query.at(i).inner, names)
	}
}

// readFrom finds the sources. Clause is the one that ns begins in.
func (s *scope) readFrom(ns nodes, clause string) {
	for i := range ns {
		begun := ns.clauseAt(i)
		clause = cmp.Or(begun, clause)
		if s.passed = s.passed || ns[i].cursor; beginsSource(clause, begun, &ns[i]) {
			s.readSource(ns[i+1:])
		}
	}
}

// beginsSource reports whether a table comes after n, which lies in clause and may have begun it.
func beginsSource(clause, begun string, n *node) bool {
	return begun == "from" || begun == "join" || begun == "table" ||
		n.Is(",") && (clause == "from" || clause == "join" || clause == "on" || clause == "using")
}

// readSource reads the name or subquery that ns begins with, and its alias.
func (s *scope) readSource(ns nodes) {
	i := 0
	if ns.at(i).Is("lateral", "only") {
		i++
	}
	src := source{table: &catalog.Table{}, earlier: !s.passed}
	var query nodes
	switch first := ns.at(i); {
	case first.Is("(") && !first.inner.isQuery():
		s.readSource(first.inner)
		s.readFrom(first.inner, "from")
		return
	case first.Is("(") && first.cursor:
		return // a subquery cannot see itself
	case first.Is("("):
		query = first.inner
	case first.isName() && !first.cursor:
		name := sqltext.TableName{Name: first.Name()}
		for ; ns.at(i + 1).Is("."); i += 2 {
			name = sqltext.TableName{Schema: name.Name, Name: ns.at(i + 2).Name()}
		}
		src.alias, src.table = name.Name, cmp.Or(s.find(name), src.table)
		if ns.at(i + 1).Is("(") { // a function's arguments
			i++
		}
	default:
		return
	}
	if i++; ns.at(i).Is("as") {
		i++
	}
	var names nodes
	if alias := ns.at(i); alias.isName() && !alias.cursor {
		src.alias, names = alias.Name(), ns.at(i+1).inner
	}
	if query != nil || names != nil {
		src.table = s.derive(query, names)
	}
	s.sources = append(s.sources, src)
}

// find returns nil for an unknown table.
func (s *scope) find(name sqltext.TableName) *catalog.Table {
	for in := s; in != nil && name.Schema == ""; in = in.outer {
		if cte := in.ctes[name.Name]; cte != nil {
			return cte
		}
	}
	return s.index.table(name)
}

// allCTEs returns the names from every WITH in reach, from the inside out.
func (s *scope) allCTEs() (names []string) {
	for ; s != nil; s = s.outer {
		names = append(names, slices.Sorted(maps.Keys(s.ctes))...)
	}
	return names
}

// derive returns a table with the columns of a subquery, or with the listed names if there are any.
func (s *scope) derive(query, names nodes) *catalog.Table {
	table := &catalog.Table{}
	for i := range names {
		if names[i].isName() && (i == 0 || names[i-1].Is(",")) {
			table.Columns = append(table.Columns, catalog.Column{Name: names[i].Name()})
		}
	}
	if names == nil && s.depth < mostDepth {
		table.Columns = s.enter(query, 0, s.depth+1).outputs(query.branch(0))
	}
	return table
}

// outputs returns the columns of a select list that have a name.
func (s *scope) outputs(query nodes) []catalog.Column {
	start := slices.IndexFunc(query, func(n node) bool { return n.Is("select") })
	var columns []catalog.Column
	for i := start + 1; start >= 0 && i < len(query) && query.clauseAt(i) == "" && len(columns) < mostColumns; i++ {
		if i+1 < len(query) && !query[i+1].Is(",") && query.clauseAt(i+1) == "" {
			continue // the last token of an item gives its name
		}
		switch last, before := &query[i], query.at(i-1); {
		case last.Is("*"):
			for _, src := range s.sources {
				if len(columns) < mostColumns && (!before.Is(".") || query.at(i-2).Name() == src.alias) {
					columns = append(columns, src.table.Columns...)
				}
			}
		case last.cursor:
		case last.isName() && before.Is("::") && query.at(i-2).isName():
			columns = append(columns, catalog.Column{Name: query[i-2].Name()})
		case last.isName():
			columns = append(columns, catalog.Column{Name: last.Name()})
		case last.Is("(") && before.isName():
			columns = append(columns, catalog.Column{Name: before.Name()})
		}
	}
	return columns
}
