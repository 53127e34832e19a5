package result

import "cmp"

// Rows is a result that is read one row at a time. Its rows are provisional
// until Err has said how it ended.
type Rows interface {
	// Columns waits for the columns. It is nil if the result failed before it had any.
	Columns() []Column
	// Next reads the next row. It reports false at the end; see Err.
	Next() bool
	// Row is valid until the next call to Next.
	Row() Row
	// Err is nil only for a whole result. An error of kind fault.Truncated says
	// that the rows are valid but not all, and any other makes them void.
	Err() error
}

// Writer takes a result: Begin, then each Row. It copies what it keeps.
type Writer interface {
	Begin(columns []Column) error
	Row(row Row) error
}

// Copy gives src to dst. It returns dst's first error, or else src's Err.
func Copy(dst Writer, src Rows) error {
	if columns := src.Columns(); columns != nil {
		if err := dst.Begin(columns); err != nil {
			return err
		}
	}
	for src.Next() {
		if err := dst.Row(src.Row()); err != nil {
			return err
		}
	}
	return src.Err()
}

// Tee returns a Writer that gives a result to both.
func Tee(first, second Writer) Writer { return tee{first, second} }

type tee struct{ first, second Writer }

func (t tee) Begin(columns []Column) error {
	return cmp.Or(t.first.Begin(columns), t.second.Begin(columns))
}
func (t tee) Row(row Row) error { return cmp.Or(t.first.Row(row), t.second.Row(row)) }

// Discard is a Writer that keeps nothing.
var Discard Writer = discard{}

type discard struct{}

func (discard) Begin([]Column) error { return nil }
func (discard) Row(Row) error        { return nil }
