package live

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jedib0t/go-pretty/v6/text"

	"peekq/internal/output/format"
	"peekq/internal/output/grid"
	"peekq/internal/result"
	"peekq/internal/result/value"
	"peekq/internal/term"
)

// Source is a set of ordered rows that changes. Their ids are small numbers.
type Source interface {
	Columns() []result.Column // those of the key, and then the measures
	Len() int
	Top(n int) []int32
	Row(id int32, dst result.Row) // a measure without a value is an empty cell
}

// Table is one Source on the screen. Once that has started, a table and its
// source may change only inside Screen.Change.
type Table struct {
	name     string
	source   Source
	measures int

	started time.Time
	updated time.Time // zero before the first update
	version string    // of the source, for the status line
	stale   string    // the reason, if it is
	trends  []*trend  // by row id; nil for a row that has never changed

	// Columns only widen, so that they hold still while their values move.
	window  int
	extents []extent
}

// extent is the most that a column's cells have taken.
type extent struct {
	whole, clippable int // widths, by Field.Whole
	fraction         int // a number's point and what follows it
}

// NewTable returns a table for a source whose last columns are that many measures.
func NewTable(name string, source Source, measures int) *Table {
	return &Table{name: name, source: source, measures: measures, started: time.Now()}
}

// Updated notes that the source is at a new epoch, and no longer stale. It
// reports whether there are changes to Record: the first view marks nothing.
func (t *Table) Updated(epoch int64, branch string, now time.Time) bool {
	first := t.updated.IsZero()
	t.updated, t.stale, t.version = now, "", fmt.Sprint("epoch ", epoch)
	if branch != "" {
		t.version += " on " + branch
	}
	return !first
}

// Record notes what the last update did to a row's measures. Before is nil for a new row, and after for one that is gone.
func (t *Table) Record(id int32, before, after result.Row) {
	for len(t.trends) <= int(id) {
		t.trends = append(t.trends, nil)
	}
	if after == nil {
		t.trends[id] = nil
		return
	}
	if t.trends[id] == nil {
		t.trends[id] = &trend{}
	}
	t.trends[id].record(before, after, t.updated.Sub(t.started))
}

// Stale marks the table as behind, until its next update.
func (t *Table) Stale(reason error) { t.stale = reason.Error() }

// borderLines are a table's lines other than its rows and its status.
const borderLines = 4

// draw appends the table with at most that many rows, and its status line.
// With rows below zero there is room only for the status.
func (t *Table) draw(dst []byte, rows int, opts format.Options, now time.Time) []byte {
	shown, hiddenColumns := 0, 0
	if !t.updated.IsZero() && rows >= 0 {
		columns, fields := t.fields(rows, opts, now)
		if layout, kept := t.fit(columns, opts); layout != nil {
			dst = layout.AppendHeader(dst)
			for _, row := range fields {
				dst = layout.AppendRow(dst, row[:kept])
			}
			dst = layout.AppendBottom(dst)
			shown, hiddenColumns = len(fields), max(0, len(t.source.Columns())-kept)
		}
	}
	return t.appendStatus(dst, t.source.Len()-shown, hiddenColumns, opts, now)
}

// fields formats the first rows, in as many columns as could fit, with the sparkline last.
func (t *Table) fields(rows int, opts format.Options, now time.Time) ([]result.Column, [][]grid.Field) {
	const narrowest = 4 // one character with its padding and border
	columns := t.source.Columns()
	cells, firstMeasure := make(result.Row, len(columns)), len(columns)-t.measures
	if value.ClassOf(columns[firstMeasure].Type) == value.Numeric {
		columns = append(columns, result.Column{Name: columns[firstMeasure].Name + " trend"})
	}
	columns = columns[:min(len(columns), opts.Width/narrowest)]
	if t.window != opts.Width || len(t.extents) != len(columns) {
		t.window, t.extents = opts.Width, make([]extent, len(columns))
	}

	g := glyphsFor(opts.ASCII)
	ids := t.source.Top(rows)
	for _, id := range ids {
		t.source.Row(id, cells)
		for i := range min(len(columns), len(cells)) {
			t.extents[i].fraction = max(t.extents[i].fraction, fractionOf(cells[i]))
		}
	}
	fields := make([][]grid.Field, len(ids))
	for n, id := range ids {
		t.source.Row(id, cells)
		past := &trend{}
		if int(id) < len(t.trends) && t.trends[id] != nil {
			past = t.trends[id]
		}
		for i, column := range columns {
			var field grid.Field
			switch {
			case i < firstMeasure:
				field = show(cells[i], column.Type, opts.Width)
			case i < len(cells):
				field = show(cells[i], column.Type, opts.Width)
				mark, color := past.mark(i-firstMeasure, now.Sub(t.started), g)
				field = withMark(field, t.extents[i].fraction-fractionOf(cells[i]), mark, color)
			default:
				if _, ok := numberIn(cells[firstMeasure]); ok {
					field = grid.Label(past.sparkline(g), text.FgBlue)
				}
				t.extents[i].whole = sparkWidth
			}
			if e := &t.extents[i]; field.Whole {
				e.whole = max(e.whole, field.Width)
			} else {
				e.clippable = max(e.clippable, field.Width)
			}
			fields[n] = append(fields[n], field)
		}
	}
	return columns, fields
}

// show is format.Show at a cost that does not grow with the cell, which may be
// a vector of megabytes: what lies far beyond the window is clipped anyway.
func show(cell result.Cell, t result.TypeID, window int) grid.Field {
	const bytesPerColumn = 16
	if len(cell) == 0 {
		return grid.Field{}
	}
	if most := max(window*bytesPerColumn, 1024); len(cell) > most {
		return grid.Label(string(bytes.TrimPrefix(cell[:most], []byte(`"`)))+term.Ellipsis, text.Reset)
	}
	return format.Show(cell, t)
}

func fractionOf(cell result.Cell) int {
	if len(cell) > 0 && cell.IsNumber() {
		if point := bytes.IndexByte(cell, '.'); point >= 0 {
			return len(cell) - point
		}
	}
	return 0
}

// withMark pads a number so that the points line up, and puts the mark after it.
// What may be clipped gets its mark in front.
func withMark(field grid.Field, pad int, mark string, color grid.Color) grid.Field {
	if field.Whole {
		field.Text = slices.Concat(field.Text, []byte(strings.Repeat(" ", pad+1)+mark))
		field.Width += pad
	} else {
		field.Text = slices.Concat([]byte(mark+" "), field.Text)
	}
	field.Width += 2
	if color != text.Reset {
		field.Color = color
	}
	return field
}

// fit returns a grid for as many of the columns as the window has room for, or nil.
func (t *Table) fit(columns []result.Column, opts format.Options) (*grid.Grid, int) {
	headings, style := format.Headings(columns), opts.Layout()
	style.NoTypes = true
	whole, clippable := make([]grid.Field, len(columns)), make([]grid.Field, len(columns))
	for i, e := range t.extents {
		whole[i], clippable[i] = grid.Field{Width: e.whole, Whole: true}, grid.Field{Width: e.clippable}
	}
	for kept := len(columns); kept > 0; kept-- {
		layout := grid.New(headings[:kept], style)
		layout.Measure(whole[:kept])
		layout.Measure(clippable[:kept])
		if layout.Fit() {
			return layout, kept
		}
	}
	return nil, 0
}
