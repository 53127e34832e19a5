// Package view holds the current result of a Continuous GAQ query, and says what each update changed.
package view

import (
	"bytes"
	"iter"
	"slices"

	"peekq/internal/fault"
	"peekq/internal/gaq"
	"peekq/internal/gaq/arrowjson"
	"peekq/internal/result"
)

// The limits on a view, which deltas could otherwise grow without end.
const (
	MaxRows  = arrowjson.MaxRows
	MaxBytes = 1 << 30 // as JSON text
)

// View is the current result of one query. In the rows that it hands out, a
// measure without a cell is empty, which is not the same as null.
type View struct {
	Levels   []result.Column // as the stream names and orders them
	Measures []result.Column // as the query does
	Epoch    int64
	Branch   string

	measureAt  map[string]int
	settled    bool // Levels can no longer change
	lastLayout struct {
		columns []arrowjson.Column
		layout
	}
	rows      rowSet
	len, size int
	order     order

	touched []touch // the rows that the last update changed
	before  []byte  // the values that they had, one after another
	blank   []byte  // the values of a row without cells

	// Scratch space.
	group        [groupSize]result.Row
	keys, values []byte
}

type touch struct {
	id         RowID
	beforeSize int32 // of its part of View.before; 0 for a new row
}

// New returns an empty view for a query with the given measures.
func New(measures []string) *View {
	v := &View{measureAt: make(map[string]int, len(measures)), rows: newRowSet()}
	v.order = order{rows: &v.rows, measure: byKey}
	for i, name := range measures {
		v.Measures = append(v.Measures, result.Column{Name: name, Type: result.Float8})
		v.measureAt[name] = i
		v.blank = result.PackCell(v.blank, nil)
	}
	return v
}

// Len returns the number of rows.
func (v *View) Len() int { return v.len }

// Columns returns the levels and then the measures.
func (v *View) Columns() []result.Column { return slices.Concat(v.Levels, v.Measures) }

// Row fills dst, which has one place for each of Columns. The cells are valid until the next Apply.
func (v *View) Row(id RowID, dst result.Row) { result.Unpack(dst[:0], v.rows.slots[id].text, len(dst)) }

// Apply brings the view to u's epoch, at a cost that for a delta depends on the
// delta alone. An update that does not fit the view's columns changes no row.
func (v *View) Apply(u *gaq.Update) error {
	layouts := make([]layout, len(u.Messages))
	for i, m := range u.Messages {
		var err error
		if layouts[i], err = v.layoutOf(m); err != nil {
			return err
		}
	}
	v.forgetChanges()
	if u.First {
		v.clearOthers(layout{measures: make([]int, len(v.Measures))})
	}
	for i, m := range u.Messages {
		v.applyMessage(m, layouts[i])
	}
	v.Epoch, v.Branch = u.Epoch, u.Branch
	if v.len > MaxRows || v.size > MaxBytes {
		return fault.New(fault.Protocol, "the view has %d rows and %d bytes of text, over the limit of %d rows or %d MiB",
			v.len, v.size, MaxRows, MaxBytes>>20).WithHint("ask for fewer rows or measures")
	}
	return nil
}

// forgetChanges frees the rows that the last update emptied, whose keys Changes still needed.
func (v *View) forgetChanges() {
	for _, t := range v.touched {
		r := &v.rows.slots[t.id]
		if r.touched = false; v.isBlank(r.values()) {
			v.rows.remove(t.id)
		}
	}
	v.touched, v.before = v.touched[:0], v.before[:0]
}

func (v *View) isBlank(values []byte) bool { return len(values) == len(v.blank) }

func (v *View) applyMessage(m *gaq.Message, l layout) {
	if m.FullRefresh {
		v.rows.reserve(m.Len)
		v.touched = slices.Grow(v.touched, m.Len)
	}
	var hashes [groupSize]uint32
	var keys [groupSize][]byte
	for group := range m.Rows(v.group[:]) {
		v.keys = v.keys[:0]
		for i, cells := range group {
			start := len(v.keys)
			for _, column := range l.levels {
				v.keys = result.PackCell(v.keys, cells[column])
			}
			keys[i] = v.keys[start:]
			hashes[i] = v.rows.hash(keys[i])
		}
		v.rows.warm(hashes[:len(group)])
		for i, cells := range group {
			if id := v.applyRow(keys[i], hashes[i], cells, l); id != 0 {
				v.rows.slots[id].carried = m.FullRefresh
			}
		}
	}
	if m.FullRefresh {
		v.clearOthers(l)
	}
}

