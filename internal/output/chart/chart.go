// Package chart draws a result as bars, lines or a histogram, whichever its
// column types call for. Nothing is drawn until the result has ended, since
// the axes depend on every row. Start at New.
package chart

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"peekq/internal/fault"
	"peekq/internal/human"
	"peekq/internal/output/format"
	"peekq/internal/result"
	"peekq/internal/result/value"
	"peekq/internal/term"
)

// The size of a chart that goes to no window.
const (
	defaultWidth  = 80
	defaultHeight = 24
)

// plot is one kind of chart.
type plot interface {
	add(row result.Row) error
	title() string
	// draw writes the chart, and returns the number of values that it could not draw.
	draw(p *page) (leftOut int)
}

// Encoder is the format.Encoder of charts.
type Encoder struct {
	page page
	plot plot
	rows int64
}

// New returns an encoder for a window of the given height, or 0 for none.
func New(opts format.Options, height int, out *format.Buffer) *Encoder {
	e := &Encoder{page: page{out: out, color: opts.Color, glyphs: glyphsFor(opts.ASCII), height: cmp.Or(height, defaultHeight)}}
	e.Resize(cmp.Or(opts.Width, defaultWidth))
	return e
}

// Resize sets the window's width.
func (e *Encoder) Resize(width int) { e.page.width = max(width, minWidth) }

// Begin picks the kind of chart, or fails with an example of columns that have one.
func (e *Encoder) Begin(columns []result.Column) error {
	columns = slices.Clone(columns)
	firstNumber := len(columns) // of those that end the row
	for firstNumber > 0 && isNumber(columns[firstNumber-1]) {
		firstNumber--
	}
	numbers := len(columns) - firstNumber
	e.rows = 0
	switch {
	case numbers == 0:
		return cannotDraw("the last column must be a number, and the result has %s", describe(columns))
	case len(columns) == 1:
		e.plot = &histogram{column: columns[0]}
	case len(columns)-max(firstNumber, 1) > maxSeries:
		return cannotDraw("a chart tells at most %d columns of numbers apart", maxSeries)
	case firstNumber <= 1 && hasScale(columns[0]):
		e.plot = newLines(columns, false)
	case firstNumber == 2 && numbers == 1 && hasScale(columns[0]):
		e.plot = newLines(columns, true)
	case slices.ContainsFunc(columns[:firstNumber], isNumber):
		return cannotDraw("the numbers must follow what they belong to, and the result has %s", describe(columns))
	default:
		e.plot = &barChart{labels: firstNumber, rows: result.Table{Columns: columns}}
	}
	return nil
}

func isNumber(c result.Column) bool { return value.ClassOf(c.Type) == value.Numeric }

func hasScale(c result.Column) bool {
	class := value.ClassOf(c.Type)
	return class == value.Numeric || class == value.Instant || class == value.Clock
}

func describe(columns []result.Column) string {
	var parts []string
	for _, c := range columns {
		parts = append(parts, c.Name+" ("+c.Type.String()+")")
	}
	return cmp.Or(human.List(parts), "no columns")
}

func cannotDraw(why string, args ...any) error {
	return fault.New(fault.Usage, "cannot draw a chart: "+why, args...).
		WithHint("for bars: SELECT status, count(*) AS n FROM orders GROUP BY 1").
		WithHint("for lines: SELECT placed_at, total FROM orders").
		WithHint("for a histogram: SELECT total FROM orders")
}

// Row adds a row to the chart.
func (e *Encoder) Row(row result.Row) error {
	e.rows++
	return e.plot.add(row)
}

// Flush does nothing, since part of a chart would mislead.
func (e *Encoder) Flush() error { return nil }

// End draws the chart.
func (e *Encoder) End(truncated bool) error {
	p := &e.page
	p.line(p.paint(p.clip(e.plot.title(), p.width), titleColor))
	if truncated {
		p.note("TRUNCATED: drawn from only "+human.Count(e.rows, "row")+" of a longer result", warningColor)
	}
	if e.rows == 0 {
		p.note("(no rows)", faint)
	} else if leftOut := e.plot.draw(p); leftOut > 0 {
		p.note("not drawn: "+human.Count(int64(leftOut), "value")+" (NULL, NaN or too large)", faint)
	}
	return p.out.Put(p.out.Bytes)
}

// number returns a cell's value, or NaN if that has no place on an axis. Near
// the ends of a float's range, an axis could not be rounded outwards.
func number(cell result.Cell) float64 {
	if v, ok := value.Float(cell); ok && math.Abs(v) <= 1e305 {
		return v
	}
	return math.NaN()
}

// names joins the columns' names, safely for a terminal.
func names(columns []result.Column) string {
	var parts []string
	for _, c := range columns {
		parts = append(parts, term.Escape(c.Name))
	}
	return strings.Join(parts, ", ")
}
