package diff

import (
	"bytes"
	"cmp"
	"slices"

	"peekq/internal/result"
)

// sort orders rows by their key, or else by all their values. Equal ones go by
// side and then by spelling, so that the order of arrival never shows.
func (m *matcher) sort(rows []int32) { m.sortFrom(rows, 0) }

// sortFrom sorts rows that are equal before the given column. Many rows are
// sorted a column at a time, since keys for all would double the memory.
func (m *matcher) sortFrom(rows []int32, column int) {
	const few = 1024
	end := cmp.Or(m.keys, len(m.columns))
	if len(rows) <= few || column == end {
		m.sorter.sort(rows, func(dst []byte, n int32) []byte {
			row := m.get(n)
			return result.Pack(append(m.appendKey(dst, row, column, end), byte(m.sideOf(n))), row)
		})
		return
	}
	var s sorter
	s.sort(rows, m.keyOfColumn(column))
	start := 0
	for i := range rows {
		if i+1 == len(rows) || s.compare(s.entries[i], s.entries[i+1]) != 0 {
			m.sortFrom(rows[start:i+1], column+1)
			start = i + 1
		}
	}
}

func (m *matcher) keyOfColumn(column int) func(dst []byte, n int32) []byte {
	return func(dst []byte, n int32) []byte { return m.appendKey(dst, m.get(n), column, column+1) }
}

// sorter sorts rows by keys that it makes once each. Its zero value is ready, and keeps its buffers.
type sorter struct {
	keys    []byte
	entries []entry // in the order of the last sort
}

type entry struct {
	start, end uint32 // in keys
	row        int32
}

func (s *sorter) compare(a, b entry) int {
	return bytes.Compare(s.keys[a.start:a.end], s.keys[b.start:b.end])
}

func (s *sorter) sort(rows []int32, appendKey func(dst []byte, n int32) []byte) {
	if len(rows) < 2 {
		return
	}
	s.keys, s.entries = s.keys[:0], slices.Grow(s.entries[:0], len(rows))
	for _, n := range rows {
		start := len(s.keys)
		s.keys = appendKey(s.keys, n)
		s.entries = append(s.entries, entry{uint32(start), uint32(len(s.keys)), n})
	}
	slices.SortFunc(s.entries, s.compare)
	for i, e := range s.entries {
		rows[i] = e.row
	}
}