// applyRow returns the row with that key, or 0 if there neither was nor is one.
func (v *View) applyRow(key []byte, hash uint32, cells result.Row, l layout) RowID {
	id, values, current := v.rows.find(key, hash), v.values[:0], v.blank
	if id != 0 {
		current = v.rows.slots[id].values()
	}
	for _, column := range l.measures {
		var cell result.Cell
		if cell, current = result.CutCell(current); column != notCarried && !arrowjson.IsUnchanged(cells[column]) {
			cell = cells[column]
		}
		values = result.PackCell(values, cell)
	}
	v.values = values
	if id != 0 {
		v.set(id, values)
	} else if !v.isBlank(values) {
		id = v.rows.insert(row{text: slices.Concat(key, values), keySize: int32(len(key)), hash: hash, touched: true})
		v.touched = append(v.touched, touch{id: id})
		v.len, v.size = v.len+1, v.size+len(key)+len(values)
		v.order.add(id)
	}
	return id
}

// clearOthers drops l's measures from the rows that a full refresh did not carry.
func (v *View) clearOthers(l layout) {
	for id := range v.rows.slots {
		r := &v.rows.slots[id]
		if r.text == nil || r.carried {
			r.carried = false
			continue
		}
		values, current := v.values[:0], r.values()
		for _, column := range l.measures {
			var cell result.Cell
			if cell, current = result.CutCell(current); column != notCarried {
				cell = nil
			}
			values = result.PackCell(values, cell)
		}
		v.values = values
		v.set(RowID(id), values)
	}
}

func (v *View) set(id RowID, values []byte) {
	r := &v.rows.slots[id]
	if bytes.Equal(r.values(), values) {
		return
	}
	if !r.touched {
		r.touched = true
		v.touched, v.before = append(v.touched, touch{id, int32(len(r.values()))}), append(v.before, r.values()...)
	}
	wasBlank := v.isBlank(r.values())
	if !wasBlank {
		v.len, v.size = v.len-1, v.size-len(r.text)
	}
	if size := int(r.keySize) + len(values); size <= cap(r.text) && cap(r.text) <= 2*size+64 {
		r.text = append(r.key(), values...)
	} else {
		r.text = slices.Concat(r.key(), values) // append would double it
	}
	switch {
	case v.isBlank(values):
		v.order.remove(id)
		return
	case wasBlank:
		v.order.add(id)
	default:
		v.order.changed(id)
	}
	v.len, v.size = v.len+1, v.size+len(r.text)
}

// Change is what one update did to one row.
type Change struct {
	ID     RowID
	Key    result.Row
	Before result.Row // by measure; nil for a new row
	After  result.Row // by measure; nil for a row that is gone
}

// Changes yields the rows that differ from what they were before the last
// update. A Change is valid until the next one.
func (v *View) Changes() iter.Seq[*Change] {
	return func(yield func(*Change) bool) {
		c := &Change{Key: make(result.Row, len(v.Levels))}
		before, after := make(result.Row, len(v.Measures)), make(result.Row, len(v.Measures))
		rest := v.before
		for _, t := range v.touched {
			r, old := &v.rows.slots[t.id], v.blank
			c.ID, c.Before, c.After = t.id, nil, nil
			if t.beforeSize > 0 {
				old, rest = rest[:t.beforeSize], rest[t.beforeSize:]
				c.Before = result.Unpack(before[:0], old, len(before))
			}
			if bytes.Equal(old, r.values()) {
				continue
			}
			c.Key = result.Unpack(c.Key[:0], r.key(), len(c.Key))
			if !v.isBlank(r.values()) {
				c.After = result.Unpack(after[:0], r.values(), len(after))
			}
			if !yield(c) {
				return
			}
		}
	}
}
