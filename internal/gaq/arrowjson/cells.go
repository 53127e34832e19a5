package arrowjson

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"peekq/internal/result"
)

// unchanged is the only byte of a delta's cell that leaves the current value alone.
// An empty cell removes the value, and any other is JSON text.
const unchanged = 1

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
