package catalog

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"peekq/internal/fault"
	"peekq/internal/human"
	"peekq/internal/sqltext"
)

// Tables returns the tables whose names hold pattern, in any case, by schema and name.
// They have no columns or keys. In pattern, * is any text, and a dot brings the schema in.
func (c *Catalog) Tables(ctx context.Context, pattern string) ([]*Table, error) {
	pattern = strings.ToLower(pattern)
	tables, err := either(c, func(d *dialect) ([]*Table, error) {
		return c.readTables(ctx, d.tables, tablesWidth, userTables().like(pattern[strings.LastIndexByte(pattern, '.')+1:]))
	})
	return slices.DeleteFunc(tables, func(t *Table) bool { return !matches(t.Name, pattern) }), err
}

func matches(name sqltext.TableName, pattern string) bool {
	text, found := name.Name, true
	if strings.Contains(pattern, ".") {
		text = name.Schema + "." + name.Name
	}
	text = strings.ToLower(text)
	for part := range strings.SplitSeq(pattern, "*") {
		if _, text, found = strings.Cut(text, part); !found {
			break
		}
	}
	return found
}

// Load returns every table outside PostgreSQL's own schemas, with its columns and keys.
func (c *Catalog) Load(ctx context.Context) ([]*Table, error) { return c.load(ctx, userTables()) }

// LoadSystem is Load for pg_catalog and information_schema.
func (c *Catalog) LoadSystem(ctx context.Context) ([]*Table, error) {
	return c.load(ctx, filter{}.and("table_schema IN ('pg_catalog', 'information_schema')"))
}

func (c *Catalog) load(ctx context.Context, f filter) ([]*Table, error) {
	return either(c, func(d *dialect) ([]*Table, error) {
		return c.readTables(ctx, d.withContents(), widestPart+1, f.inOrder())
	})
}

const nameHint = `write a name as SQL does, such as orders or sales."Order Lines"; on a command line, put that in single quotes`

// Table returns one table with its columns and keys. It reads text as SQL does.
func (c *Catalog) Table(ctx context.Context, text string) (*Table, error) {
	name, ok := sqltext.ParseTableName(text)
	if !ok {
		return nil, fault.New(fault.Usage, "want a table's name, got %.80q", text).WithHint("%s", nameHint)
	}
	table, err := either(c, func(d *dialect) (*Table, error) {
		// Its namesakes on the search path tell which is visible.
		f := filter{}.and("table_name = %s AND (table_schema = %s OR "+d.onPath+")", name.Name, name.Schema)
		found, err := c.readTables(ctx, d.withContents(), widestPart+1, f)
		i := slices.IndexFunc(found, func(t *Table) bool { return t.Name.Schema == name.Schema || name.Schema == "" && t.Visible })
		if err != nil || i < 0 {
			return nil, err
		}
		return found[i], nil
	})
	if err == nil && table == nil {
		err = c.noSuchTable(ctx, name)
	}
	return table, err
}

func (c *Catalog) noSuchTable(ctx context.Context, name sqltext.TableName) error {
	tables, err := c.Tables(ctx, "")
	if err != nil {
		return err
	}
	// Of equal names, the one in the schema that was meant comes first.
	rank := func(t *Table) int {
		return slices.Index([]bool{strings.EqualFold(t.Name.Schema, name.Schema), t.Visible, true}, true)
	}
	slices.SortStableFunc(tables, func(a, b *Table) int { return rank(a) - rank(b) })
	names := make([]string, len(tables))
	for i, t := range tables {
		names[i] = t.Name.Name
	}
	missing := fault.New(fault.Failed, "there is no table %s", name)
	if i := slices.Index(names, human.Nearest(name.Name, names)); i >= 0 {
		return missing.WithHint("did you mean %s?", tables[i].ShortName())
	}
	return missing.WithHint("`peekq tables` lists them")
}

// Functions returns the names of the functions that a query can call, in order.
func (c *Catalog) Functions(ctx context.Context) ([]string, error) {
	return either(c, func(d *dialect) (names []string, err error) {
		err = c.each(ctx, d.functions, nil, 1, func(row []string) { names = append(names, row[0]) })
		return names, whole(err)
	})
}

