package suite

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"peekq/internal/catalog"
	"peekq/internal/fault"
	"peekq/internal/result"
	"peekq/internal/result/value"
	"peekq/internal/session"
	"peekq/internal/sqlstream"
	"peekq/internal/sqltext"
	"peekq/internal/term"
	"peekq/internal/yamlfile"
)

const initHeader = `# Made from the catalogue of %s. Run it with: peekq check FILE
#
# The server judges every row. Add what the catalogue cannot know, such as:
#   where: placed_at > now() - interval '7 days'     beside table, to judge fewer rows
#   each: {total: {min: 0}, status: {in: [new, paid]}}
#   always: [shipped_at IS NULL OR shipped_at >= placed_at]
#   same_as: PROFILE   or   snapshot: FILE.jsonl
checks:
`

// Init returns a suite that holds on the server as it is now: the columns, NOT NULL,
// keys and references of the named tables, or of all.
func (r *Runner) Init(ctx context.Context, names []string) ([]byte, error) {
	server, err := session.Open(r.Console, r.Options)
	if err != nil {
		return nil, err
	}
	defer server.Close()
	if r.Timeout > 0 {
		var cancel func()
		ctx, cancel = withTimeout(ctx, r.Timeout)
		defer cancel()
	}
	target, c := server.Target(), catalog.New(server)
	tables, err := findTables(ctx, c, names)
	if err != nil {
		return nil, err
	}
	w := &initWriter{server: server, tables: map[sqltext.TableName]*catalog.Table{}, probes: map[sqltext.TableName]probe{}, names: map[string]bool{}}
	if w.gaps, err = c.KeyGaps(ctx); err != nil {
		return nil, err
	}
	for _, table := range tables {
		w.tables[table.Name] = table
	}
	fmt.Fprintf(&w.text, initHeader, term.Escape(target))
	for _, table := range tables {
		if err := w.table(ctx, table, len(names) > 0); err != nil {
			return nil, err
		}
		if w.text.Len() > yamlfile.MaxBytes {
			return nil, fault.New(fault.Usage, "%d tables make a suite that is too large for one file", len(tables)).
				WithHint("name the tables that matter: peekq check --init TABLE...")
		}
	}
	if len(w.names) == 0 {
		return nil, fault.New(fault.Failed, "%s has no table that this role can read", target)
	}
	return []byte(w.text.String()), nil
}

func findTables(ctx context.Context, c *catalog.Catalog, names []string) (tables []*catalog.Table, err error) {
	if len(names) == 0 {
		tables, err = c.Load(ctx)
		// A partition's rows are judged with its parent's.
		return slices.DeleteFunc(tables, func(t *catalog.Table) bool { return t.Kind == catalog.KindPartition }), err
	}
	for _, name := range names {
		table, err := c.Table(ctx, name)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(tables, func(t *catalog.Table) bool { return t.Name == table.Name }) {
			tables = append(tables, table)
		}
	}
	return tables, nil
}

type initWriter struct {
	server catalog.Runner
	tables map[sqltext.TableName]*catalog.Table
	gaps   map[sqltext.TableName]catalog.KeyGap
	probes map[sqltext.TableName]probe
	names  map[string]bool // of the checks written
	text   strings.Builder
}

func (w *initWriter) printf(format string, args ...any) { fmt.Fprintf(&w.text, format, args...) }

// probe is what a first look at a table shows.
type probe struct {
	hasRows bool
	columns []result.Column       // as a result has them, in which a domain is its base type
	refusal *sqlstream.QueryError // why it cannot be read
}

// look reads at most one row, and none of a view or a foreign table, which may be slow to give it.
func (w *initWriter) look(ctx context.Context, name sqltext.TableName) (probe, error) {
	if p, known := w.probes[name]; known {
		return p, nil
	}
	limit := 1
	if table := w.tables[name]; table != nil && isRemoteOrView(table) {
		limit = 0
	}
	var (
		rows result.Table
		p    probe
	)
	sql := fmt.Sprintf(`SELECT (SELECT 1 FROM %s LIMIT %d) AS "has rows", t.* FROM (SELECT 1) AS "one row" LEFT JOIN %[1]s AS t ON false`, name, limit)
	err := w.server.Run(ctx, sqlstream.Request{SQL: sql, Limit: 1}, &rows)
	if refusal, ok := errors.AsType[*sqlstream.QueryError](err); ok && !isRetryable(refusal) {
		p.refusal, err = refusal, nil
	}
	if rows.Len() > 0 && len(rows.Columns) > 0 {
		p.hasRows, p.columns = !rows.At(0, nil)[0].IsNull(), rows.Columns[1:]
	}
	w.probes[name] = p
	return p, err
}

func isRemoteOrView(t *catalog.Table) bool {
	return t.Kind == catalog.KindView || t.Kind == catalog.KindForeign
}

