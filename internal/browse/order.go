package browse

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"runtime"
	"slices"

	"peekq/internal/result"
	"peekq/internal/result/value"
)

type direction int

const (
	unsorted direction = iota
	ascending
	descending
)

type sorting struct {
	column    int
	direction direction
}

// arrangement says which rows show, and in what order. Its zero value is all, as they came.
type arrangement struct {
	filter string
	sort   sorting
}

// order is the outcome of an arrangement. Nothing changes its rows once it is made.
type order struct {
	arrangement
	rows    []int32 // indexes into the table; unused for the zero arrangement
	covered int     // how many rows the table had
}

func (o *order) len(table *result.Table) int {
	if o.arrangement == (arrangement{}) {
		return table.Len()
	}
	return len(o.rows)
}

func (o *order) at(position int) int {
	if o.arrangement == (arrangement{}) {
		return position
	}
	return int(o.rows[position])
}

// cancelCheck is how many rows a job takes between two looks at its context.
const cancelCheck = 256

// arrange filters and sorts a table. The result is worthless if ctx has ended.
func arrange(ctx context.Context, table *result.Table, a arrangement) order {
	o := order{arrangement: a, covered: table.Len()}
	if a == (arrangement{}) {
		return o
	}
	o.rows = make([]int32, 0, table.Len())
	filter := newMatcher(a.filter)
	for i, row := range table.All() {
		if i%cancelCheck == 0 && ctx.Err() != nil {
			return o
		}
		if a.filter == "" || filter.inRow(row, table.Columns) {
			o.rows = append(o.rows, int32(i))
		}
	}
	if a.sort.direction != unsorted {
		sortRows(ctx, table, o.rows, a.sort)
	}
	return o
}

// keyed is a row to be sorted.
type keyed struct {
	word uint64 // eight bytes of its key, kept here so that a comparison stays in the cache
	row  int32
	key  int32 // its number in keys
}

// keys holds the sort keys of many rows, one after another.
type keys struct {
	bytes  []byte
	bounds []int // key i lies between bounds i and i+1
}

func (k *keys) from(e keyed, offset int) []byte {
	key := k.bytes[k.bounds[e.key]:k.bounds[e.key+1]]
	return key[min(offset, len(key)):]
}

// sortRows sorts rows, which are in the table's order. Equal values keep that
// order, and NULL is last in both directions, so that the top is always a value.
func sortRows(ctx context.Context, table *result.Table, rows []int32, by sorting) {
	runtime.GC() // the last sort's keys may be as large as the table, and their memory serves again

	const keyOverhead = 12 // about what a key takes beyond its cell
	var row result.Row
	size := 0
	for _, i := range rows {
		row = table.At(int(i), row)
		size += len(row[by.column]) + keyOverhead
	}
	k := keys{make([]byte, 0, size), make([]int, 1, len(rows)+1)}
	entries, nulls := make([]keyed, 0, len(rows)), rows[:0]
	for n, i := range rows {
		if n%cancelCheck == 0 && ctx.Err() != nil {
			return
		}
		if row = table.At(int(i), row); row[by.column].IsNull() {
			nulls = append(nulls, i)
			continue
		}
		k.bytes = value.AppendKey(k.bytes, row[by.column], table.Columns[by.column].Type)
		entries, k.bounds = append(entries, keyed{row: i, key: int32(len(entries))}), append(k.bounds, len(k.bytes))
	}
	if by.direction == descending { // no key begins another, so this reverses their order exactly
		for i := range k.bytes {
			k.bytes[i] = ^k.bytes[i]
		}
	}
	k.sort(entries, 0)
	copy(rows[len(entries):], nulls)
	for i, e := range entries {
		rows[i] = e.row
	}
}

// sort sorts entries whose keys agree before offset, eight bytes at a time.
func (k *keys) sort(entries []keyed, offset int) {
	const fewEntries, deepest = 16, 256
	if len(entries) <= fewEntries || offset >= deepest {
		slices.SortFunc(entries, func(a, b keyed) int {
			return cmp.Or(bytes.Compare(k.from(a, offset), k.from(b, offset)), cmp.Compare(a.row, b.row))
		})
		return
	}
	for i := range entries {
		var word [8]byte
		copy(word[:], k.from(entries[i], offset))
		entries[i].word = binary.BigEndian.Uint64(word[:])
	}
	slices.SortFunc(entries, func(a, b keyed) int {
		if a.word != b.word {
			return cmp.Compare(a.word, b.word)
		}
		return int(a.row - b.row)
	})
	for len(entries) > 0 {
		tied := 1
		for tied < len(entries) && entries[tied].word == entries[0].word {
			tied++
		}
		if tied > 1 && len(k.from(entries[0], offset+8)) > 0 {
			k.sort(entries[:tied], offset+8)
		}
		entries = entries[tied:]
	}
}
