package arrowjson

import (
	"bytes"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"peekq/internal/result"
)

// Cells is a run of cells packed into one slice, each followed by a zero byte,
// which JSON text never holds. A cell is JSON text, empty for no value, or
// the mark that IsUnchanged finds.
type Cells []byte

const terminator, unchanged = 0, 1

// Append adds a cell.
func (c Cells) Append(cell result.Cell) Cells { return append(append(c, cell...), terminator) }

// Cut returns the first cell and the others.
func (c Cells) Cut() (result.Cell, Cells) {
	end := bytes.IndexByte(c, terminator)
	return result.Cell(c[:end]), c[end+1:]
}

// Split fills row with the first cells, which stay part of c, and returns the others.
func (c Cells) Split(row result.Row) Cells {
	for i := range row {
		row[i], c = c.Cut()
	}
	return c
}

// IsUnchanged reports whether a cell of a delta column leaves the current value alone.
func IsUnchanged(cell result.Cell) bool { return len(cell) == 1 && cell[0] == unchanged }

// deltaChildren finds the members of a delta's struct column.
func deltaChildren(t arrow.DataType) (value, isRemoved int, ok bool) {
	s, ok := t.(*arrow.StructType)
	if !ok || s.NumFields() != 2 {
		return 0, 0, false
	}
	value, hasValue := s.FieldIdx("value")
	isRemoved, hasFlag := s.FieldIdx("is_removed")
	return value, isRemoved, hasValue && hasFlag && s.Field(isRemoved).Type.ID() == arrow.BOOL
}

// cellAppender is appenderFor with the guide's cell state rule for delta columns.
func cellAppender(a arrow.Array) appender {
	valueAt, flagAt, ok := deltaChildren(a.DataType())
	if !ok {
		return appenderFor(a)
	}
	cells := a.(*array.Struct)
	value, isRemoved := appenderFor(cells.Field(valueAt)), cells.Field(flagAt).(*array.Boolean)
	return func(row []byte, i int) []byte {
		switch {
		case cells.IsNull(i):
			return append(row, unchanged)
		case isRemoved.IsNull(i):
			panic("is_removed is null")
		case isRemoved.Value(i):
			return row
		default:
			return value(row, i)
		}
	}
}
