package catalog

import (
	"context"
	"fmt"
	"strings"

	"peekq/internal/fault"
	"peekq/internal/result"
	"peekq/internal/sqlstream"
	"peekq/internal/sqltext"
)

// List is a kind of thing besides tables that pg_catalog can list. Its value is the noun for one.
type List string

// The lists.
const (
	Schemas   List = "schema"
	Databases List = "database"
	Indexes   List = "index"
	Functions List = "function"
	Types     List = "type"
)

// sql selects text only, and begins with the schema and the name. As in psql,
// PostgreSQL's own things are listed only if $1 says that a pattern was given.
func (l List) sql() string {
	const wanted = ` ($1 OR n.nspname <> 'information_schema' AND n.nspname !~ '^pg_') ORDER BY 1, 2`
	switch l {
	case Schemas:
		return `SELECT NULL AS schema, n.nspname AS name, pg_catalog.pg_get_userbyid(n.nspowner) AS owner,
  pg_catalog.obj_description(n.oid, 'pg_namespace') AS comment
FROM pg_catalog.pg_namespace n WHERE` + wanted
	case Databases:
		return `SELECT NULL AS schema, d.datname AS name, pg_catalog.pg_get_userbyid(d.datdba) AS owner,
  pg_catalog.pg_encoding_to_char(d.encoding) AS encoding, pg_catalog.shobj_description(d.oid, 'pg_database') AS comment
FROM pg_catalog.pg_database d WHERE $1 OR NOT d.datistemplate ORDER BY 2`
	case Indexes:
		return `SELECT n.nspname AS schema, c.relname AS name, i.indrelid::pg_catalog.regclass::text AS "table",
  CASE WHEN i.indisunique THEN 'unique ' ELSE '' END || substring(pg_catalog.pg_get_indexdef(c.oid) FROM ' USING (.*)') AS definition
FROM pg_catalog.pg_index i JOIN pg_catalog.pg_class c ON c.oid = i.indexrelid
  JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace WHERE` + wanted
	case Types: // without arrays, and the row types of tables
		return `SELECT n.nspname AS schema, t.typname AS name,
  CASE t.typtype WHEN 'e' THEN 'enum' WHEN 'd' THEN 'domain' WHEN 'c' THEN 'composite' WHEN 'r' THEN 'range' WHEN 'm' THEN 'multirange' ELSE 'base' END AS kind,
  CASE t.typtype WHEN 'd' THEN pg_catalog.format_type(t.typbasetype, t.typtypmod)
    WHEN 'e' THEN (SELECT string_agg(quote_literal(enumlabel), ', ' ORDER BY enumsortorder) FROM pg_catalog.pg_enum WHERE enumtypid = t.oid)
    WHEN 'c' THEN (SELECT string_agg(quote_ident(attname) || ' ' || pg_catalog.format_type(atttypid, atttypmod), ', ' ORDER BY attnum)
      FROM pg_catalog.pg_attribute WHERE attrelid = t.typrelid AND NOT attisdropped) END AS definition
FROM pg_catalog.pg_type t JOIN pg_catalog.pg_namespace n ON n.oid = t.typnamespace LEFT JOIN pg_catalog.pg_class c ON c.oid = t.typrelid
WHERE t.typarray <> 0 AND coalesce(c.relkind, 'c') = 'c' AND` + wanted
	default:
		return `SELECT n.nspname AS schema, p.proname AS name,
  pg_catalog.pg_get_function_arguments(p.oid) AS arguments, pg_catalog.pg_get_function_result(p.oid) AS returns
FROM pg_catalog.pg_proc p JOIN pg_catalog.pg_namespace n ON n.oid = p.pronamespace WHERE p.prokind <> 'p' AND` + wanted + ", 3"
	}
}

// List prints the things of one kind whose names hold pattern, which is read as for Tables.
func (p Printer) List(ctx context.Context, list List, pattern string) error {
	return p.print(ctx, string(list), func(ctx context.Context) (answer, error) {
		request := sqlstream.Request{SQL: list.sql(), Params: fmt.Appendf(nil, "[%t]", pattern != ""), Limit: sqlstream.AllRows}
		found := &listing{pattern: strings.ToLower(pattern), qualified: list != Schemas && list != Databases}
		err := p.Catalog.server.Run(ctx, request, found)
		if isDeclined(err) { // as plain text, so that no caret points into SQL that the user never wrote
			return nil, fault.New(fault.Failed, "this list needs pg_catalog, which the server declines (%s)", strings.SplitN(err.Error(), "\n", 2)[0])
		}
		return found, err
	})
}

// listing is a Writer that keeps the rows of a List that match its pattern.
type listing struct {
	pattern   string
	qualified bool // its things have a schema
	table     result.Table
}

func (l *listing) Begin(columns []result.Column) error {
	if len(columns) < 2 {
		return errStrangeAnswer()
	}
	if !l.qualified {
		columns = columns[1:]
	}
	return l.table.Begin(columns)
}

func (l *listing) Row(row result.Row) error {
	if matches(sqltext.TableName{Schema: row[0].String(), Name: row[1].String()}, l.pattern) {
		l.table.Add(row[len(row)-len(l.table.Columns):])
	}
	return nil
}

func (l *listing) result() result.Table { return l.table }

func (l *listing) show(_ context.Context, o *overview) error {
	strips := make([]*strip, len(l.table.Columns))
	for i, column := range l.table.Columns {
		strips[i] = &strip{name: column.Name}
	}
	for _, row := range l.table.All() {
		for i, cell := range row {
			if cell.IsNull() {
				strips[i].add("", 0)
			} else {
				strips[i].add(oneLine(cell.String()), 0)
			}
		}
	}
	if l.qualified { // the name leads, as it does when the other strips fold under it
		strips[0], strips[1] = strips[1], strips[0]
	}
	o.table(strips[0], strips[1:]...)
	return nil
}
