package view

import (
	"bytes"
	"cmp"
	"container/heap"
	"math"
	"slices"

	"peekq/internal/gaq/arrowjson"
	"peekq/internal/result"
	"peekq/internal/result/value"
)

// SortBy orders Top and Sorted by a measure, largest first, and then by key.
// Without it, or if the view has no such measure, they go by key alone.
// Call it before Top.
func (v *View) SortBy(measure string) {
	if i, ok := v.measureAt[measure]; ok {
		v.order.measure = i
	}
}

// Sorted returns every row, in order.
func (v *View) Sorted() []RowID {
	entries := v.entries()
	// A sort visits each key many times, so each is made once into bytes that compare as it does.
	var all []byte
	ends := make([]int, len(v.rows.slots)+1) // by RowID, and after a 0
	for id := range v.rows.slots {
		for rest := v.rows.slots[id].key(); len(rest) > 0; {
			var member result.Cell
			member, rest = result.CutCell(rest)
			all = value.AppendKey(all, member, memberType)
		}
		ends[id+1] = len(all)
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if c := v.order.compareMeasures(a, b); c != 0 {
			return c
		}
		return cmp.Or(bytes.Compare(all[ends[a.id]:ends[a.id+1]], all[ends[b.id]:ends[b.id+1]]), int(a.id-b.id))
	})
	ids := make([]RowID, len(entries))
	for i, e := range entries {
		ids[i] = e.id
	}
	return ids
}

// Top returns the first n rows in order. From its first call on, the view keeps
// its rows in a heap, so that neither a delta nor Top has to visit them all.
func (v *View) Top(n int) []RowID {
	o := &v.order
	if !o.kept {
		o.kept, o.heap, o.place = true, v.entries(), make([]int32, len(v.rows.slots))
		for i, e := range o.heap {
			o.place[e.id] = int32(i)
		}
		heap.Init(o)
	}
	var top []RowID
	var candidates []entry // the next row is always a child of one already taken
	offer := func(place int32) {
		if int(place) < len(o.heap) {
			at, _ := slices.BinarySearchFunc(candidates, o.heap[place], o.compare)
			candidates = slices.Insert(candidates, at, o.heap[place])
		}
	}
	for offer(0); len(top) < n && len(candidates) > 0; {
		id := candidates[0].id
		top, candidates = append(top, id), candidates[1:]
		offer(2*o.place[id] + 1)
		offer(2*o.place[id] + 2)
	}
	return top
}

func (v *View) entries() []entry {
	entries := make([]entry, 0, v.len)
	for id := range v.rows.slots {
		if r := &v.rows.slots[id]; r.text != nil && !v.isBlank(r.values()) {
			entries = append(entries, v.order.entry(RowID(id)))
		}
	}
	return entries
}

// order compares rows and, once kept, holds them in a binary heap.
type order struct {
	rows    *rowSet
	measure int

	kept  bool
	heap  []entry
	place []int32 // in heap, by RowID
}

const byKey = -1

// entry is a row with the measure that it is sorted by, rounded. That settles
// most comparisons without a visit to the row, which would miss the cache.
type entry struct {
	id    RowID
	rough float32
}

func (o *order) entry(id RowID) entry {
	if o.measure == byKey {
		return entry{id: id}
	}
	cell := cellAt(o.rows.slots[id].values(), o.measure)
	if !isValue(cell) {
		return entry{id, float32(math.Inf(-1))}
	}
	if f, ok := value.Float(cell); ok {
		return entry{id, float32(f)}
	}
	return entry{id, float32(math.Inf(1))} // whatever is no number sorts above them all
}

func (o *order) add(id RowID) {
	if !o.kept {
		return
	}
	for len(o.place) <= int(id) {
		o.place = append(o.place, 0)
	}
	heap.Push(o, o.entry(id))
}

func (o *order) changed(id RowID) {
	if o.kept && o.measure != byKey {
		o.heap[o.place[id]] = o.entry(id)
		heap.Fix(o, int(o.place[id]))
	}
}

func (o *order) remove(id RowID) {
	if o.kept {
		heap.Remove(o, int(o.place[id]))
	}
}

func (o *order) Len() int           { return len(o.heap) }
func (o *order) Less(i, j int) bool { return o.compare(o.heap[i], o.heap[j]) < 0 }

func (o *order) Swap(i, j int) {
	o.heap[i], o.heap[j] = o.heap[j], o.heap[i]
	o.place[o.heap[i].id], o.place[o.heap[j].id] = int32(i), int32(j)
}

func (o *order) Push(e any) {
	o.heap = append(o.heap, e.(entry))
	o.place[e.(entry).id] = int32(len(o.heap) - 1)
}

func (o *order) Pop() any {
	o.heap = o.heap[:len(o.heap)-1]
	return nil // remove knows which row it was
}

// memberType takes each member as the JSON that it is, since a level's type may change between messages.
const memberType = result.JSON

func (o *order) compareMeasures(a, b entry) int {
	if a.rough != b.rough || o.measure == byKey {
		return cmp.Compare(b.rough, a.rough)
	}
	p, q := cellAt(o.rows.slots[a.id].values(), o.measure), cellAt(o.rows.slots[b.id].values(), o.measure)
	switch hasP, hasQ := isValue(p), isValue(q); {
	case hasP && hasQ:
		return value.Compare(q, p, result.Float8)
	case hasP:
		return -1
	case hasQ:
		return 1
	default:
		return 0
	}
}

func (o *order) compare(a, b entry) int {
	if c := o.compareMeasures(a, b); c != 0 {
		return c
	}
	x, y := &o.rows.slots[a.id], &o.rows.slots[b.id]
	for p, q := x.key(), y.key(); len(p) > 0; {
		var first, second result.Cell
		first, p = result.CutCell(p)
		second, q = result.CutCell(q)
		if c := value.Compare(first, second, memberType); c != 0 {
			return c
		}
	}
	return int(a.id - b.id) // 1.0 and 1.00 are equal, yet different keys
}

func cellAt(cells []byte, i int) (cell result.Cell) {
	for range i + 1 {
		cell, cells = result.CutCell(cells)
	}
	return cell
}

func isValue(cell result.Cell) bool {
	return len(cell) > 0 && !cell.IsNull() && string(cell) != arrowjson.NaN
}
