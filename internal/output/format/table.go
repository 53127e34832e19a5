package format

import (
	"slices"

	"peekq/internal/output/grid"
	"peekq/internal/result"
	"peekq/internal/term"
)

// Without a window nothing is clipped, and one huge value would pad every row
// to its width. So a value sizes its column only up to a few times the column's
// median, kept within bounds. A small result that has ended can afford wider ones.
const (
	outlierFactor                    = 4
	minOutlier, maxOutlier           = grid.MinOutlier, 512
	minSmallOutlier, maxSmallOutlier = 512, 4096
	smallCells                       = 10_000
)

// The most that a table holds back to size its columns.
const (
	sampleRows  = 1000
	sampleCells = 50_000
	sampleBytes = 1 << 20
)

// tableEncoder sizes its columns from a sample of the first rows. If those come
// slowly, each Flush draws the part that has come. After the sample it draws each
// row at once, so that the output no longer depends on when Flush is called.
type tableEncoder struct {
	out       *Buffer
	layout    grid.Options
	columns   []result.Column
	formatter Formatter
	grid      *grid.Grid
	rows      int              // drawn in the grid
	vertical  *verticalEncoder // takes over if the columns cannot fit

	held       result.Table // the part of the sample that is not yet drawn
	rowsLeft   int          // until the sample is full
	bytesLeft  int
	labelBytes int // what a row may take besides its cells, once drawn
}

func (e *tableEncoder) Begin(columns []result.Column) error {
	*e = tableEncoder{out: e.out, layout: e.layout, formatter: e.formatter, columns: slices.Clone(columns), bytesLeft: sampleBytes}
	e.rowsLeft = min(sampleRows, (sampleCells-1)/max(len(columns), 1)+1)
	e.formatter.clip = e.layout.Width > 0
	e.grid = grid.New(Headings(columns), e.layout)
	if e.layout.Width > 0 { // vertical may take over, and repeats every name for every row
		for _, column := range columns {
			e.labelBytes += len(column.Name)
		}
	}
	return e.held.Begin(e.columns)
}

func (e *tableEncoder) sampling() bool { return e.rowsLeft > 0 && e.bytesLeft > 0 }

func (e *tableEncoder) Row(row result.Row) error {
	switch {
	case len(e.columns) == 0:
		return nil
	case e.vertical != nil:
		return e.vertical.Row(row)
	case e.sampling():
		e.rowsLeft, e.bytesLeft = e.rowsLeft-1, e.bytesLeft-e.labelBytes
		for _, cell := range row {
			e.bytesLeft -= len(cell)
		}
		if err := e.held.Row(row); err != nil || e.sampling() {
			return err
		}
		return e.Flush()
	}
	dst, fields := e.out.Bytes, e.formatter.Row(e.columns, row)
	if e.grid.MeasureLate(fields); e.grid.NeedsLayout() {
		dst = e.layOut(e.grid.AppendBottom(dst))
	}
	return e.out.Put(e.draw(dst, fields))
}

func (e *tableEncoder) Flush() error { return e.out.Put(e.drawHeld(e.out.Bytes, false)) }

func (e *tableEncoder) Resize(width int) {
	e.layout.Width, e.grid.Window = width, width
	switch {
	case e.vertical != nil:
		e.vertical.Resize(width)
	case e.rows > 0 && e.grid.Width() > width:
		e.out.Bytes = e.layOut(e.grid.AppendBottom(e.out.Bytes))
	}
}

func (e *tableEncoder) End(bool) error { return e.out.Put(e.appendEnd(e.drawHeld(e.out.Bytes, true))) }

func (e *tableEncoder) appendEnd(dst []byte) []byte {
	switch {
	case e.vertical != nil:
		return dst
	case e.rows > 0:
		return e.grid.AppendBottom(dst)
	case e.layout.NoHeader:
		return dst
	case len(e.columns) == 0:
		note := "(no columns)"
		if e.layout.Width > 0 {
			note = term.Clip(note, e.layout.Width)
		}
		return append(e.grid.Paint(dst, []byte(note), grid.Faint), '\n')
	case e.grid.Fit():
		return e.grid.AppendBottom(e.grid.AppendTop(dst))
	}
	// The header alone cannot fit, so it becomes a list of the columns and their types.
	var types []grid.Field
	for _, column := range e.columns {
		types = append(types, showType(column))
	}
	list := verticalEncoder{out: e.out, layout: e.layout, columns: e.columns}
	list.layout.NoTypes = true
	list.Resize(e.layout.Width)
	return list.appendRecord(dst, []byte("columns"), types)
}

// drawHeld draws the rows that the sample holds, under at most one new header.
func (e *tableEncoder) drawHeld(dst []byte, ended bool) []byte {
	if e.held.Len() == 0 {
		return dst
	}
	if e.rows == 0 {
		if e.layout.Width <= 0 {
			e.setOutliers(ended)
		}
		for _, row := range e.held.All() {
			e.grid.Measure(e.formatter.Row(e.columns, row))
		}
		dst = e.layOut(dst)
	} else {
		for _, row := range e.held.All() {
			e.grid.MeasureLate(e.formatter.Row(e.columns, row))
		}
		if e.grid.NeedsLayout() {
			dst = e.layOut(e.grid.AppendBottom(dst))
		}
	}
	for _, row := range e.held.All() {
		dst = e.draw(dst, e.formatter.Row(e.columns, row))
	}
	e.held = result.Table{Columns: e.columns}
	return dst
}

// layOut starts a table for the rows measured so far, or else turns to vertical.
func (e *tableEncoder) layOut(dst []byte) []byte {
	if e.grid.Fit() {
		return e.grid.AppendHeader(dst)
	}
	e.vertical = &verticalEncoder{out: e.out, layout: e.layout, formatter: Formatter{Exact: e.formatter.Exact}, columns: e.columns, rows: e.rows}
	e.vertical.Resize(e.layout.Width)
	return dst
}

func (e *tableEncoder) draw(dst []byte, fields []grid.Field) []byte {
	if e.vertical != nil {
		return e.vertical.appendRow(dst, fields)
	}
	e.rows++
	return e.grid.AppendRow(dst, fields)
}

func (e *tableEncoder) setOutliers(ended bool) {
	least, most := minOutlier, maxOutlier
	if ended && e.held.Len()*len(e.columns) <= smallCells {
		least, most = minSmallOutlier, maxSmallOutlier
	}
	rows := e.held.Len()
	widths := make([]int, rows*len(e.columns)) // column by column
	for n, row := range e.held.All() {
		for i, field := range e.formatter.Row(e.columns, row) {
			widths[i*rows+n] = field.Width
		}
	}
	for i := range e.columns {
		column := widths[i*rows:][:rows]
		slices.Sort(column)
		e.grid.IgnoreWiderThan(i, min(max(outlierFactor*column[(rows-1)/2], least), most))
	}
}

// WasTooWide reports whether e is a table whose last result did not fit its window, and took more than a screen as vertical.
func WasTooWide(e Encoder) bool {
	const screenLines = 50
	text, ok := e.(*textEncoder)
	if !ok {
		return false
	}
	table, ok := text.windowEncoder.(*tableEncoder)
	return ok && table.vertical != nil && table.vertical.rows*(len(table.columns)+1) > screenLines
}
