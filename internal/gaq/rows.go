package gaq

import (
	"bytes"
	"hash/maphash"
	"math/bits"
	"slices"

	"peekq/internal/gaq/arrowjson"
)

// RowID names a row of a view while it exists. IDs are small, and are reused.
type RowID = int32

// row is a view's row: one allocation, holding its key's cells and then one cell per measure.
type row struct {
	text    arrowjson.Cells // nil in a free slot
	keySize int32
	hash    uint32
	next    RowID // in its bucket, or in the free list

	touched bool // the current update changed it
	carried bool // the current full refresh has it
}

func (r *row) key() arrowjson.Cells    { return r.text[:r.keySize] }
func (r *row) values() arrowjson.Cells { return r.text[r.keySize:] }

// rowSet is a chained hash table whose slots are reused, so its memory stays
// flat while keys come and go. A Go map would add a second copy or header of
// every key, and nearly double the size of a view.
type rowSet struct {
	slots   []row // slot 0 is unused: RowID 0 ends a chain
	buckets []RowID
	free    RowID
	len     int
	seed    maphash.Seed
}

func newRowSet() rowSet {
	return rowSet{slots: make([]row, 1), buckets: make([]RowID, 1), seed: maphash.MakeSeed()}
}

func (s *rowSet) bucket(hash uint32) *RowID { return &s.buckets[int(hash)&(len(s.buckets)-1)] }

// find returns the row with that key or 0, and the key's hash for insert.
func (s *rowSet) find(key arrowjson.Cells) (RowID, uint32) {
	hash := uint32(maphash.Bytes(s.seed, key))
	id := *s.bucket(hash)
	for id != 0 && (s.slots[id].hash != hash || !bytes.Equal(s.slots[id].key(), key)) {
		id = s.slots[id].next
	}
	return id, hash
}

// insert adds r, whose key is not in the set.
func (s *rowSet) insert(r row) RowID {
	s.len++
	s.reserve(s.len)
	id := s.free
	if id == 0 {
		id, s.slots = RowID(len(s.slots)), append(s.slots, row{})
	}
	s.free, s.slots[id] = s.slots[id].next, r
	s.link(id)
	return id
}

func (s *rowSet) link(id RowID) {
	head := s.bucket(s.slots[id].hash)
	s.slots[id].next, *head = *head, id
}

func (s *rowSet) remove(id RowID) {
	link := s.bucket(s.slots[id].hash)
	for *link != id {
		link = &s.slots[*link].next
	}
	*link = s.slots[id].next
	s.slots[id], s.free = row{next: s.free}, id
	s.len--
}

// reserve makes room for n rows in all.
func (s *rowSet) reserve(n int) {
	if n < len(s.buckets) {
		return
	}
	s.buckets = make([]RowID, 1<<bits.Len(uint(n)))
	s.slots = slices.Grow(s.slots, max(0, n+n/8+1-len(s.slots)))
	for id := range s.slots {
		if s.slots[id].text != nil {
			s.link(RowID(id))
		}
	}
}
