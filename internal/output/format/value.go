package format

import (
	"bytes"

	"peekq/internal/fault"
	"peekq/internal/human"
	"peekq/internal/result"
	"peekq/internal/result/value"
)

// Value is the format of --value: the text of a result's only cell, for a shell variable.
const Value Name = "value"

// valueEncoder writes nothing until the result has proved to be one cell that is not NULL.
type valueEncoder struct {
	immediate
	out    *Buffer
	opts   Options
	column result.Column
	cell   result.Cell
}

func notOneValue(got string) error {
	return fault.New(fault.Failed, "--value wants one value, got %s", got)
}

func (e *valueEncoder) Begin(columns []result.Column) error {
	if len(columns) != 1 {
		return notOneValue(human.Count(int64(len(columns)), "column"))
	}
	e.column, e.cell = columns[0], nil
	return nil
}

func (e *valueEncoder) Row(row result.Row) error {
	if e.cell != nil {
		return notOneValue("more than one row")
	}
	e.cell = bytes.Clone(row[0])
	return nil
}

func (e *valueEncoder) End(truncated bool) error {
	switch {
	case truncated:
		return notOneValue("a truncated result")
	case e.cell == nil:
		return notOneValue("no rows")
	case e.cell.IsNull():
		return notOneValue("NULL")
	}
	text := value.Text(e.cell, spelledAs(e.column.Type, e.opts.Exact), new([]byte))
	encode := appendVerbatim
	if e.opts.Terminal {
		encode = appendLines
	}
	return e.out.Put(append(e.out.appendPieces(e.out.Bytes, text, encode), '\n'))
}