// table writes a table's checks. One that cannot be read is an error if the user named it, and else a comment.
func (w *initWriter) table(ctx context.Context, t *catalog.Table, named bool) error {
	name := t.ShortName().String()
	p, err := w.look(ctx, t.Name)
	switch readable := p.refusal == nil; {
	case err != nil:
		return err
	case !readable && named:
		return fmt.Errorf("reading %s: %w", name, p.refusal)
	case !readable:
		w.printf("  # %s is left out: reading it gave the error %.20s.\n", term.Escape(name), term.Escape(p.refusal.Code))
		return nil
	}
	w.names[name] = true
	w.printf("  - name: %s\n    table: %s\n    expect:\n", scalar(name), expandable(name))
	var columns []string
	for _, column := range t.Columns {
		columns = append(columns, scalar(column.Name)+": "+expandable(parseType(column.Type).shortest()))
	}
	w.printf("      columns: {%s}\n", wrap(columns))
	if isRemoteOrView(t) {
		return nil
	}
	if p.hasRows {
		w.printf("      rows: {min: 1}\n")
	} else {
		w.printf("      rows: {min: 0} # it is empty now\n")
	}
	if w.gaps[t.Name].Inherited {
		w.each(t, nil, nil)
		w.printf("      # Its keys are left out, since they do not cover the tables that inherit from it.\n")
		return nil
	}
	keys, err := w.checkableKeys(ctx, t)
	if err != nil {
		return err
	}
	unique := t.Unique
	if t.PrimaryKey != nil {
		unique = append([][]string{t.PrimaryKey}, unique...)
	}
	keys = w.each(t, unique, keys)
	if t.KeysHidden {
		w.printf("      # The catalogue hides this table's keys from this role.\n")
	}
	for _, columns := range unique {
		if len(columns) > 1 {
			list := columnSQL(columns, "", ", ")
			w.query(fmt.Sprintf("%s has each (%s) once", name, list),
				fmt.Sprintf("SELECT %s, count(*) AS \"number of rows\" FROM %s WHERE %s GROUP BY %[1]s HAVING count(*) > 1", list, name, columnSQL(columns, " IS NOT NULL", " AND ")))
		}
	}
	for _, key := range keys {
		var joins []string
		for i, column := range key.Columns {
			joins = append(joins, "parent."+sqltext.QuoteNameIfNeeded(key.References[i])+" = child."+sqltext.QuoteNameIfNeeded(column))
		}
		list := columnSQL(key.Columns, "", ", ")
		w.query(fmt.Sprintf("%s (%s) references %s", name, list, key.Table),
			fmt.Sprintf("SELECT %s FROM %s AS child WHERE %s AND NOT EXISTS (SELECT 1 FROM %s AS parent WHERE %s)",
				list, name, columnSQL(key.Columns, " IS NOT NULL", " AND "), key.Table, strings.Join(joins, " AND ")))
	}
	return nil
}

// checkableKeys returns the foreign keys that are known to hold, and notes the others.
func (w *initWriter) checkableKeys(ctx context.Context, t *catalog.Table) (keys []catalog.ForeignKey, err error) {
	for _, key := range t.ForeignKeys {
		parent, err := w.look(ctx, key.Table)
		if err != nil {
			return nil, err
		}
		filtered := w.gaps[key.Table].Filtered
		if known := w.tables[key.Table]; known != nil {
			key.Table = known.ShortName()
		}
		switch reference := term.Escape(fmt.Sprintf("(%s) to %s", strings.Join(key.Columns, ", "), key.Table)); {
		case key.NotValid:
			w.printf("      # The reference from %s is left out, since it is NOT VALID.\n", reference)
		case parent.refusal != nil:
			w.printf("      # The reference from %s is left out, since this role cannot read that table.\n", reference)
		case filtered:
			w.printf("      # The reference from %s is left out, since row security may hide rows of that table.\n", reference)
		default:
			keys = append(keys, key)
		}
	}
	return keys, nil
}

// each writes the rules on single columns, and returns the foreign keys that those do not cover.
func (w *initWriter) each(t *catalog.Table, unique [][]string, keys []catalog.ForeignKey) []catalog.ForeignKey {
	heading := "      each:\n"
	for _, column := range t.Columns {
		var rules []string
		only := func(columns []string) bool { return slices.Equal(columns, []string{column.Name}) }
		// A JSON column may hold JSON's null, which not_null refuses too.
		notNull := column.NotNull && !slices.ContainsFunc(w.probes[t.Name].columns, func(c result.Column) bool {
			return c.Name == column.Name && value.ClassOf(c.Type) == value.JSON
		})
		if notNull {
			rules = append(rules, "not_null: true")
		}
		if isUnique := slices.ContainsFunc(unique, only); isUnique && notNull {
			rules = append(rules, "unique: true")
		} else if isUnique {
			rules = append(rules, "unique: true, nullable: true")
		}
		if i := slices.IndexFunc(keys, func(key catalog.ForeignKey) bool { return only(key.Columns) }); i >= 0 {
			rules = append(rules, "references: "+expandable(keys[i].Table.String()+"."+sqltext.QuoteNameIfNeeded(keys[i].References[0])))
			keys = slices.Delete(keys, i, i+1)
		}
		if rules != nil {
			w.printf("%s        %s: {%s}\n", heading, scalar(column.Name), strings.Join(rules, ", "))
			heading = ""
		}
	}
	return keys
}

// query writes a check that sql gives no rows.
func (w *initWriter) query(name, sql string) {
	if strings.Contains(sql, "${") {
		w.printf("  # The check that %s is left out, since a suite's SQL cannot hold ${.\n", term.Escape(name))
	} else if !w.names[name] {
		w.names[name] = true
		w.printf("  - name: %s\n    sql: %s\n    expect: {rows: 0}\n", scalar(name), scalar(sql))
	}
}

func columnSQL(columns []string, suffix, separator string) string {
	parts := make([]string, len(columns))
	for i, column := range columns {
		parts[i] = sqltext.QuoteNameIfNeeded(column) + suffix
	}
	return strings.Join(parts, separator)
}
