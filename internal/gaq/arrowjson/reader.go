// Package arrowjson reads Arrow IPC streams, written back to back as Continuous
// GAQ sends them, into rows of JSON cells. It trusts nothing in its input.
// Start at Reader.
package arrowjson

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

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
	Len      int
	Size     int // of its rows, as text

	// The rows are packed, and only ever read in order, so they need neither the index nor the spare room of a result.Table.
	chunks [][]byte
}

const chunkSize = 256 << 10

// Rows yields the rows in groups that fill room, whose memory it reuses. The cells last as long as t.
func (t *Table) Rows(room []result.Row) iter.Seq[[]result.Row] {
	return func(yield func([]result.Row) bool) {
		for _, chunk := range t.chunks {
			for len(chunk) > 0 {
				size := 0
				for ; size < len(room) && len(chunk) > 0; size++ {
					row := slices.Grow(room[size][:0], len(t.Columns))[:len(t.Columns)]
					for i := range row {
						row[i], chunk = result.CutCell(chunk)
					}
					room[size] = row
				}
				if !yield(room[:size]) {
					return
				}
			}
		}
	}
}

// Reader reads one stream after another.
type Reader struct {
	frames      frames
	cell, chunk []byte // under way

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
	t = &Table{Metadata: metadata, Columns: stream.columns}
	for stream.Next() {
		if err := r.addBatch(t, stream.RecordBatch()); err != nil {
			return nil, err
		}
	}
	if err := stream.Err(); err != nil || r.frames.err != nil {
		return nil, cmp.Or(r.frames.err, damaged("%v", err))
	}
	r.endChunk(t)
	return t, nil
}

func (r *Reader) addBatch(t *Table, batch arrow.RecordBatch) error {
	rows := int(batch.NumRows())
	if t.Len += rows; t.Len > MaxRows {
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
		cell, chunk := r.cell, r.chunk
		for _, appendCell := range columns {
			cell = appendCell(cell[:0], i)
			if chunk = result.PackCell(chunk, cell); len(chunk)-len(r.chunk) > MaxRowBytes {
				panic(errLongRow)
			}
		}
		if t.Size += len(chunk) - len(r.chunk); t.Size > MaxBytes {
			return overLimit("it is over the limit of %d MiB as text", MaxBytes>>20)
		}
		if r.cell, r.chunk = cell, chunk; len(chunk) >= chunkSize {
			r.endChunk(t)
		}
	}
	return nil
}

func (r *Reader) endChunk(t *Table) {
	t.chunks, r.chunk = append(t.chunks, bytes.Clone(r.chunk)), r.chunk[:0]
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
