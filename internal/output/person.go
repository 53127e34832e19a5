package output

import "peekq/internal/output/grid"

// ForPerson reports whether the rows would go to a terminal as a table, and
// with which layout. Only then may Show take the place of a result.
func (o *Output) ForPerson() (layout grid.Options, ok bool) {
	if o.personStyle == nil {
		return layout, false
	}
	return o.personStyle.Layout(), true
}

// Show writes whole lines, which the caller has escaped. Like a result that has ended, they stay on the terminal.
func (o *Output) Show(lines []byte) error {
	o.buffer.Bytes = append(o.buffer.Bytes, lines...)
	return o.settle()
}
