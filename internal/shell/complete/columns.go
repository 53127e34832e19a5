package complete

import (
	"cmp"
	"slices"
	"strings"

	"peekq/internal/catalog"
	"peekq/internal/shell/editor"
	"peekq/internal/sqltext"
)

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
		columns = append(columns, s.ownColumns()...)
		for _, src := range s.sources {
			if src.alias != "" {
				aliases = append(aliases, named(src.alias, cmp.Or(src.table.Name.Name, "alias")))
			}
		}
	}
	return [][]candidate{columns, aliases}
}

// ownColumns writes a name that two sources share with its alias, as SQL needs.
func (s *scope) ownColumns() []candidate {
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
			if name := src.table.Columns[i].Name; uses[name] > 1 {
				c.Text = src.qualify(name)
			}
			columns = append(columns, c)
		}
	}
	return columns
}

// selected returns what the select list has, for GROUP BY and ORDER BY. One of
// columns stays as it is there, with its alias if it needs one.
func (p place) selected(columns []candidate) []candidate {
	outputs := columnsOf(&catalog.Table{Columns: p.outputs(p.query)})
	byKey := map[string][]candidate{}
	for _, c := range columns {
		byKey[c.key] = append(byKey[c.key], c)
	}
	var all []candidate
	seen := map[string]bool{}
	for _, output := range outputs {
		switch same := byKey[output.key]; {
		case seen[output.key]:
		case same != nil:
			all = append(all, same...)
		case p.clause != "group" || !slices.Contains([]string{"count", "sum", "avg", "min", "max"}, output.key):
			all = append(all, output)
		}
		seen[output.key] = true
	}
	return all
}

// sharedColumns returns the columns that the last source before the cursor has in common with an earlier one, for USING.
func (s *scope) sharedColumns() []candidate {
	sources := s.earlier()
	if len(sources) == 0 {
		return nil
	}
	earlier := map[string]bool{}
	for _, src := range sources[:len(sources)-1] {
		for _, column := range src.table.Columns {
			earlier[strings.ToLower(column.Name)] = true
		}
	}
	return slices.DeleteFunc(columnsOf(sources[len(sources)-1].table), func(c candidate) bool { return !earlier[c.key] })
}

// guessColumns serves a select list that is written before its FROM. It returns the
// columns of the first few tables whose names begin with alias, or have it as their initials.
func (x *Index) guessColumns(alias string) (columns []candidate) {
	const mostTables = 5
	found := 0
	for _, c := range x.tables {
		if alias == "" || found == mostTables {
			break
		}
		if !strings.HasPrefix(c.key, alias[:1]) || !strings.HasPrefix(c.key, alias) && initials(c.key) != alias {
			continue
		}
		name, _ := sqltext.ParseTableName(c.Text)
		for _, column := range columnsOf(x.byName[name]) {
			column.Note = c.Text
			columns = append(columns, column)
		}
		found++
	}
	return columns
}

func initials(name string) (letters string) {
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '_' || r == ' ' }) {
		letters += word[:1]
	}
	return letters
}

// expandStar returns the list of columns that the * before the cursor stands for.
func (p place) expandStar() []editor.Item {
	var columns []candidate
	separator := ", "
	if p.at--; p.before(1).Is(".") {
		columns, separator = columnsOf(p.qualifier()), ", "+p.before(2).Text+"."
	} else if p.before(1).Is("select", "distinct", ",") {
		columns = p.ownColumns()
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
