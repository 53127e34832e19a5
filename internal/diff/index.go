package diff

import (
	"bytes"
	"hash/maphash"
	"math/bits"
	"runtime"
	"slices"
	"sync"

	"peekq/internal/result"
)

// identity appends the bytes by which a row is told from others.
type identity func(dst []byte, row result.Row) []byte

// group returns, for each row, the first that has its identity. Where it has seen
// that a right row is spelled just like a left one of its group, it says so in identical.
func (m *matcher) group(identify identity) (firsts []int32, identical []bool) {
	firsts, identical = make([]int32, m.end()), make([]bool, m.end())
	seed := maphash.MakeSeed()
	hash := func(m *matcher, n int32) uint32 {
		m.scratch[left] = identify(m.scratch[left][:0], m.get(n))
		return uint32(maphash.Bytes(seed, m.scratch[left]))
	}
	same := func(m *matcher, a, b int32) bool {
		m.scratch[left] = identify(m.scratch[left][:0], m.get(a))
		m.scratch[right] = identify(m.scratch[right][:0], m.get(b))
		return bytes.Equal(m.scratch[left], m.scratch[right])
	}
	add := func(x index, n int32, hash uint32) {
		slot := x.find(hash, func(other int32) bool { return same(m, other, n) })
		if slot.row() == none {
			slot.hash, slot.next = hash, n+1
		}
		firsts[n] = slot.row()
	}

	// With the hashes at hand, the processor can wait for several slots at once.
	hashes := make([]uint32, m.end())
	m.inParallel(0, m.first, func(m *matcher, from, to int32) {
		for l := from; l < to; l++ {
			hashes[l] = hash(m, l)
		}
	})
	lefts := newIndex(int(m.first))
	for l := range m.first {
		add(lefts, l, hashes[l])
	}

	m.inParallel(m.first, m.end(), func(m *matcher, from, to int32) {
		// Two servers mostly send their rows in one order, so the row after the last match is tried before the index.
		next := from - m.first
		for r := from; r < to; r++ {
			l := next
			if identical[r] = l < m.first && sameCells(m.get(l), m.get(r)); !identical[r] {
				hashes[r] = hash(m, r)
				l = lefts.find(hashes[r], func(l int32) bool { return same(m, l, r) }).row()
			}
			if firsts[r] = none; l != none {
				firsts[r], next = firsts[l], l+1
			}
		}
	})
	var strangers []int32
	for r := m.first; r < m.end(); r++ {
		if firsts[r] == none {
			strangers = append(strangers, r)
		}
	}
	rights := newIndex(len(strangers))
	for _, r := range strangers {
		add(rights, r, hashes[r])
	}
	return firsts, identical
}

func sameCells(a, b result.Row) bool {
	return slices.EqualFunc(a, b, func(a, b result.Cell) bool { return bytes.Equal(a, b) })
}

// inParallel shares out a range of rows among the cores. Each call of work gets a matcher with buffers of its own.
func (m *matcher) inParallel(from, to int32, work func(m *matcher, from, to int32)) {
	const fewest = 4096
	share := max(fewest, (to-from)/int32(runtime.GOMAXPROCS(0))+1)
	var workers sync.WaitGroup
	for start := from; start < to; start += share {
		workers.Go(func() {
			own := matcher{layout: m.layout, first: m.first, partners: m.partners}
			for side, r := range m.sides {
				own.sides[side] = rows{table: r.table, width: r.width, at: r.at}
			}
			work(&own, start, min(start+share, to))
		})
	}
	workers.Wait()
}

// index is a hash table of rows. Unlike a map it keeps no keys, only eight bytes
// a slot, and its user compares the rows themselves where the hashes agree.
type index []slot

type slot struct {
	hash uint32
	next int32 // the row's number plus one, so that a new slot holds none
}

func (s *slot) row() int32 { return s.next - 1 }

func newIndex(rows int) index { return make(index, 1<<bits.Len(uint(rows+rows/2))) }

// find returns the slot of the row that has this hash and matches, or else the empty slot for it.
func (x index) find(hash uint32, matches func(row int32) bool) *slot {
	for i := int(hash); ; i++ {
		if s := &x[i&(len(x)-1)]; s.row() == none || s.hash == hash && matches(s.row()) {
			return s
		}
	}
}
