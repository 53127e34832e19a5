// Package arrowjson reads Arrow IPC streams, written back to back as Continuous
// GAQ sends them, into rows of JSON cells. It trusts nothing in its input.
// Start at Reader.
package arrowjson

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"peekq/internal/result"
)

// Column describes one column of a stream.
type Column struct {
	result.Column
	Delta bool // a struct of value and is_removed; Type is that of value
}

// Table is one whole IPC stream: its schema and the rows of all its batches.
type Table struct {
	Metadata Metadata
	Columns  []Column
	Rows     result.Table
	Size     int // of Rows, as text
}

// Reader reads one stream after another.
type Reader struct {
	frames frames
	text   []byte     // of the current row
	row    result.Row // cells of text

	known      map[string]*decoder // by key
	knownBytes int
	key        []byte // the current schema, without the values of its metadata
}

// NewReader reads from src. If tee is not nil it gets exactly the bytes that
// each call of Next consumes.
func NewReader(src io.Reader, tee io.Writer) *Reader {
	src = bufio.NewReaderSize(src, 64<<10)
	if tee != nil {
		src = io.TeeReader(src, tee)
	}
	return &Reader{frames: frames{src: src}}
}

// Next returns the next stream once its end marker has arrived, or io.EOF if the
// input ends between streams. An error is src's own or of kind fault.Protocol,
// and ends the reading.
func (r *Reader) Next() (t *Table, err error) {
	defer func() {
		switch cause := recover(); cause {
		case nil:
		case errLongRow:
			t, err = nil, overLimit("a row is over the limit of %d MiB as text", MaxRowBytes>>20)
		default:
			t, err = nil, damaged("%v", cause)
		}
	}()
	stream, metadata, err := r.startStream()
	if err != nil {
		return nil, err
	}
	t = &Table{Metadata: metadata, Columns: stream.columns, Rows: result.Table{Columns: stream.plain}}
	for stream.Next() {
		if err := r.addBatch(t, stream.RecordBatch()); err != nil {
			return nil, err
		}
	}
	if err := stream.Err(); err != nil || r.frames.err != nil {
		return nil, cmp.Or(r.frames.err, damaged("%v", err))
	}
	return t, nil
}

func (r *Reader) addBatch(t *Table, batch arrow.RecordBatch) error {
	rows := int(batch.NumRows())
	if t.Rows.Len()+rows > MaxRows {
		return overLimit("it has more than the limit of %d rows", MaxRows)
	}
	columns := make([]appender, batch.NumCols())
	for i, a := range batch.Columns() {
		if err := validate(a, rows); err != nil {
			return damaged("column %q: %v", t.Columns[i].Name, err)
		}
		columns[i] = cellAppender(a)
	}
	for i := range rows {
		text, row := r.text[:0], r.row[:0]
		for _, appendCell := range columns {
			start := len(text)
			if text = appendCell(text, i); len(text) > MaxRowBytes {
				panic(errLongRow)
			}
			row = append(row, text[start:])
		}
		if t.Size += len(text) + len(row); t.Size > MaxBytes {
			return overLimit("it is over the limit of %d MiB as text", MaxBytes>>20)
		}
		r.text, r.row = text, row
		_ = t.Rows.Row(row) // memory does not fail
	}
	return nil
}

// validate checks a column's shape. Appenders check the values that they touch;
// ValidateFull would go over a whole dictionary for each batch.
func validate(a arrow.Array, rows int) error {
	if a.Len() != rows {
		return fmt.Errorf("want %d rows, got %d", rows, a.Len())
	}
	cells, isDelta := a.(*array.Struct)
	if !isDelta {
		completeNulls(a.Data().(*array.Data))
		return array.Validate(a)
	}
	// On a struct, Validate builds each child again and spells its path, which was a quarter of a small delta's cost.
	if a.NullN() != 0 && 8*len(a.NullBitmapBytes()) < rows {
		return errors.New("its validity bitmap is too short")
	}
	return cmp.Or(validate(cells.Field(0), rows), validate(cells.Field(1), rows))
}

// completeNulls gives arrays of the null type the empty buffer that arrow-go's
// Validate insists on, and that its own reader leaves out.
func completeNulls(data *array.Data) {
	switch data.DataType().ID() {
	case arrow.NULL:
		data.Reset(arrow.Null, data.Len(), []*memory.Buffer{nil}, nil, data.Len(), 0)
	case arrow.DICTIONARY:
		completeNulls(data.Dictionary().(*array.Data))
	default:
		for _, child := range data.Children() {
			completeNulls(child.(*array.Data))
		}
	}
}
