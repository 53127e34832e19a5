package format

import (
	"slices"

	"peekq/internal/result"
	"peekq/internal/term"
)

// Without a window nothing is clipped, and one huge value would pad every row
// to its width. So a value sizes its column only up to a few times the column's
// median, kept within bounds. A small result that has ended can afford wider ones.
const (
	outlierFactor                    = 4
	minOutlier, maxOutlier           = 160, 512
	minSmallOutlier, maxSmallOutlier = 512, 4096
	smallCells                       = 10_000
)

// tableEncoder sizes its columns from a sample of the first rows. If those come
// slowly, each Flush draws the part that has come. After the sample it draws each
// row at once, so that the output no longer depends on when Flush is called.
type tableEncoder struct {
	unguarded
	opts      Options
	columns   []result.Column
	formatter Formatter
	grid      *Grid
	sample    sample
	rows      int              // drawn in the grid
	vertical  *verticalEncoder // takes over if the columns cannot fit
}

func (e *tableEncoder) Begin(dst []byte, columns []result.Column) []byte {
	e.columns = slices.Clone(columns)
	e.formatter.clip = e.opts.Width > 0
	e.grid = NewGrid(columns, e.opts)
	if e.opts.Width > 0 { // vertical may take over, and repeats every name for every row
		for _, column := range columns {
			e.sample.labelBytes += len(column.Name)
		}
	}
	return dst
}

func (e *tableEncoder) Row(dst []byte, row result.Row) []byte {
	switch {
	case len(e.columns) == 0:
		return dst
	case e.vertical != nil:
		return e.vertical.Row(dst, row)
	case !e.sample.full():
		if e.sample.add(row); e.sample.full() {
			return e.Flush(dst)
		}
		return dst
	}
	fields := e.formatter.Row(e.columns, row)
	if e.grid.measureLate(fields); e.grid.needsLayout() {
		dst = e.layOut(e.grid.AppendBottom(dst))
	}
	return e.draw(dst, fields)
}

func (e *tableEncoder) Flush(dst []byte) []byte { return e.drawHeld(dst, false) }

func (e *tableEncoder) Resize(dst []byte, width int) []byte {
	e.opts.Width, e.grid.window = width, width
	switch {
	case e.vertical != nil:
		return e.vertical.Resize(dst, width)
	case e.rows > 0 && e.grid.Width() > width:
		return e.layOut(e.grid.AppendBottom(dst))
	default:
		return dst
	}
}

func (e *tableEncoder) End(dst []byte) []byte {
	dst = e.drawHeld(dst, true)
	switch {
	case e.vertical != nil:
		return dst
	case e.rows > 0:
		return e.grid.AppendBottom(dst)
	case e.opts.NoHeader:
		return dst
	case len(e.columns) == 0:
		note := "(no columns)"
		if e.opts.Width > 0 {
			note = term.Clip(note, e.opts.Width)
		}
		return append(e.grid.paint(dst, []byte(note), faint), '\n')
	case e.grid.Fit():
		return e.grid.AppendBottom(e.grid.appendTop(dst))
	default:
		return appendColumnList(dst, e.columns, e.opts)
	}
}

// drawHeld draws the rows that the sample holds, under at most one new header.
func (e *tableEncoder) drawHeld(dst []byte, ended bool) []byte {
	if e.sample.held == 0 {
		return dst
	}
	if e.rows == 0 {
		if e.opts.Width <= 0 {
			e.setOutliers(ended)
		}
		for row := range e.sample.all() {
			e.grid.Measure(e.formatter.Row(e.columns, row))
		}
		dst = e.layOut(dst)
	} else {
		for row := range e.sample.all() {
			e.grid.measureLate(e.formatter.Row(e.columns, row))
		}
		if e.grid.needsLayout() {
			dst = e.layOut(e.grid.AppendBottom(dst))
		}
	}
	for row := range e.sample.all() {
		dst = e.draw(dst, e.formatter.Row(e.columns, row))
	}
	e.sample.release()
	return dst
}

// layOut starts a table for the rows measured so far, or else turns to vertical.
func (e *tableEncoder) layOut(dst []byte) []byte {
	if e.grid.Fit() {
		return e.grid.AppendHeader(dst)
	}
	e.vertical = &verticalEncoder{opts: e.opts, rows: e.rows}
	return e.vertical.Begin(dst, e.columns)
}

func (e *tableEncoder) draw(dst []byte, fields []Field) []byte {
	if e.vertical != nil {
		return e.vertical.appendRow(dst, fields)
	}
	e.rows++
	return e.grid.AppendRow(dst, fields)
}

func (e *tableEncoder) setOutliers(ended bool) {
	least, most := minOutlier, maxOutlier
	if ended && e.sample.cells <= smallCells {
		least, most = minSmallOutlier, maxSmallOutlier
	}
	rows := e.sample.held
	widths := make([]int, rows*len(e.columns)) // column by column
	n := 0
	for row := range e.sample.all() {
		for i, field := range e.formatter.Row(e.columns, row) {
			widths[i*rows+n] = field.Width
		}
		n++
	}
	for i := range e.grid.columns {
		column := widths[i*rows:][:rows]
		slices.Sort(column)
		e.grid.columns[i].outlier = min(max(outlierFactor*column[(rows-1)/2], least), most)
	}
}
