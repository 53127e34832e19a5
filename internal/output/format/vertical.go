package format

import (
	"slices"
	"strconv"

	"peekq/internal/output/grid"
	"peekq/internal/result"
)

const (
	timestampWidth = len("2006-01-02T15:04:05.000Z")
	uuidWidth      = 36
)

// verticalEncoder writes each row as a grid.Record.
type verticalEncoder struct {
	immediate
	out       *Buffer
	layout    grid.Options
	columns   []result.Column
	formatter Formatter
	record    *grid.Record
	rows      int
	title     []byte
}

func (e *verticalEncoder) Begin(columns []result.Column) error {
	e.columns, e.rows = slices.Clone(columns), 0
	e.Resize(e.layout.Width)
	return nil
}

func (e *verticalEncoder) Resize(width int) {
	valueWidth := timestampWidth
	if slices.ContainsFunc(e.columns, func(c result.Column) bool { return c.Type == result.UUID }) {
		valueWidth = uuidWidth
	}
	e.layout.Width, e.formatter.clip = width, width > 0
	e.record = grid.NewRecord(Headings(e.columns), valueWidth, e.layout)
}

func (e *verticalEncoder) Row(row result.Row) error {
	return e.out.Put(e.appendRow(e.out.Bytes, e.formatter.Row(e.columns, row)))
}

func (e *verticalEncoder) appendRow(dst []byte, fields []grid.Field) []byte {
	e.rows++
	e.title = strconv.AppendInt(append(e.title[:0], "row "...), int64(e.rows), 10)
	return e.appendRecord(dst, e.title, fields)
}

func (e *verticalEncoder) appendRecord(dst, title []byte, fields []grid.Field) []byte {
	dst = e.record.AppendRule(dst, title)
	for i := range fields {
		dst = e.out.Spill(e.record.AppendField(dst, i, &fields[i]))
	}
	return dst
}
