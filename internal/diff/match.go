package diff

import (
	"bytes"
	"context"
	"slices"

	"peekq/internal/fault"
	"peekq/internal/result"
)

// none stands for no row.
const none int32 = -1

// matcher gives the rows of two sides their partners. It numbers the left's rows first, and then the right's.
type matcher struct {
	*layout
	sides    [2]rows
	first    int32   // the number of the right's first row
	partners []int32 // of each row, or none
	scratch  [2][]byte
	sorter   sorter
}

func newMatcher(l *layout, sides [2]rows) *matcher {
	return &matcher{
		layout: l, sides: sides, first: int32(sides[left].count),
		partners: slices.Repeat([]int32{none}, sides[left].count+sides[right].count),
	}
}

func (m *matcher) sideOf(n int32) int {
	if n < m.first {
		return left
	}
	return right
}

// get returns row n, which is valid until the next row of its side is asked for. Its cells stay valid.
func (m *matcher) get(n int32) result.Row {
	if n < m.first {
		return m.sides[left].get(n)
	}
	return m.sides[right].get(n - m.first)
}

func (m *matcher) end() int32             { return int32(len(m.partners)) }
func (m *matcher) pair(l, r int32)        { m.partners[l], m.partners[r] = r, l }
func (m *matcher) isPaired(n int32) bool  { return m.partners[n] != none }
func (m *matcher) isSame(l, r int32) bool { return m.equalRows(m.get(l), m.get(r)) }

func (m *matcher) hasBothSides(rows []int32) bool {
	return len(rows) > 0 && slices.Min(rows) < m.first && slices.Max(rows) >= m.first
}

func (m *matcher) unpaired() (rows []int32) {
	for n := range m.end() {
		if !m.isPaired(n) {
			rows = append(rows, n)
		}
	}
	return rows
}

// match is the typed comparison, from which every verdict of "different" comes.
func (c *comparison) match(ctx context.Context, l *layout, sides [2]rows) (*Report, error) {
	m := newMatcher(l, sides)
	var differing []int32
	if l.keys == 0 {
		differing = m.asMultisets(ctx)
	} else if changed, repeated := m.byKey(); repeated == none {
		differing = append(changed, m.unpaired()...)
		m.sort(differing)
	} else {
		return nil, c.blame(m.sideOf(repeated), m.repeatedKey(m.sideOf(repeated), m.get(repeated)))
	}
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	// A row's partner may be among those that a cut side never sent.
	differing = slices.DeleteFunc(differing, func(n int32) bool { return !m.isPaired(n) && sides[1-m.sideOf(n)].cut })
	return newReport(c.sides, m, differing), nil
}

func (l *layout) repeatedKey(side int, row result.Row) error {
	return fault.New(fault.Usage, "more than one row has the key %s", l.describe(side, row[:l.keys], unredacted)).
		WithHint("add a column to the key, so that it is unique, or compare without a key")
}

// byKey pairs the rows that have one key, and returns the left row of each pair
// that differs. It stops at a row whose key is repeated.
func (m *matcher) byKey() (changed []int32, repeated int32) {
	firsts, same := m.group(func(dst []byte, row result.Row) []byte { return m.appendKey(dst, row, 0, m.keys) })
	for n, first := range firsts {
		switch n := int32(n); {
		case first == n:
		case m.sideOf(first) == m.sideOf(n) || m.isPaired(first):
			return nil, n
		default:
			m.pair(first, n)
		}
	}
	m.inParallel(m.first, m.end(), func(m *matcher, from, to int32) {
		for r := from; r < to; r++ {
			same[r] = same[r] || m.isPaired(r) && m.isSame(m.partners[r], r)
		}
	})
	for l := range m.first {
		if m.isPaired(l) && !same[m.partners[l]] {
			changed = append(changed, l)
		}
	}
	return changed, none
}

// asMultisets returns the rows that have no partner, in order.
func (m *matcher) asMultisets(ctx context.Context) []int32 {
	rest := m.withoutIdentical()
	if m.hasBothSides(rest) && slices.ContainsFunc(m.columns, func(c column) bool { return c.tolerant }) {
		m.pairNear(ctx)
		rest = m.unpaired()
	}
	m.sort(rest)
	m.pairInOrder(rest, m.compare)
	return slices.DeleteFunc(rest, m.isPaired)
}

// withoutIdentical cancels the rows that are spelled alike, which takes no
// parsing, and returns the others. It records no partners.
func (m *matcher) withoutIdentical() (rest []int32) {
	firsts, _ := m.group(result.Pack)
	surplus := make([]int32, m.end()) // of each spelling: how many more rows have it on the left
	sign := func(n int) int32 { return [...]int32{1, -1}[m.sideOf(int32(n))] }
	for n, first := range firsts {
		surplus[first] += sign(n)
	}
	for n, first := range firsts {
		if surplus[first]*sign(n) > 0 {
			surplus[first] -= sign(n)
			rest = append(rest, int32(n))
		}
	}
	return rest
}

// compare orders a row of the left and one of the right by value.
func (m *matcher) compare(l, r int32) int {
	m.scratch[left] = m.appendKey(m.scratch[left][:0], m.get(l), 0, len(m.columns))
	m.scratch[right] = m.appendKey(m.scratch[right][:0], m.get(r), 0, len(m.columns))
	return bytes.Compare(m.scratch[left], m.scratch[right])
}

// pairInOrder walks the unpaired ones of sorted rows, pairs those that compare as 0, and counts the new pairs.
func (m *matcher) pairInOrder(rows []int32, compare func(l, r int32) int) (pairs int) {
	for l, r := 0, 0; l < len(rows) && r < len(rows); {
		switch {
		case rows[l] >= m.first || m.isPaired(rows[l]):
			l++
		case rows[r] < m.first || m.isPaired(rows[r]):
			r++
		default:
			if order := compare(rows[l], rows[r]); order < 0 {
				l++
			} else if order > 0 {
				r++
			} else {
				m.pair(rows[l], rows[r])
				pairs++
			}
		}
	}
	return pairs
}
