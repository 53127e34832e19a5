package catalog

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"peekq/internal/human"
	"peekq/internal/output"
	"peekq/internal/output/format"
	"peekq/internal/result"
	"peekq/internal/session"
	"peekq/internal/sqltext"
)

// Printer runs the commands tables, describe and stats, for the command line and the shell.
type Printer struct {
	Catalog *Catalog
	Console *session.Console
	Output  output.Options
	Keep    *result.Table // if set, it is replaced by each result that is whole
}

// answer is a command's result.
type answer struct {
	result.Table
	// brief, if set, is the result as a person on a terminal gets it.
	brief *result.Table
	// notes, if set, gives what follows the result on a terminal.
	notes func(context.Context, format.Options) ([]section, error)
}

func (p Printer) print(ctx context.Context, ask func(context.Context) (*answer, error)) error {
	return p.Console.Print(ctx, p.Output, func(ctx context.Context, out *output.Output) error {
		a, err := ask(ctx)
		if err != nil {
			return err
		}
		if p.Keep != nil {
			*p.Keep = a.Table
		}
		style, forPerson := out.ForPerson()
		shown := &a.Table
		if forPerson && a.brief != nil {
			shown = a.brief
		}
		if err := out.End(result.Copy(out, shown.Rows())); err != nil || !forPerson || a.notes == nil {
			return err
		}
		const pagerWidth = 160 // a pager scrolls sideways, and so has no width
		style.Width = cmp.Or(style.Width, pagerWidth)
		sections, err := a.notes(ctx, style)
		if err != nil {
			return err
		}
		return out.AddText(layOut(sections, style))
	})
}

// Tables lists the tables that Catalog.Tables finds; if kinds are given, only those of these kinds.
func (p Printer) Tables(ctx context.Context, pattern string, kinds ...Kind) error {
	return p.print(ctx, func(ctx context.Context) (*answer, error) {
		tables, err := p.Catalog.Tables(ctx, pattern)
		a := &answer{Table: result.Table{Columns: result.TextColumns("schema", "name", "kind", "rows", "comment")}}
		a.Columns[3].Type = result.Int8
		for _, t := range tables {
			if len(kinds) == 0 || slices.Contains(kinds, t.Kind) {
				row := result.TextsOrNulls(t.Name.Schema, t.Name.Name, string(t.Kind), "", t.Comment)
				if t.Rows != nil {
					row[3] = strconv.AppendInt(nil, *t.Rows, 10)
				}
				a.Add(row)
			}
		}
		return a, err
	})
}

// Describe lists a table's columns. On a terminal its indexes, constraints and so on follow.
func (p Printer) Describe(ctx context.Context, name string) error {
	var table *Table
	err := p.print(ctx, func(ctx context.Context) (_ *answer, err error) {
		if table, err = p.Catalog.Table(ctx, name); err != nil {
			return nil, err
		}
		notes := func(ctx context.Context, _ format.Options) ([]section, error) { return p.Catalog.details(ctx, table) }
		return &answer{Table: describeColumns(table), notes: notes}, nil
	})
	if err == nil && table.KeysHidden {
		p.Console.Note("%s has keys that are not shown: the server denies pg_catalog, and information_schema hides them from this role", table.ShortName())
	}
	return err
}

func describeColumns(t *Table) result.Table {
	table := result.Table{Columns: result.TextColumns("column", "type", "nullable", "default", "primary_key", "references", "comment")}
	table.Columns[2].Type, table.Columns[4].Type = result.Bool, result.Bool
	for _, column := range t.Columns {
		row := result.TextsOrNulls(column.Name, column.Type, "", column.Default, "", t.references(column.Name), column.Comment)
		row[2] = strconv.AppendBool(nil, !column.NotNull)
		if t.PrimaryKey != nil || !t.KeysHidden {
			row[4] = strconv.AppendBool(nil, slices.Contains(t.PrimaryKey, column.Name))
		}
		table.Add(row)
	}
	return table
}

// references spells the columns that column refers to, with a schema only if it is not t's own.
func (t *Table) references(column string) string {
	var targets []string
	for _, key := range t.ForeignKeys {
		if i := slices.Index(key.Columns, column); i >= 0 {
			if key.Table.Schema == t.Name.Schema && t.Visible {
				key.Table.Schema = ""
			}
			targets = append(targets, key.Table.String()+"."+sqltext.QuoteNameIfNeeded(key.References[i]))
		}
	}
	slices.Sort(targets)
	return strings.Join(slices.Compact(targets), ", ")
}

// details returns what there is to say about a table besides its columns.
func (c *Catalog) details(ctx context.Context, t *Table) ([]section, error) {
	about := section{heading: t.Name.String() + ": " + string(t.Kind)}
	if t.Rows != nil {
		about.heading += ", about " + human.Count(*t.Rows, "row")
	}
	about.notes = []note{{text: t.Comment}}
	rows, err := either(c, func(d *dialect) (all [][]string, err error) {
		err = c.eachTable(ctx, d.details, named(t.Name), 3, func(_ sqltext.TableName, rows [][]string) { all = rows })
		return all, err
	})
	slices.SortFunc(rows, slices.Compare)
	sections := []section{about}
	for number, heading := range []string{"Indexes", "Constraints", "Referenced by", "Partitioned by", "Partition of", "Definition"} {
		s := section{heading: heading}
		for _, row := range rows {
			if row[0] == strconv.Itoa(number) {
				s.notes = append(s.notes, note{row[1], row[2]})
			}
		}
		sections = append(sections, s)
	}
	return sections, err
}
