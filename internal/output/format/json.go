package format

import (
	"peekq/internal/result"
	"peekq/internal/term"
)

// jsonEncoder writes one object per row, each on its own line or all in one array.
type jsonEncoder struct {
	immediate
	out      *Buffer
	array    bool
	terminal bool
	keys     [][]byte // each column's `"name":`, with the comma before it
	started  bool
}

func (e *jsonEncoder) Begin(columns []result.Column) error {
	e.keys, e.started = nil, false
	for i, column := range columns {
		var key []byte
		if i > 0 {
			key = append(key, ',')
		}
		key = e.appendValue(key, result.AppendString(nil, column.Name))
		e.keys = append(e.keys, append(key, ':'))
	}
	return nil
}

func (e *jsonEncoder) Row(row result.Row) error {
	dst := e.out.Bytes
	switch {
	case e.array && e.started:
		dst = append(dst, ",\n"...)
	case e.array:
		dst, e.started = append(dst, "[\n"...), true
	}
	dst = append(dst, '{')
	for i, cell := range row {
		dst = e.appendValue(append(dst, e.keys[i]...), cell)
	}
	if e.array {
		return e.out.Put(append(dst, '}')) // the line stays open: only the next call knows whether a comma follows
	}
	return e.out.Put(append(dst, '}', '\n'))
}

func (e *jsonEncoder) appendValue(dst, value []byte) []byte {
	if e.terminal {
		return term.AppendEscaped(dst, value)
	}
	return append(dst, value...)
}

func (e *jsonEncoder) End(bool) error {
	switch {
	case !e.array:
		return nil
	case e.started:
		return e.out.Put(append(e.out.Bytes, "\n]\n"...))
	default:
		return e.out.Put(append(e.out.Bytes, "[]\n"...))
	}
}
