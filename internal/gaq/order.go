package gaq

import (
	"container/heap"
	"slices"

	"peekq/internal/gaq/arrowjson"
	"peekq/internal/result"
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
	ids := v.ids()
	slices.SortFunc(ids, v.order.compare)
	return ids
}

// Top returns the first n rows in order. From its first call on, the view keeps
// its rows in a heap, so that neither a delta nor Top has to visit them all.
func (v *View) Top(n int) []RowID {
	o := &v.order
	if !o.kept {
		o.kept, o.heap, o.place = true, v.ids(), make([]int32, len(v.rows.slots))
		for i, id := range o.heap {
			o.place[id] = int32(i)
		}
		heap.Init(o)
	}
	var top, candidates []RowID // the next row is always a child of one already taken
	offer := func(place int32) {
		if int(place) < len(o.heap) {
			at, _ := slices.BinarySearchFunc(candidates, o.heap[place], o.compare)
			candidates = slices.Insert(candidates, at, o.heap[place])
		}
	}
	for offer(0); len(top) < n && len(candidates) > 0; {
		id := candidates[0]
		top, candidates = append(top, id), candidates[1:]
		offer(2*o.place[id] + 1)
		offer(2*o.place[id] + 2)
	}
	return top
}

func (v *View) ids() []RowID {
	ids := make([]RowID, 0, v.len)
	for id := range v.rows.slots {
		if r := &v.rows.slots[id]; r.text != nil && !v.isBlank(r.values()) {
			ids = append(ids, RowID(id))
		}
	}
	return ids
}

// order compares rows and, once kept, holds them in a binary heap.
type order struct {
	rows    *rowSet
	measure int

	kept  bool
	heap  []RowID
	place []int32 // in heap, by RowID
}

const byKey = -1

func (o *order) add(id RowID) {
	if !o.kept {
		return
	}
	for len(o.place) <= int(id) {
		o.place = append(o.place, 0)
	}
	heap.Push(o, id)
}

func (o *order) changed(id RowID) {
	if o.kept && o.measure != byKey {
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
	o.place[o.heap[i]], o.place[o.heap[j]] = int32(i), int32(j)
}

func (o *order) Push(id any) {
	o.place[id.(RowID)] = int32(len(o.heap))
	o.heap = append(o.heap, id.(RowID))
}

func (o *order) Pop() any {
	o.heap = o.heap[:len(o.heap)-1]
	return nil // remove knows which row it was
}

func (o *order) compare(a, b RowID) int {
	x, y := &o.rows.slots[a], &o.rows.slots[b]
	if o.measure != byKey {
		p, q := cellAt(x.values(), o.measure), cellAt(y.values(), o.measure)
		switch hasP, hasQ := isValue(p), isValue(q); {
		case hasP && hasQ:
			if c := compareCells(q, p); c != 0 {
				return c
			}
		case hasP:
			return -1
		case hasQ:
			return 1
		}
	}
	for p, q := x.key(), y.key(); len(p) > 0; {
		var first, second result.Cell
		first, p = p.Cut()
		second, q = q.Cut()
		if c := compareCells(first, second); c != 0 {
			return c
		}
	}
	return int(a - b) // 1.0 and 1.00 are equal, yet different keys
}

func cellAt(cells arrowjson.Cells, i int) (cell result.Cell) {
	for range i + 1 {
		cell, cells = cells.Cut()
	}
	return cell
}

func isValue(cell result.Cell) bool {
	return len(cell) > 0 && !cell.IsNull() && string(cell) != arrowjson.NaN
}
