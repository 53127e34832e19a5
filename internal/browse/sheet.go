package browse

import (
	"slices"

	"peekq/internal/output/format"
	"peekq/internal/output/grid"
	"peekq/internal/result"
)

// column is one of a result's columns on the screen.
type column struct {
	grid.Heading
	index int // in a row
	// The widest of the fields seen so far that may and may not be clipped. They
	// only grow, so that columns do not shift back and forth during a scroll.
	textWidth, wholeWidth int
	sampled               int // how many of the first rows have been measured
}

// sheet is one result, and the user's place in it.
type sheet struct {
	received
	columns []*column
	shown   []*column // those not hidden; the first is frozen
	wanted  arrangement
	order   order // lags behind wanted and the table while a job runs

	row, column int    // of the cursor, in order and in shown
	top, left   int    // the first row on the screen, and the first column after the frozen one
	slots       []slot // the columns on the screen, as last drawn
}

func newSheet(columns []result.Column) *sheet {
	s := &sheet{left: 1}
	for i, heading := range format.Headings(columns) {
		s.columns = append(s.columns, &column{Heading: heading, index: i})
	}
	s.shown = slices.Clone(s.columns)
	return s
}

func (s *sheet) rowCount() int { return s.order.len(&s.table) }

// rowAt returns the row at a position in the order.
func (s *sheet) rowAt(position int) result.Row { return s.table.At(s.order.at(position), nil) }

// current returns the cell under the cursor, or nil if there is none.
func (s *sheet) current() (result.Cell, result.Column) {
	if s.rowCount() == 0 || len(s.shown) == 0 {
		return nil, result.Column{}
	}
	index := s.shown[s.column].index
	return s.rowAt(s.row)[index], s.table.Columns[index]
}

// outdated reports whether the order has yet to follow the user's wishes, or the latest rows.
func (s *sheet) outdated() bool {
	return s.order.arrangement != s.wanted || s.wanted != (arrangement{}) && s.order.covered < s.table.Len()
}

// scroll moves the rows and the cursor alike. At either end the cursor moves on alone.
func (s *sheet) scroll(rows int) { s.top, s.row = s.top+rows, s.row+rows }

// settle keeps the cursor on a cell, and that cell's row among height rows on the screen.
func (s *sheet) settle(height int) {
	s.row, s.column = max(min(s.row, s.rowCount()-1), 0), max(min(s.column, len(s.shown)-1), 0)
	s.top = max(min(s.top, s.row, s.rowCount()-height), s.row-height+1, 0)
}

// cycleSort goes from ascending to descending, and then back to the server's order.
func (s *sheet) cycleSort() {
	if len(s.shown) == 0 {
		return
	}
	switch by := &s.wanted.sort; {
	case by.direction == unsorted || by.column != s.shown[s.column].index:
		*by = sorting{s.shown[s.column].index, ascending}
	case by.direction == ascending:
		by.direction = descending
	default:
		*by = sorting{}
	}
	s.row = 0
}

// hide hides the cursor's column, unless it is the last.
func (s *sheet) hide() bool {
	if len(s.shown) < 2 {
		return false
	}
	s.shown = slices.Delete(s.shown, s.column, s.column+1)
	return true
}

func (s *sheet) unhide() {
	if len(s.shown) > 0 {
		s.column, s.shown = s.shown[s.column].index, slices.Clone(s.columns)
	}
}
