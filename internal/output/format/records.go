package format

import (
	"peekq/internal/result"
	"peekq/internal/result/value"
	"peekq/internal/term"
)

// records is what the formats with one line of fields per row share.
type records struct {
	immediate
	out      *Buffer
	opts     Options
	types    []result.TypeID
	simple   []bool // the column's strings need no spelling or escapes, unless their own text calls for them
	inHeader bool
	scratch  []byte
}

// begin writes the header, which is a row of text like any other.
func (r *records) begin(columns []result.Column, writeRow func(result.Row) error) (err error) {
	r.types, r.simple = make([]result.TypeID, len(columns)), make([]bool, len(columns))
	if !r.opts.NoHeader {
		names := make(result.Row, len(columns))
		for i, column := range columns {
			r.types[i], names[i] = result.Text, result.AppendString(nil, column.Name)
		}
		r.inHeader = true
		err = writeRow(names)
		r.inHeader = false
	}
	for i, column := range columns {
		t := spelledAs(column.Type, r.opts.Exact)
		r.types[i], r.simple[i] = t, !r.opts.Terminal && t != result.Date && t != result.Timestamp && value.ClassOf(t) != value.JSON
	}
	return err
}

// line writes a row of separated fields.
func (r *records) line(row result.Row, separator byte, null string, appendField func([]byte, result.Cell, result.TypeID) []byte) error {
	dst := r.out.Bytes
	for i, cell := range row {
		if i > 0 {
			dst = append(dst, separator)
		}
		switch {
		case cell.IsNull():
			dst = append(dst, null...)
		case isBare(cell):
			dst = appendShort(dst, cell)
		case r.simple[i] && cell[0] == '"' && beginsSimply(cell[1]) && len(cell) < pieceBytes && !containsEither(cell, separator, '\\'):
			dst = appendShort(dst, cell[1:len(cell)-1])
		default:
			dst = appendField(dst, cell, r.types[i])
		}
	}
	return r.out.Put(append(dst, '\n'))
}

// beginsSimply rules out formulas, and the years that are respelled.
func beginsSimply(first byte) bool { return isAlphanumeric(first) && first != '0' }

// appendEscaped appends text, with the escapes that a terminal needs if it goes to one.
func (r *records) appendEscaped(dst, text []byte) []byte {
	switch {
	case !r.opts.Terminal:
		return append(dst, text...)
	case r.inHeader:
		return appendEscapedName(dst, text)
	default:
		return term.AppendEscaped(dst, text)
	}
}

// separator is part of the encoders that put a blank line between results.
type separator struct{ begun bool }

// separate is called as a result begins. In a window, a footer already stands between results.
func (s *separator) separate(out *Buffer, opts Options) {
	if s.begun && opts.Width <= 0 {
		out.Bytes = append(out.Bytes, '\n')
	}
	s.begun = true
}

// spelledAs returns the type whose spelling t's values take. With Options.Exact a timestamp keeps its Z.
func spelledAs(t result.TypeID, exact bool) result.TypeID {
	switch {
	case exact && t == result.Timestamp:
		return result.TimestampTZ
	case exact && t == result.TimestampArray:
		return result.TimestampTZArray
	default:
		return t
	}
}
