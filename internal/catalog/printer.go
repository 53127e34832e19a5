package catalog

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"peekq/internal/human"
	"peekq/internal/output"
	"peekq/internal/output/grid"
	"peekq/internal/result"
	"peekq/internal/session"
)

// Printer runs the commands tables, describe and stats, for the command line and the shell.
// Each prints an ordinary result, or an overview with more in it where that would be a table on a terminal.
type Printer struct {
	Catalog *Catalog
	Console *session.Console
	Output  output.Options
	Target  string        // for the footer
	Keep    *result.Table // if set, it is replaced by each result that is whole
}

// answer is what a command has found.
type answer interface {
	result() result.Table
	// show may ask the server for more. If that fails, it still shows the rest.
	show(context.Context, *overview) error
}

// print shows what ask finds, and a footer that counts its rows as noun.
func (p Printer) print(ctx context.Context, noun string, ask func(context.Context) (answer, error)) error {
	var (
		table   result.Table
		elapsed time.Duration // without the user's time in a pager or the browser
	)
	err := p.Console.Print(ctx, p.Output, func(ctx context.Context, out *output.Output) error {
		defer func(start time.Time) { elapsed = time.Since(start) }(time.Now())
		found, err := ask(ctx)
		if err != nil {
			return err
		}
		if table = found.result(); p.Keep != nil {
			*p.Keep = table
		}
		layout, ok := out.ForPerson()
		if !ok {
			return result.Copy(out, table.Rows())
		}
		view := overview{Options: layout}
		err = found.show(ctx, &view)
		return cmp.Or(out.Show(view.text), err)
	})
	if err == nil && p.Console.Err.Terminal {
		p.Console.Println("%s", strings.TrimSuffix(human.Count(int64(table.Len()), noun)+" · "+human.Elapsed(elapsed)+" · "+p.Target, " · "))
	}
	return err
}

// Tables lists the tables that Catalog.Tables finds; if kinds are given, only those of these kinds.
func (p Printer) Tables(ctx context.Context, pattern string, kinds ...Kind) error {
	return p.print(ctx, "table", func(ctx context.Context) (answer, error) {
		tables, err := p.Catalog.Tables(ctx, pattern)
		return tableList(slices.DeleteFunc(tables, func(t *Table) bool { return len(kinds) > 0 && !slices.Contains(kinds, t.Kind) })), err
	})
}

type tableList []*Table

func (l tableList) result() result.Table {
	table := result.Table{Columns: result.TextColumns("schema", "name", "kind", "rows", "comment")}
	table.Columns[3].Type = result.Int8
	for _, t := range l {
		row := result.TextsOrNulls(t.Name.Schema, t.Name.Name, string(t.Kind), "", t.Comment)
		if t.Rows != nil {
			row[3] = strconv.AppendInt(nil, *t.Rows, 10)
		}
		table.Add(row)
	}
	return table
}

func (l tableList) show(_ context.Context, o *overview) error {
	names, kinds, rows, comments := &strip{name: "table"}, &strip{name: "kind", least: 8}, &strip{name: "est. rows", right: true}, &strip{name: "comment", least: 16}
	for _, t := range l {
		estimate := ""
		if t.Rows != nil {
			estimate = human.Number(*t.Rows)
		}
		names.add(t.ShortName().String(), 0)
		kinds.add(string(t.Kind), 0)
		rows.add(estimate, grid.NumberColor)
		comments.add(oneLine(t.Comment), 0)
	}
	o.table(names, kinds, rows, comments)
	return nil
}
