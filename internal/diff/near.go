package diff

import (
	"context"
	"slices"
	"sort"

	"peekq/internal/result"
	"peekq/internal/result/value"
)

// pairNear pairs as many rows as can be, where there is a tolerance and no key.
//
// Nearness is not an equivalence. Within 1, the values {1, 2} match {2, 3}, but
// not once the 2s have been paired with each other. So this is a maximum
// matching, sought in clusters of rows that are out of each other's reach.
func (m *matcher) pairNear(ctx context.Context) {
	var tolerant []int
	for i, c := range m.columns {
		if c.tolerant {
			tolerant = append(tolerant, i)
		}
	}
	firsts, _ := m.group(func(dst []byte, row result.Row) []byte {
		for i, cell := range row {
			if !m.columns[i].tolerant {
				dst = value.AppendKey(dst, cell, m.columns[i].Type)
			}
		}
		return dst
	})
	next := slices.Repeat([]int32{none}, len(firsts)) // links the rows of a group
	for n, first := range firsts {
		if int32(n) != first {
			next[n], next[first] = next[first], int32(n)
		}
	}
	// Only a group with a left row can have a pair, and no row is in two groups.
	m.inParallel(0, m.first, func(m *matcher, from, to int32) {
		var group []int32
		for first := from; first < to; first++ {
			group = group[:0]
			for n := first; n != none && firsts[first] == first; n = next[n] {
				group = append(group, n)
			}
			m.cutAtGaps(ctx, group, tolerant, 0)
		}
	})
}

// cutAtGaps splits rows wherever a column's sorted values are further apart than
// the tolerance, since no pair can span that, and pairs each piece.
func (m *matcher) cutAtGaps(ctx context.Context, rows []int32, tolerant []int, depth int) {
	switch {
	case !m.hasBothSides(rows):
	case len(rows) == 2:
		if m.isSame(rows[0], rows[1]) { // in either order
			m.pair(rows[0], rows[1])
		}
	case ctx.Err() != nil:
	case depth == len(tolerant):
		m.pairCluster(ctx, rows, tolerant)
	default:
		column, start := tolerant[depth], 0
		m.sorter.sort(rows, m.keyOfColumn(column))
		for i, n := range rows {
			if cell := m.get(n)[column]; i+1 == len(rows) || !m.equal(column, cell, m.get(rows[i+1])[column]) {
				m.cutAtGaps(ctx, rows[start:i+1], tolerant, depth+1)
				start = i + 1
			}
		}
	}
}

func (m *matcher) pairCluster(ctx context.Context, rows []int32, tolerant []int) {
	compareNear := func(l, r int32) int {
		if m.isSame(l, r) {
			return 0
		}
		return m.compare(l, r)
	}
	// Pairing equal rows first leaves over those that a person would expect.
	equalFirst := func() int { return m.pairInOrder(rows, m.compare) + m.pairInOrder(rows, compareNear) }
	unpair := func() {
		for _, n := range rows {
			m.partners[n] = none
		}
	}
	m.sort(rows)
	pairs := equalFirst()
	if !m.hasBothSides(slices.DeleteFunc(slices.Clone(rows), m.isPaired)) {
		return
	}
	// For one column, nothing pairs more rows than taking them in order.
	if unpair(); m.pairInOrder(rows, compareNear) <= pairs {
		unpair()
		equalFirst()
	}
	if len(tolerant) > 1 {
		m.augment(ctx, rows, tolerant[0])
	}
}

// augment makes the matching of rows, which are sorted by column, a maximum. From
// each unpaired left row it seeks a chain of re-pairings that ends in an unpaired right row.
func (m *matcher) augment(ctx context.Context, rows []int32, column int) {
	rights := slices.DeleteFunc(slices.Clone(rows), func(n int32) bool { return n < m.first })
	// The left row from which each right row was reached. What a failed search
	// has reached can never be of use again, and so stays in here.
	from := map[int32]int32{}
	search := func(start int32) (end int32, reached []int32) {
		for queue := []int32{start}; len(queue) > 0 && ctx.Err() == nil; queue = queue[1:] {
			l := queue[0]
			cell := m.get(l)[column]
			isNear := func(i int) bool { return m.equal(column, cell, m.get(rights[i])[column]) }
			i := sort.Search(len(rights), func(i int) bool {
				return isNear(i) || value.Compare(m.get(rights[i])[column], cell, m.columns[column].Type) > 0
			})
			for ; i < len(rights) && isNear(i); i++ {
				r := rights[i]
				if _, seen := from[r]; seen || !m.isSame(l, r) {
					continue
				}
				if from[r], reached = l, append(reached, r); !m.isPaired(r) {
					return r, reached
				}
				queue = append(queue, m.partners[r])
			}
		}
		return none, nil
	}
	for _, start := range rows {
		if start >= m.first || m.isPaired(start) {
			continue
		}
		r, reached := search(start)
		for r != none {
			displaced := m.partners[from[r]]
			m.pair(from[r], r)
			r = displaced
		}
		for _, r := range reached {
			delete(from, r)
		}
	}
}
