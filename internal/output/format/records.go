package format

import (
	"unicode"
	"unicode/utf8"

	"peekq/internal/result"
	"peekq/internal/result/value"
)

// records is what the formats with one line of fields per row share.
type records struct {
	immediate
	scratch []byte
	out     *Buffer
	opts    Options
	types   []result.TypeID
	guarded int
}

// begin writes the header, which is a row of text like any other.
func (r *records) begin(columns []result.Column, writeRow func(result.Row) error) (err error) {
	r.types = make([]result.TypeID, len(columns))
	if !r.opts.NoHeader {
		names := make(result.Row, len(columns))
		for i, column := range columns {
			r.types[i], names[i] = result.Text, result.AppendString(nil, column.Name)
		}
		err = writeRow(names)
	}
	for i, column := range columns {
		if column.Type != result.Interval && column.Type != result.IntervalArray { // these keep their JSON
			r.types[i] = column.Type
		}
	}
	return err
}

// line writes a row of separated fields.
func (r *records) line(row result.Row, separator byte, null string, appendField func(dst, text []byte) []byte) error {
	dst := r.out.Bytes
	for i, cell := range row {
		if i > 0 {
			dst = append(dst, separator)
		}
		switch {
		case cell.IsNull():
			dst = append(dst, null...)
		case isBare(cell):
			dst = append(dst, cell...)
		default:
			dst = appendField(dst, value.Text(cell, r.types[i], &r.scratch))
		}
	}
	return r.out.Put(append(dst, '\n'))
}

func (r *records) Guarded() int { return r.guarded }

// guard reports whether text needs a guard against being run as a formula, and counts it.
func (r *records) guard(text []byte) bool {
	// Most text begins with a digit or a letter.
	if len(text) < 2 || isAlphanumeric(text[0]) || r.opts.Exact || !isFormula(text) {
		return false
	}
	r.guarded++
	return true
}

// isFormula reports whether a spreadsheet would run text. Some trim white space
// first, and some accept the full-width signs.
func isFormula(text []byte) bool {
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		switch r {
		case '=', '+', '-', '@', '＝', '＋', '－', '＠':
			return len(text) > size && !isFiniteNumber(text)
		}
		if !unicode.IsSpace(r) {
			break
		}
		text = text[size:]
	}
	return false
}
