package result

import (
	"encoding/binary"
	"iter"
)

// largestChunk bounds the memory that a Table has set aside and not yet used.
// Chunks double from smallestChunk, which must hold several rows for that to work.
const smallestChunk, largestChunk = 4 << 10, 1 << 20

// Table is a result in memory. It is a Writer, and its zero value is empty.
// Rows never move once added, so a copy of a Table is a snapshot that another
// goroutine may read while the original grows.
type Table struct {
	Columns []Column

	chunks [][]byte // packed rows; each chunk has its full length from the start
	used   int      // bytes of the last chunk
	starts []place  // of each row
}

type place struct{ chunk, offset uint32 }

// Begin empties t and sets its columns.
func (t *Table) Begin(columns []Column) error {
	*t = Table{Columns: columns}
	return nil
}

// Row is Add, for a Writer.
func (t *Table) Row(row Row) error {
	t.Add(row)
	return nil
}

// Add adds a copy of row.
func (t *Table) Add(row Row) {
	most := 0
	for _, cell := range row {
		most += binary.MaxVarintLen32 + len(cell)
	}
	last := len(t.chunks) - 1
	if last < 0 || t.used+most > len(t.chunks[last]) {
		t.chunks, t.used = append(t.chunks, make([]byte, max(most, min(2*t.used, largestChunk), smallestChunk))), 0
		last++
	}
	t.starts = append(t.starts, place{uint32(last), uint32(t.used)})
	t.used = len(Pack(t.chunks[last][:t.used], row))
}

// Len returns the number of rows.
func (t *Table) Len() int { return len(t.starts) }

// At returns row i, in the memory of reuse if that has room. Its cells stay valid.
func (t *Table) At(i int, reuse Row) Row {
	return Unpack(reuse[:0], t.chunks[t.starts[i].chunk][t.starts[i].offset:], len(t.Columns))
}

// All yields each row with its index. A row is valid until the next, and its cells for good.
func (t *Table) All() iter.Seq2[int, Row] {
	return func(yield func(int, Row) bool) {
		var row Row
		for i := range t.Len() {
			if row = t.At(i, row); !yield(i, row) {
				return
			}
		}
	}
}

// Rows returns a reader of t.
func (t *Table) Rows() Rows { return &tableRows{table: t} }

type tableRows struct {
	table *Table
	next  int
	row   Row
}

func (r *tableRows) Columns() []Column { return r.table.Columns }
func (r *tableRows) Row() Row          { return r.row }
func (r *tableRows) Err() error        { return nil }

func (r *tableRows) Next() bool {
	if r.next == r.table.Len() {
		return false
	}
	r.row = r.table.At(r.next, r.row)
	r.next++
	return true
}

// Pack appends row's cells, each behind its length.
func Pack(dst []byte, row Row) []byte {
	for _, cell := range row {
		dst = PackCell(dst, cell)
	}
	return dst
}

// PackCell appends one cell as Pack does.
func PackCell(dst []byte, cell Cell) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(cell))), cell...)
}

// Unpack appends the first n cells of what Pack wrote. They are slices of packed.
func Unpack(dst Row, packed []byte, n int) Row {
	for range n {
		var cell Cell
		cell, packed = CutCell(packed)
		dst = append(dst, cell)
	}
	return dst
}

// CutCell returns the first cell of what Pack wrote, and the rest.
func CutCell(packed []byte) (Cell, []byte) {
	length, start := uint64(packed[0]), 1
	if length >= 0x80 { // most cells are shorter
		length, start = binary.Uvarint(packed)
	}
	end := start + int(length)
	return packed[start:end:end], packed[end:]
}
