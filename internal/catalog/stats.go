package catalog

import (
	"context"
	"math"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"peekq/internal/human"
	"peekq/internal/output/format"
	"peekq/internal/output/grid"
	"peekq/internal/result"
	"peekq/internal/result/value"
	"peekq/internal/session"
	"peekq/internal/sqltext"
	"peekq/internal/term"
)

// Stats sums up each column of the table or query in statement.SQL, over every row.
// A terminal also gets sparklines and the commonest values.
func (p Printer) Stats(ctx context.Context, statement session.Statement) error {
	var s *source
	err := p.print(ctx, "column", func(ctx context.Context) (_ answer, err error) {
		if s, err = p.Catalog.openSource(ctx, statement.Request); err != nil {
			return nil, statement.Locate(err)
		}
		return s, s.measure(ctx)
	})
	if err == nil && s.moved {
		p.Console.Note("the rows are changing: distribution and commonest are of a later moment than the figures")
	}
	return err
}

func (s *source) result() result.Table {
	table := result.Table{Columns: result.TextColumns("column", "type", "rows", "nulls", "distinct", "min", "max", "mean", "median")}
	for i, t := range []result.TypeID{result.Int8, result.Int8, result.Int8, result.Mixed, result.Mixed, result.Mixed, result.Mixed} {
		table.Columns[2+i].Type = t
	}
	count := func(n int64) result.Cell { return strconv.AppendInt(nil, n, 10) }
	for _, c := range s.columns {
		table.Add(append(result.TextsOrNulls(c.Name, c.typeName), count(c.rows), count(c.nulls), count(c.distinct), c.min, c.max, c.mean, c.median))
	}
	return table
}

func (s *source) show(ctx context.Context, o *overview) error {
	err := s.distribute(ctx)
	var (
		names, types          = &strip{name: "column"}, &strip{name: "type"}
		nulls, distinct       = &strip{name: "nulls", right: true}, &strip{name: "distinct", right: true}
		least, most           = &strip{name: "min", right: true}, &strip{name: "max", right: true, joined: true}
		mean, median          = &strip{name: "mean", right: true}, &strip{name: "median", right: true, joined: true}
		sparklines, commonest = &strip{name: "distribution"}, &strip{name: "commonest", items: true}
	)
	for _, c := range s.columns {
		names.add(sqltext.QuoteNameIfNeeded(c.Name), 0)
		types.add(shortType(c.typeName), 0)
		nulls.add(human.Number(c.nulls), grid.NumberColor)
		distinct.add(human.Number(c.distinct), grid.NumberColor)
		least.addFigure(c.min, c.Type)
		most.addFigure(c.max, c.Type)
		mean.addFigure(rounded(c.mean), c.Type)
		median.addFigure(c.median, c.Type)
		sparklines.add(c.sparkline(o.ASCII), grid.NumberColor)
		commonest.add(c.commonest(), 0)
	}
	if len(s.columns) > 0 {
		o.heading(human.Count(s.columns[0].rows, "row"))
	}
	o.table(names, types, nulls, distinct, sparklines, least, most, mean, median, commonest)
	return err
}

// addFigure shortens a time to its second, and a long text to its start.
func (s *strip) addFigure(cell result.Cell, t result.TypeID) {
	switch class := value.ClassOf(t); {
	case cell.IsNull():
		s.add("", 0)
	case class == value.Numeric || class == value.Money:
		s.add(cell.String(), grid.NumberColor)
	case class == value.Instant:
		whole, fraction, _ := strings.Cut(cell.String(), ".")
		s.add(strings.Replace(whole, "T", " ", 1)+strings.TrimLeft(fraction, "0123456789"), 0)
	default:
		s.add(shortText(cell), 0)
	}
}

func shortText(cell result.Cell) string {
	const longest = 20
	return term.Clip(format.Show(cell, result.Text).String(), longest)
}

// rounded keeps two decimals of a number, or more if it needs them for four digits.
func rounded(cell result.Cell) result.Cell {
	n, ok := value.Float(cell)
	if !ok || !cell.IsNumber() || n == 0 || math.Abs(n) > 1e12 {
		return cell
	}
	decimals := max(2, 3-int(math.Floor(math.Log10(math.Abs(n)))))
	n, _ = strconv.ParseFloat(strconv.FormatFloat(n, 'f', decimals, 64), 64)
	return jsontext.AppendFloat(nil, n, 64)
}
