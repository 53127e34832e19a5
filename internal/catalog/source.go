package catalog

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"peekq/internal/fault"
	"peekq/internal/result"
	"peekq/internal/result/value"
	"peekq/internal/sqlstream"
	"peekq/internal/sqltext"
)

// source is a table or a query whose rows are to be summed up.
type source struct {
	server   Runner
	subquery string // in parentheses
	params   jsontext.Value
	columns  []*sourceColumn
	large    bool // it is a table of the server's own, with many rows
	moved    bool // its distribution was drawn from other rows than its figures
	sqlite   bool // the server is the demo
	bytewise bool // texts are known to be equal only if their bytes are
}

type sourceColumn struct {
	result.Column
	typeName  string
	alias     string // its name in our SQL, since its own may be long or repeated
	sortable  bool   // the server can order its values, and so tell equal ones
	collation string // known only once columns have to be stacked
	figures
	distribution
}

// subqueryFor returns the rows that text stands for as a subquery, with their table if it names one.
func (c *Catalog) subqueryFor(ctx context.Context, text string) (string, *Table, error) {
	if sqltext.IsQuery(text) {
		subquery, err := sqltext.Subquery(text)
		if err != nil {
			return "", nil, fault.Wrap(fault.Usage, err)
		}
		return subquery, nil, nil
	}
	if _, ok := sqltext.ParseTableName(text); !ok {
		return "", nil, fault.New(fault.Usage, "want a table's name or a SELECT, got %.80q", text).WithHint("%s", nameHint)
	}
	table, err := c.Table(ctx, text)
	if err != nil {
		return "", nil, err
	}
	return "(SELECT * FROM " + table.Name.String() + ")", table, nil
}

// openSource finds the columns of the table or query in request.SQL. It reads no rows, except on the demo.
func (c *Catalog) openSource(ctx context.Context, request sqlstream.Request) (*source, error) {
	subquery, table, err := c.subqueryFor(ctx, request.SQL)
	if err != nil {
		return nil, err
	}
	s := &source{server: c.server, subquery: subquery, params: request.Params}
	s.large = table != nil && table.Kind != KindForeign && table.Rows != nil && *table.Rows >= largeTable
	if err := s.findColumns(ctx, 0); err != nil {
		return nil, err
	}
	if err := c.nameTypes(ctx, s.columns, table); err != nil {
		return nil, err
	}
	if c.fellBack.Load() {
		if s.sqlite, err = s.accepts(ctx, "SELECT sqlite_version() AS v", nil); err != nil {
			return nil, err
		}
	}
	if s.sqlite { // it has types for values only, so the demo needs to see some
		const sample = 10_000
		return s, cmp.Or(s.findColumns(ctx, sample), c.nameTypes(ctx, s.columns, table))
	}
	if slices.ContainsFunc(s.columns, func(c *sourceColumn) bool { return isText(c.Type) }) {
		if s.bytewise, err = c.comparesBytewise(ctx); err != nil {
			return nil, err
		}
	}
	return s, s.findSortable(ctx)
}

func (c *Catalog) comparesBytewise(ctx context.Context) (bool, error) {
	return either(c, func(d *dialect) (bytewise bool, err error) {
		if bytewise = d.looseCollations != ""; bytewise {
			err = whole(c.each(ctx, d.looseCollations, nil, 1, func([]string) { bytewise = false }))
		}
		return bytewise, err
	})
}

func (s *source) run(ctx context.Context, sql string, w result.Writer) error {
	return whole(s.server.Run(ctx, sqlstream.Request{SQL: sql, Params: s.params, Limit: sqlstream.AllRows}, w))
}

// accepts reports whether the server runs sql.
func (s *source) accepts(ctx context.Context, sql string, params jsontext.Value) (bool, error) {
	err := s.server.Run(ctx, sqlstream.Request{SQL: sql, Params: params, Limit: 1}, result.Discard)
	if isDeclined(err) {
		return false, nil
	}
	return err == nil, whole(err)
}

// columnsOnly is a Writer that keeps no rows.
type columnsOnly struct{ result.Table }

func (*columnsOnly) Row(result.Row) error { return nil }

func (s *source) findColumns(ctx context.Context, rows int) error {
	var found columnsOnly
	err := s.run(ctx, fmt.Sprintf("SELECT * FROM %s AS source LIMIT %d", s.subquery, rows), &found)
	null := result.Cell("null")
	s.columns = nil
	for i, column := range found.Columns {
		s.columns = append(s.columns, &sourceColumn{Column: column, alias: "c" + strconv.Itoa(i+1), sortable: true,
			figures: figures{min: null, max: null, mean: null, median: null}})
	}
	return err
}

// nameTypes spells the types of columns as describe does. table is nil for a query.
func (c *Catalog) nameTypes(ctx context.Context, columns []*sourceColumn, table *Table) error {
	if table != nil {
		names := map[string]string{}
		for _, column := range table.Columns {
			names[column.Name] = column.Type
		}
		for _, column := range columns {
			column.typeName = cmp.Or(names[column.Name], column.Type.String())
		}
		return nil
	}
	ids := make([]string, len(columns))
	for i, column := range columns {
		ids[i] = strconv.FormatInt(int64(column.Type), 10)
	}
	names, err := either(c, func(d *dialect) (map[string]string, error) {
		names := map[string]string{}
		if d.typeNames == "" {
			return names, nil
		}
		return names, whole(c.each(ctx, d.typeNames, []string{"{" + strings.Join(ids, ",") + "}"}, 2, func(row []string) { names[row[0]] = row[1] }))
	})
	for i, column := range columns {
		column.typeName = cmp.Or(names[ids[i]], column.Type.String())
	}
	return err
}

// findSortable asks the server about each type that peekq does not know, such as
// an enum, a range or point. Trying is simpler than its rules, and needs no catalogue.
func (s *source) findSortable(ctx context.Context) error {
	// Only a record's values show whether its fields can be ordered.
	sortable := map[result.TypeID]bool{result.JSON: false, result.Point: false, result.Record: false, result.Record.Array(): false}
	for _, column := range s.columns {
		if _, known := sortable[column.Type]; !known && value.ClassOf(column.Type) == value.Other && !isText(column.Type) {
			sorts, err := s.accepts(ctx, s.with()+" SELECT 1 AS n FROM peekq_source ORDER BY "+column.alias+" LIMIT 0", s.params)
			if err != nil {
				return err
			}
			sortable[column.Type] = sorts
		}
		if sorts, known := sortable[column.Type]; known {
			column.sortable = sorts
		}
	}
	return nil
}

func isText(t result.TypeID) bool {
	const name, varchar = 19, 1043
	return t == result.Text || t == result.BPChar || t == varchar || t == name
}

// with starts a statement that has the source as peekq_source, and its columns under their aliases.
func (s *source) with() string {
	aliases := make([]string, len(s.columns))
	for i, column := range s.columns {
		aliases[i] = column.alias
	}
	return "WITH peekq_source (" + strings.Join(aliases, ",") + ") AS " + s.subquery
}
