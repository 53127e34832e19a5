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
// CellBytes is the size of the cells to sort by.
func sortRows(ctx context.Context, table *result.Table, rows []int32, by sorting, cellBytes int) {
	runtime.GC() // the last sort's keys may be as large as the table, and their memory serves again

	const keyOverhead = 12 // about what a key takes beyond its cell
	t := table.Columns[by.column].Type
	if t == result.Mixed { // such as the minimums of stats; JSON has an order for both numbers and text
		t = result.JSON
	}
	var row result.Row
	k := keys{make([]byte, 0, cellBytes+keyOverhead*len(rows)), make([]int, 1, len(rows)+1)}
	entries, nulls := make([]keyed, 0, len(rows)), rows[:0]
	for n, i := range rows {
		if n%cancelCheck == 0 && ctx.Err() != nil {
			return
		}
		if row = table.At(int(i), row); row[by.column].IsNull() {
			nulls = append(nulls, i)
			continue
		}
		k.bytes = value.AppendKey(k.bytes, row[by.column], t)
		entries, k.bounds = append(entries, keyed{row: i, key: int32(len(entries))}), append(k.bounds, len(k.bytes))
	}
	if by.direction == descending { // no key begins another, so this reverses their order exactly
		for i := range k.bytes {
			k.bytes[i] = ^k.bytes[i]
		}
	}
	k.sort(entries, make([]keyed, len(entries)), 0)
	copy(rows[len(entries):], nulls)
	for i, e := range entries {
		rows[i] = e.row
	}
}

// sort sorts entries whose keys agree before offset, eight bytes at a time. Spare has room for as many.
func (k *keys) sort(entries, spare []keyed, offset int) {
	const fewEntries, deepest = 32, 256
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
	sortByWord(entries, spare)
	for len(entries) > 0 {
		tied := 1
		for tied < len(entries) && entries[tied].word == entries[0].word {
			tied++
		}
		if tied > 1 && len(k.from(entries[0], offset+8)) > 0 {
			k.sort(entries[:tied], spare, offset+8)
		}
		entries = entries[tied:]
	}
}

// sortByWord is a stable radix sort. It skips the bytes in which all words agree, as most do in the keys of one column.
func sortByWord(entries, spare []keyed) {
	var differing uint64
	for _, e := range entries {
		differing |= e.word ^ entries[0].word
	}
	from, to := entries, spare[:len(entries)]
	for shift := 0; shift < 64; shift += 8 {
		if byte(differing>>shift) == 0 {
			continue
		}
		var next [256]int // first how many have each byte, and then where the next of them goes
		for _, e := range from {
			next[byte(e.word>>shift)]++
		}
		start := 0
		for b, count := range next {
			next[b], start = start, start+count
		}
		for _, e := range from {
			b := byte(e.word >> shift)
			to[next[b]] = e
			next[b]++
		}
		from, to = to, from
	}
	copy(entries, from)
}
