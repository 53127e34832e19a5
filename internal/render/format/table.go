package format

import (
	"slices"

	"peekq/internal/render/termtext"
	"peekq/internal/result"
)

// Without a window nothing is clipped, and one huge value would pad every row
// to its width. So a value may size its column only up to a few times the
// column's median, within these bounds.
const (
	outlierFactor       = 4
	minOutlier          = 160
	maxOutlier          = 512
	maxOutlierWhenKnown = 4096 // when no more rows will come
)

// tableEncoder sizes its columns from a sample, and then draws each row as it
// comes. Once the sample is drawn, the output no longer depends on when Flush is called.
type tableEncoder struct {
	unguarded
	opts      Options
	columns   []result.Column
	formatter Formatter
	grid      *Grid
	sample    sample
	drawing   bool // the sample is over
	rows      int
	vertical  *verticalEncoder // takes over if the columns cannot fit
}

func (e *tableEncoder) Begin(dst []byte, columns []result.Column) []byte {
	e.columns = slices.Clone(columns)
	e.formatter.clip = e.opts.Width > 0
	e.grid = NewGrid(columns, e.opts)
	return dst
}

func (e *tableEncoder) Row(dst []byte, row result.Row) []byte {
	switch {
	case len(e.columns) == 0:
		return dst
	case e.vertical != nil:
		return e.vertical.Row(dst, row)
	case !e.drawing:
		if e.sample.add(row); e.sample.full() {
			return e.Flush(dst)
		}
		return dst
	}
	fields := e.formatter.Row(e.columns, row)
	if e.grid.outgrownBy(fields) {
		dst = e.grid.AppendBottom(dst)
		if !e.grid.Fit() {
			e.turnVertical()
			return e.vertical.Row(dst, row)
		}
		dst = e.grid.AppendHeader(dst)
	}
	e.rows++
	return e.grid.AppendRow(dst, fields)
}

func (e *tableEncoder) Flush(dst []byte) []byte {
	if e.sample.rows == 0 {
		return dst
	}
	return e.drawSample(dst, maxOutlier)
}

func (e *tableEncoder) End(dst []byte) []byte {
	if e.sample.rows > 0 {
		dst = e.drawSample(dst, maxOutlierWhenKnown)
	}
	switch {
	case e.vertical != nil:
		return dst
	case e.drawing:
		return e.grid.AppendBottom(dst)
	case e.opts.NoHeader:
		return dst
	case len(e.columns) == 0:
		note := "(no columns)"
		if e.opts.Width > 0 {
			note = termtext.Clip(note, e.opts.Width)
		}
		return append(e.grid.paint(dst, []byte(note), faint), '\n')
	case e.grid.Fit():
		return e.grid.AppendBottom(e.grid.appendTop(dst))
	default:
		return appendColumnList(dst, e.columns, e.opts)
	}
}

func (e *tableEncoder) drawSample(dst []byte, widest int) []byte {
	held := e.sample
	e.sample, e.drawing = sample{}, true
	if e.opts.Width <= 0 {
		e.setOutliers(&held, widest)
	}
	for row := range held.all() {
		e.grid.Measure(e.formatter.Row(e.columns, row))
	}
	if e.grid.Fit() {
		dst = e.grid.AppendHeader(dst)
	} else {
		e.turnVertical()
	}
	for row := range held.all() {
		dst = e.Row(dst, row)
	}
	return dst
}

func (e *tableEncoder) setOutliers(held *sample, widest int) {
	widths := make([]int, held.rows*len(e.columns)) // column by column
	n := 0
	for row := range held.all() {
		for i, field := range e.formatter.Row(e.columns, row) {
			widths[i*held.rows+n] = field.Width
		}
		n++
	}
	for i := range e.grid.columns {
		column := widths[i*held.rows:][:held.rows]
		slices.Sort(column)
		e.grid.columns[i].outlier = min(max(outlierFactor*column[(held.rows-1)/2], minOutlier), widest)
	}
}

func (e *tableEncoder) turnVertical() {
	e.vertical = &verticalEncoder{opts: e.opts, rows: e.rows}
	e.vertical.Begin(nil, e.columns)
}
