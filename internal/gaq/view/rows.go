package view

import (
	"bytes"
	"hash/maphash"
	"math/bits"
	"slices"
)

// RowID names a row of a view while it exists. IDs are small, and are reused.
type RowID = int32

// row is a view's row: one allocation, packed with its key's cells and then one cell for each measure.
type row struct {
	text    []byte // nil in a free slot
	keySize int32
	hash    uint32
	next    RowID // in its bucket, or in the free list

	touched bool // the current update changed it
	carried bool // the current full refresh has it
}

func (r *row) key() []byte    { return r.text[:r.keySize] }
func (r *row) values() []byte { return r.text[r.keySize:] }

// rowSet is a chained hash table whose slots are reused, so its memory stays
// flat while keys come and go. A Go map would add a second copy or header of
// every key, and nearly double the size of a view.
type rowSet struct {
	slots   []row // slot 0 is unused: RowID 0 ends a chain
	buckets []RowID
	free    RowID
	len     int
	seed    maphash.Seed
	warmed  byte // keeps the compiler from dropping warm's reads
}

func newRowSet() rowSet {
	return rowSet{slots: make([]row, 1), buckets: make([]RowID, 1), seed: maphash.MakeSeed()}
}

func (s *rowSet) bucket(hash uint32) *RowID { return &s.buckets[int(hash)&(len(s.buckets)-1)] }

func (s *rowSet) hash(key []byte) uint32 { return uint32(maphash.Bytes(s.seed, key)) }

// groupSize is how many rows are looked up together.
const groupSize = 32

// warm reads the memory that finding these hashes will need. A lookup in a large
// view is three cache misses in a row; step by step for a group, they overlap.
func (s *rowSet) warm(hashes []uint32) {
	var ids [groupSize]RowID
	for i, hash := range hashes {
		ids[i] = *s.bucket(hash)
	}
	for i, hash := range hashes {
		if r := &s.slots[ids[i]]; r.hash != hash {
			ids[i] = r.next
		}
	}
	for _, id := range ids[:len(hashes)] {
		if text := s.slots[id].text; len(text) > 0 {
			s.warmed += text[0] + text[len(text)-1]
		}
	}
}

// find returns the row with that key, or 0.
func (s *rowSet) find(key []byte, hash uint32) RowID {
	id := *s.bucket(hash)
	for id != 0 && (s.slots[id].hash != hash || !bytes.Equal(s.slots[id].key(), key)) {
		id = s.slots[id].next
	}
	return id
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
