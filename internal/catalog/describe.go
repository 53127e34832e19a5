package catalog

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"peekq/internal/human"
	"peekq/internal/result"
	"peekq/internal/sqltext"
)

// Describe lists a table's columns. On a terminal its indexes, constraints and so on follow.
func (p Printer) Describe(ctx context.Context, name string) error {
	d := description{catalog: p.Catalog}
	err := p.print(ctx, "column", func(ctx context.Context) (_ answer, err error) {
		d.Table, err = p.Catalog.Table(ctx, name)
		return d, err
	})
	if err == nil && d.KeysHidden {
		p.Console.Note("%s has keys that are not shown: the server denies pg_catalog, and information_schema hides them from this role", d.ShortName())
	}
	return err
}

type description struct {
	*Table
	catalog *Catalog
}

func (d description) result() result.Table {
	table := result.Table{Columns: result.TextColumns("column", "type", "nullable", "default", "primary_key", "references", "comment")}
	table.Columns[2].Type, table.Columns[4].Type = result.Bool, result.Bool
	for _, column := range d.Columns {
		row := result.TextsOrNulls(column.Name, column.Type, "", column.Default, "", d.references(column.Name), column.Comment)
		row[2] = strconv.AppendBool(nil, !column.NotNull)
		if d.PrimaryKey != nil || !d.KeysHidden {
			row[4] = strconv.AppendBool(nil, slices.Contains(d.PrimaryKey, column.Name))
		}
		table.Add(row)
	}
	return table
}

// references spells the columns that column refers to. It leaves the schema out
// if that is the table's own, and on the search path.
func (d description) references(column string) string {
	var targets []string
	for _, key := range d.ForeignKeys {
		if i := slices.Index(key.Columns, column); i >= 0 {
			if key.Table.Schema == d.Name.Schema && d.Visible {
				key.Table.Schema = ""
			}
			targets = append(targets, key.Table.String()+"."+sqltext.QuoteNameIfNeeded(key.References[i]))
		}
	}
	slices.Sort(targets)
	return strings.Join(slices.Compact(targets), ", ")
}

func (d description) show(ctx context.Context, o *overview) error {
	title := d.Name.String() + ": " + string(d.Kind)
	if d.Rows != nil {
		title += ", about " + human.Count(*d.Rows, "row")
	}
	o.heading(title)
	o.paragraph(indent, d.Comment, 0)

	names, types, rules := &strip{name: "column"}, &strip{name: "type"}, &strip{name: "constraint"}
	references, defaults, comments := &strip{name: "references"}, &strip{name: "default"}, &strip{name: "comment"}
	for _, column := range d.Columns {
		rule := ""
		if slices.Contains(d.PrimaryKey, column.Name) {
			rule = "primary key"
		} else if column.NotNull {
			rule = "not null"
		}
		names.add(sqltext.QuoteNameIfNeeded(column.Name), 0)
		types.add(shortType(column.Type), 0)
		rules.add(rule, 0)
		references.add(d.references(column.Name), 0)
		defaults.add(column.Default, 0)
		comments.add(oneLine(column.Comment), 0)
	}
	o.table(names, types, rules, references, defaults, comments)

	details, err := either(d.catalog, func(sql *dialect) (all [][]string, err error) {
		err = d.catalog.eachTable(ctx, sql.details, named(d.Name), 3, func(_ sqltext.TableName, rows [][]string) { all = rows })
		return all, err
	})
	slices.SortFunc(details, slices.Compare)
	for _, heading := range []string{"indexes", "constraints", "referenced by", "partitioned by", "partition of", "inherits", "row security", "definition"} {
		var notes []note
		for _, row := range details {
			if row[0] == heading {
				notes = append(notes, note{row[1], row[2]})
			}
		}
		o.list(heading, notes)
	}
	return err
}
