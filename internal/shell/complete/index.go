// Package complete suggests what may come at a place in a SQL statement, which
// need not be valid or finished. Start at NewIndex and Index.Complete.
package complete

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"peekq/internal/catalog"
	"peekq/internal/result"
	"peekq/internal/sqltext"
)

// Index is a catalogue arranged for quick look-ups. It never changes, so it can be
// built in the background. The zero Index knows only keywords.
type Index struct {
	byName    map[sqltext.TableName]*catalog.Table // a visible table is also there without its schema
	referrers map[sqltext.TableName][]*catalog.Table

	tables                      []candidate // those on the search path first
	inSchema                    map[string][]candidate
	schemas, columns, functions []candidate
	system                      *Index // PostgreSQL's own tables; nil until they are known

	typeNames map[result.TypeID]string
	labels    map[string][]candidate // of each enum, by its name
}

// NewIndex arranges tables, which may still lack their columns.
func NewIndex(tables []*catalog.Table) *Index {
	x := &Index{
		byName:    make(map[sqltext.TableName]*catalog.Table, 2*len(tables)),
		referrers: map[sqltext.TableName][]*catalog.Table{},
		inSchema:  map[string][]candidate{},
		tables:    make([]candidate, 0, len(tables)),
	}
	// Each list gets its size at once: collecting the garbage of growing it would delay the keys.
	sizes := map[string]int{}
	for _, table := range tables {
		sizes[table.Name.Schema]++
	}
	for schema, size := range sizes {
		x.inSchema[schema] = make([]candidate, 0, size)
	}
	var hidden []candidate
	columns := map[string]bool{}
	tables = slices.Clone(tables)
	slices.SortFunc(tables, func(a, b *catalog.Table) int {
		return cmp.Or(strings.Compare(a.Name.Name, b.Name.Name), strings.Compare(a.Name.Schema, b.Name.Schema))
	})
	for _, table := range tables {
		c := named(table.Name.Name, string(table.Kind))
		x.byName[table.Name], x.inSchema[table.Name.Schema] = table, append(x.inSchema[table.Name.Schema], c)
		if table.Visible {
			x.byName[sqltext.TableName{Name: table.Name.Name}], x.tables = table, append(x.tables, c)
		} else {
			c.Text = table.Name.String()
			hidden = append(hidden, c)
		}
		for _, key := range table.ForeignKeys {
			if others := x.referrers[key.Table]; len(others) == 0 || others[len(others)-1] != table {
				x.referrers[key.Table] = append(others, table)
			}
		}
		for _, column := range table.Columns {
			columns[column.Name] = true
		}
	}
	x.tables = append(x.tables, hidden...)
	for _, schema := range slices.Sorted(maps.Keys(x.inSchema)) {
		pack(x.inSchema[schema])
		c := named(schema, "schema")
		c.Text += "."
		x.schemas = append(x.schemas, c)
	}
	x.columns = make([]candidate, 0, len(columns))
	for _, column := range slices.Sorted(maps.Keys(columns)) {
		x.columns = append(x.columns, named(column, "column"))
	}
	pack(x.tables)
	pack(x.columns)
	return x
}

// With returns x with the names of functions, and with PostgreSQL's own tables. Those
// are offered last, and only by the start of their names, so as not to crowd out the user's.
func (x Index) With(functions []string, system []*catalog.Table) *Index {
	x.system = NewIndex(system)
	for i := range x.system.tables {
		x.system.tables[i].loose = false
	}
	// Short names first: count is wanted more often than col_description.
	for _, function := range slices.SortedFunc(slices.Values(functions), func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }) {
		x.functions = append(x.functions, word(function, "function"))
	}
	return &x
}

// WithTypes returns x with the database's own types.
func (x Index) WithTypes(types []catalog.Type) *Index {
	x.typeNames, x.labels = map[result.TypeID]string{}, map[string][]candidate{}
	for _, t := range types {
		x.typeNames[t.ID] = t.Name
		for _, label := range t.Labels {
			literal := "'" + strings.ReplaceAll(label, "'", "''") + "'"
			c := word(literal, t.Name)
			c.loose = true // so that it is found without its quote
			x.labels[t.Name] = append(x.labels[t.Name], c)
		}
	}
	return &x
}

// TypeNames returns the names of the types that WithTypes has added. The caller does not change it.
func (x *Index) TypeNames() map[result.TypeID]string { return x.typeNames }

// table returns nil for an unknown name.
func (x *Index) table(name sqltext.TableName) *catalog.Table {
	if table := x.byName[name]; table != nil || x.system == nil {
		return table
	}
	return x.system.byName[name]
}

func (x *Index) tablesIn(schema string) []candidate {
	if tables := x.inSchema[schema]; tables != nil || x.system == nil {
		return tables
	}
	return x.system.inSchema[schema]
}
