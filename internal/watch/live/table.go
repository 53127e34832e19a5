package live

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/jedib0t/go-pretty/v6/text"

	"peekq/internal/output/format"
	"peekq/internal/output/grid"
	"peekq/internal/result"
	"peekq/internal/result/value"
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
	Trend    int           // the measure that gets a sparkline if it is a number, or NoTrend
	Unmarked int           // how many of the first measures never change, and so need no room for a mark
	MarkLife time.Duration // how long a change is marked, at most

	IsBreach  func(measure int, cell result.Cell) bool // may be nil
	Breaches  int                                      // in all the rows, seen or not
	Truncated bool                                     // the source is only part of its result

	Target string // the server, for the status line
	Filter string // what the status line adds to "0 rows", such as " where Desk=fx"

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

// NoTrend is the Trend of a table without a sparkline.
const NoTrend = -1

// extent is the most that a column's cells have taken.
type extent struct {
	whole, clippable int // the widths of those that may not be clipped, and of the rest
	fraction         int // a number's point and what follows it
}

// NewTable returns a table for a source whose last columns are that many measures.
func NewTable(name string, source Source, measures int) *Table {
	return &Table{MarkLife: time.Second, name: name, source: source, measures: measures, started: time.Now()}
}

// Updated notes that the source is at a new version, such as "epoch 7", and no longer stale.
func (t *Table) Updated(version string, now time.Time) {
	t.updated, t.stale, t.version = now, "", version
}

// Renumber gives each row the past of the one that had the id from[id], or none if that is negative.
func (t *Table) Renumber(from []int32) {
	trends := make([]*trend, len(from))
	for id, old := range from {
		trends[id] = t.pastOf(old)
	}
	t.trends = trends
}

func (t *Table) pastOf(id int32) *trend {
	if id < 0 || int(id) >= len(t.trends) {
		return nil
	}
	return t.trends[id]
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
	t.trends[id].record(before, after, t.Trend, t.updated.Sub(t.started))
}

// Stale marks the table as behind, until its next update.
func (t *Table) Stale(reason error) { t.stale = reason.Error() }

// borderLines are a table's lines other than its rows and its status.
const borderLines = 4

// draw appends the table with at most that many rows, and its status.
// With rows below zero there is room only for one line of status.
func (t *Table) draw(dst []byte, rows int, opts format.Options, now time.Time) []byte {
	shown, hiddenColumns, lines := 0, 0, 1
	if !t.updated.IsZero() && rows >= 0 {
		lines = statusLines(opts.Width)
		headings, fields := t.fields(rows, opts, now)
		if layout, kept := t.fit(headings, opts); layout != nil {
			dst = layout.AppendHeader(dst)
			for _, row := range fields {
				dst = layout.AppendRow(dst, row[:kept])
			}
			dst = layout.AppendBottom(dst)
			shown, hiddenColumns = len(fields), max(0, len(t.source.Columns())-kept)
		}
	}
	parts, color := t.status(t.source.Len()-shown, hiddenColumns, now)
	return appendStatus(dst, parts, color, lines, opts)
}

