package browse

import (
	"peekq/internal/output/format"
	"peekq/internal/output/grid"
	"peekq/internal/result"
)

const (
	// A column takes its width, a space on each side and a bar.
	columnOverhead = 3
	minTextWidth   = 16
	// sampleRows are measured before they are seen, so that most columns never have to grow.
	sampleRows = 100
)

// slot is the place of a column on the screen.
type slot struct {
	*column
	position int // in shown
	x, width int
}

// layout fits a sheet's columns to the window, for the rows on the screen.
type layout struct {
	*sheet
	window int
	rows   []result.Row
	fields map[*column][]grid.Field // of rows; only columns near the screen are ever formatted
}

func newLayout(s *sheet, width, height int) *layout {
	l := &layout{sheet: s, window: width, fields: map[*column][]grid.Field{}}
	for position := s.top; position < min(s.top+height, s.rowCount()); position++ {
		l.rows = append(l.rows, s.rowAt(position))
	}
	return l
}

func (l *layout) measure(c *column, row result.Row) grid.Field {
	field := format.ShowStart(row[c.index], l.table.Columns[c.index].Type, l.window)
	if field.Whole {
		c.wholeWidth = max(c.wholeWidth, field.Width)
	} else {
		c.textWidth = max(c.textWidth, field.Width)
	}
	return field
}

// need returns the width that shows all of a column's fields so far, and its heading with the mark of a sort.
func (l *layout) need(c *column) int {
	if _, measured := l.fields[c]; !measured {
		var row result.Row
		for ; c.sampled < min(sampleRows, l.table.Len()); c.sampled++ {
			row = l.table.At(c.sampled, row)
			l.measure(c, row)
		}
		fields := make([]grid.Field, len(l.rows))
		for i, row := range l.rows {
			fields[i] = l.measure(c, row)
		}
		l.fields[c] = fields
	}
	name := c.Name.Width
	if by := l.order.sort; by.direction != unsorted && by.column == c.index {
		name += len(" ^")
	}
	if c.MinorType {
		return max(c.textWidth, c.wholeWidth, name, 1)
	}
	return max(c.textWidth, c.wholeWidth, name, c.Type.Width, 1)
}

// width returns the width of the column at a position. Text gets a third of the
// window, and the frozen column less than half, so that there is room to scroll.
func (l *layout) width(position int) int {
	c := l.shown[position]
	width := min(l.need(c), max(c.wholeWidth, l.window/3, minTextWidth))
	if position == 0 && len(l.shown) > 1 {
		return max(min(width, max(l.window/2, l.window-minTextWidth-2*columnOverhead)-2), 1)
	}
	return width
}

// place scrolls sideways as far as the cursor needs, and sets the sheet's slots.
func (l *layout) place() {
	if l.slots = l.slots[:0]; len(l.shown) == 0 {
		return
	}
	l.left = min(l.left, max(l.column, 1))
	l.left = min(max(l.left, l.leftmost(l.column)), l.leftmost(len(l.shown)-1))
	x := 0
	for position := 0; position < len(l.shown); position = max(position+1, l.left) {
		room, width := l.window-x-2, l.width(position)
		if width > room && room < 3 && position > l.left {
			break // too little of it would show
		}
		if width = min(width, room); width > 0 {
			l.slots = append(l.slots, slot{l.shown[position], position, x, width})
		}
		x += max(width, 0) + columnOverhead
	}
	l.widen(l.window - x + 1)
}

// leftmost returns the lowest value of left with which all of the column at position shows.
func (l *layout) leftmost(position int) int {
	room := l.window + 1 - l.width(0) - columnOverhead
	left := position
	for ; left > 0; left-- {
		if room -= l.width(left) + columnOverhead; room < 0 {
			break
		}
	}
	return max(min(left+1, position), 1)
}

// widen shares spare room among the columns that are clipped.
func (l *layout) widen(spare int) {
	for grown := true; grown; {
		grown = false
		shift := 0
		for i := range l.slots {
			s := &l.slots[i]
			if s.x += shift; spare > 0 && s.width < l.need(s.column) {
				s.width, spare, shift, grown = s.width+1, spare-1, shift+1, true
			}
		}
	}
}
