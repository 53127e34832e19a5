package catalog

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"peekq/internal/fault"
	"peekq/internal/sqltext"
)

// filter picks tables by their schema and name. Text from a user or a server is always a parameter.
type filter struct {
	conditions []string
	params     []string
	sorted     bool // the server sorts the rows
}

// and returns f with one more condition, in which each %s stands for one of params.
func (f filter) and(condition string, params ...string) filter {
	markers := make([]any, len(params))
	for i := range params {
		markers[i] = "$" + strconv.Itoa(len(f.params)+i+1)
	}
	f.conditions, f.params = slices.Concat(f.conditions, []string{fmt.Sprintf(condition, markers...)}), slices.Concat(f.params, params)
	return f
}

// userTables leaves out PostgreSQL's own schemas. No other may begin with pg_.
func userTables() filter {
	return filter{}.and(`table_schema <> 'information_schema' AND table_schema NOT LIKE 'pg!_%%' ESCAPE '!'`)
}

func named(name sqltext.TableName) filter {
	return filter{}.and("table_name = %s AND table_schema = %s", name.Name, name.Schema)
}

// like keeps at least the tables whose own name matches a pattern in lower case. It looks
// only at ASCII letters and digits, since the server may know the case of no others.
func (f filter) like(pattern string) filter {
	words := strings.FieldsFunc(pattern, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	if len(words) == 0 {
		return f
	}
	return f.and("lower(table_name) LIKE %s", "%"+strings.Join(words, "%")+"%")
}

// from leaves out the tables that sort before name.
func (f filter) from(name sqltext.TableName) filter {
	return f.and("(table_schema, table_name) >= (%s, %s)", name.Schema, name.Name)
}

// inOrder has the server sort the rows, so that a long answer need not be held in memory.
func (f filter) inOrder() filter {
	f.sorted = true
	return f
}

func (f filter) apply(query string) string {
	sql := "SELECT * FROM (\n" + query + "\n) q WHERE " + strings.Join(f.conditions, " AND ")
	if f.sorted {
		sql += " ORDER BY table_schema, table_name, position"
	}
	return sql
}

// eachTable runs one of a dialect's queries. It gives use the rows of each table that f
// lets through, by schema, name and position, with the width columns that follow those.
func (c *Catalog) eachTable(ctx context.Context, query string, f filter, width int, use func(sqltext.TableName, [][]string)) error {
	group := grouper{use: use}
	if !f.sorted { // sorting here lets the server send each row as it finds it
		var rows [][]string
		err := c.each(ctx, f.apply(query), f.params, 3+width, func(row []string) { rows = append(rows, row) })
		if err == nil {
			slices.SortFunc(rows, func(a, b []string) int {
				return cmp.Or(slices.Compare(a[:2], b[:2]), len(a[2])-len(b[2]), strings.Compare(a[2], b[2]))
			})
			for _, row := range rows {
				group.add(row)
			}
			group.flush()
		}
		if fault.KindOf(err) != fault.Truncated {
			return err
		}
	}
	// Where the server truncates its answer, ask again from the table that was cut.
	for page := f.inOrder(); ; page = f.inOrder().from(group.name) {
		start := group.name
		err := c.each(ctx, page.apply(query), page.params, 3+width, group.add)
		if err == nil {
			group.flush()
		}
		if group.rows = nil; fault.KindOf(err) != fault.Truncated || group.name == start {
			return whole(err)
		}
	}
}

// grouper gathers sorted rows by their table.
type grouper struct {
	use  func(sqltext.TableName, [][]string)
	name sqltext.TableName
	rows [][]string
}

func (g *grouper) add(row []string) {
	if name := (sqltext.TableName{Schema: row[0], Name: row[1]}); name != g.name {
		g.flush()
		g.name = name
	}
	g.rows = append(g.rows, row[3:])
}

func (g *grouper) flush() {
	if g.rows != nil {
		g.use(g.name, g.rows)
	}
	g.rows = nil
}