// fields formats the first rows, in as many columns as could fit, with the sparkline last.
func (t *Table) fields(rows int, opts format.Options, now time.Time) ([]grid.Heading, [][]grid.Field) {
	const narrowest = 4 // one character with its padding and border
	columns := t.source.Columns()
	cells, firstMeasure := make(result.Row, len(columns)), len(columns)-t.measures
	trendAt := firstMeasure + t.Trend
	if t.Trend != NoTrend && t.measures > 0 && value.ClassOf(columns[trendAt].Type) == value.Numeric {
		columns = append(slices.Clip(columns), result.Column{Name: columns[trendAt].Name + " trend"})
	}
	columns = columns[:min(len(columns), opts.Width/narrowest)]
	if t.window != opts.Width || len(t.extents) != len(columns) {
		t.window, t.extents = opts.Width, make([]extent, len(columns))
	}

	g, ids := glyphsFor(opts.ASCII), t.source.Top(rows)
	fields := make([][]grid.Field, len(ids))
	for n, id := range ids {
		t.source.Row(id, cells)
		for i, column := range columns[:min(len(columns), len(cells))] {
			fields[n] = append(fields[n], show(cells[i], column.Type, opts.Width))
			t.extents[i].fraction = max(t.extents[i].fraction, fractionOf(fields[n][i], column.Type))
		}
	}
	headings := format.Headings(columns)
	for i := firstMeasure + t.Unmarked; i < min(len(columns), len(cells)); i++ {
		headings[i].Name = withMark(headings[i].Name, headings[i].Right, 0, " ") // so that it stands over its values
	}
	for n, id := range ids {
		t.source.Row(id, cells)
		past := cmp.Or(t.pastOf(id), &trend{})
		for i := firstMeasure + t.Unmarked; i < len(fields[n]); i++ {
			mark, color := " ", text.Reset
			if now.Sub(t.started)-past.changed < t.MarkLife {
				mark, color = past.mark(i-firstMeasure, g)
			}
			field := withMark(fields[n][i], headings[i].Right, t.extents[i].fraction-fractionOf(fields[n][i], columns[i].Type), mark)
			field.Color = cmp.Or(color, field.Color)
			if t.IsBreach != nil && t.IsBreach(i-firstMeasure, cells[i]) {
				field.Text, field.Width, field.Color = slices.Concat([]byte("! "), field.Text), field.Width+2, breachColor
			}
			fields[n][i] = field
		}
		if len(columns) > len(cells) {
			var sparkline grid.Field
			if _, ok := numberIn(cells[trendAt]); ok {
				sparkline = grid.Label(past.sparkline(g), text.FgBlue)
			}
			fields[n], t.extents[len(cells)].whole = append(fields[n], sparkline), sparkWidth
		}
		for i, field := range fields[n] {
			if e := &t.extents[i]; field.Whole {
				e.whole = max(e.whole, field.Width)
			} else {
				e.clippable = max(e.clippable, field.Width)
			}
		}
	}
	return headings, fields
}

const breachColor = text.ReverseVideo

func show(cell result.Cell, t result.TypeID, window int) grid.Field {
	if len(cell) == 0 {
		return grid.Field{}
	}
	return format.ShowStart(cell, t, window)
}

func fractionOf(field grid.Field, t result.TypeID) int {
	if point := bytes.IndexByte(field.Text, '.'); point >= 0 && field.Whole && value.ClassOf(t) == value.Numeric {
		return len(field.Text) - point
	}
	return 0
}

// withMark puts the mark on the side that its column is aligned to. A number is padded so that the points line up.
func withMark(field grid.Field, right bool, pad int, mark string) grid.Field {
	if right {
		field.Text = slices.Concat(field.Text, []byte(strings.Repeat(" ", pad+1)+mark))
		field.Width += pad
	} else {
		field.Text = slices.Concat([]byte(mark+" "), field.Text)
	}
	field.Width += 2
	return field
}

// fit returns a grid for as many of the columns as the window has room for, or nil.
func (t *Table) fit(headings []grid.Heading, opts format.Options) (*grid.Grid, int) {
	style := opts.Layout()
	style.NoTypes = true
	whole, clippable := make([]grid.Field, len(headings)), make([]grid.Field, len(headings))
	for i, e := range t.extents {
		whole[i], clippable[i] = grid.Field{Width: e.whole, Whole: true}, grid.Field{Width: e.clippable}
	}
	for kept := len(headings); kept > 0; kept-- {
		layout := grid.New(headings[:kept], style)
		layout.Measure(whole[:kept])
		layout.Measure(clippable[:kept])
		if layout.Fit() {
			return layout, kept
		}
	}
	return nil, 0
}
