package format

import "peekq/internal/result"

// jsonEncoder writes one object per row.
type jsonEncoder struct {
	keys [][]byte // each column's `"name":`, with the comma before it
}

func (e *jsonEncoder) Begin(dst []byte, columns []result.Column) []byte {
	for i, column := range columns {
		var key []byte
		if i > 0 {
			key = append(key, ',')
		}
		e.keys = append(e.keys, append(result.AppendString(key, column.Name), ':'))
	}
	return dst
}

func (e *jsonEncoder) Row(dst []byte, row result.Row) []byte {
	dst = append(dst, '{')
	for i, cell := range row {
		dst = append(append(dst, e.keys[i]...), cell...)
	}
	return append(dst, '}', '\n')
}

func (e *jsonEncoder) Flush(dst []byte) []byte { return dst }
func (e *jsonEncoder) End(dst []byte) []byte   { return dst }
func (e *jsonEncoder) Guarded() int            { return 0 }