// The numbers of columns that a dialect's queries have after the first three.
const (
	tablesWidth, columnsWidth, keysWidth = 4, 5, 7
	widestPart                           = keysWidth
)

// withContents joins the queries for tables, columns and keys into one, which saves two
// requests and sees one moment. Their columns are cast to text, and a last one names the query.
func (d *dialect) withContents() string {
	var ctes, branches []string
	for _, part := range []struct {
		name, sql string
		width     int
	}{{"tables", d.tables, tablesWidth}, {"columns", d.columns, columnsWidth}, {"keys", d.keys, keysWidth}} {
		var names, texts string
		for i := range widestPart {
			name := "NULL"
			if i < part.width {
				name = "c" + strconv.Itoa(i)
				names += ", " + name
			}
			texts += fmt.Sprintf("CAST(%s AS text) AS c%d, ", name, i)
		}
		ctes = append(ctes, fmt.Sprintf("all_%s (table_schema, table_name, position%s) AS (%s)", part.name, names, part.sql))
		branches = append(branches, fmt.Sprintf("SELECT table_schema, table_name, CAST(position AS integer) AS position, %s'%s' AS part FROM all_%[2]s", texts, part.name))
	}
	return "WITH " + strings.Join(ctes, ",\n") + "\n" + strings.Join(branches, "\nUNION ALL ")
}

// readTables runs a dialect's tables or its withContents. Of the tables with one name, it marks the first
// on the search path as visible. That is several times quicker than asking pg_table_is_visible for each.
func (c *Catalog) readTables(ctx context.Context, query string, width int, f filter) (tables []*Table, err error) {
	type place struct {
		table *Table
		rank  int
	}
	first := map[string]place{}
	err = c.eachTable(ctx, query, f, width, func(name sqltext.TableName, rows [][]string) {
		t := &Table{Name: name}
		if width > tablesWidth {
			t.addColumns(partOf(rows, "columns"))
			t.addKeys(partOf(rows, "keys"))
			if rows = partOf(rows, "tables"); rows == nil {
				return // information_schema's views do not all list the same tables
			}
		}
		row := rows[0]
		t.Kind, t.Comment = Kind(row[0]), row[3]
		if estimate, err := strconv.ParseInt(row[2], 10, 64); err == nil {
			t.Rows = &estimate
		}
		rank, _ := strconv.Atoi(row[1]) // NULL counts as 0
		if earlier, ok := first[name.Name]; rank > 0 && (!ok || rank < earlier.rank) {
			first[name.Name] = place{t, rank}
		}
		tables = append(tables, t)
	})
	for _, p := range first {
		p.table.Visible = true
	}
	return tables, err
}

func partOf(rows [][]string, name string) (part [][]string) {
	for _, row := range rows {
		if row[widestPart] == name {
			part = append(part, row)
		}
	}
	return part
}

func (t *Table) addColumns(rows [][]string) {
	t.Columns = slices.Grow(t.Columns, len(rows))
	for _, row := range rows {
		t.Columns = append(t.Columns, Column{Name: row[0], Type: row[1], NotNull: row[2] == "true", Default: row[3], Comment: row[4]})
	}
}

func (t *Table) addKeys(rows [][]string) {
	// The rows come by position, which each key's columns keep.
	byKey := func(a, b []string) int { return cmp.Or(strings.Compare(a[1], b[1]), strings.Compare(a[0], b[0])) }
	slices.SortStableFunc(rows, byKey)
	var key ForeignKey
	for i, row := range rows {
		key.Columns, key.References = append(key.Columns, row[2]), append(key.References, row[5])
		if i+1 < len(rows) && byKey(row, rows[i+1]) == 0 {
			continue
		}
		key.Table, key.NotValid = sqltext.TableName{Schema: row[3], Name: row[4]}, row[6] == "true"
		switch kind := row[1]; {
		case kind == "PRIMARY KEY":
			t.PrimaryKey = key.Columns
		case kind == "UNIQUE":
			t.Unique = append(t.Unique, key.Columns)
		case key.Table.Name != "":
			t.ForeignKeys = append(t.ForeignKeys, key)
		default:
			t.KeysHidden = true
		}
		key = ForeignKey{}
	}
}
