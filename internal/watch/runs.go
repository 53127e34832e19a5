package watch

import (
	"bytes"
	"math"
	"slices"
	"time"

	"peekq/internal/result"
	"peekq/internal/result/value"
	"peekq/internal/watch/live"
)

// mostKept is how many rows of a run are kept: more than any window shows.
const mostKept = 1000

// runRows is the result of one run, as a live.Source whose ids are row numbers. It keeps only the first rows.
type runRows struct {
	kept  result.Table
	count int
}

func (r *runRows) Begin(columns []result.Column) error { return r.kept.Begin(columns) }

func (r *runRows) Row(row result.Row) error {
	if r.count++; r.count > mostKept {
		return nil
	}
	return r.kept.Row(row)
}

// liveRuns is a live table of the latest run, with what has changed since the one before.
type liveRuns struct {
	table    *live.Table
	target   string
	rows     runRows
	keyWidth int // how many of the first columns tell the rows apart
}

func newLiveRuns(target string) *liveRuns {
	l := &liveRuns{target: target}
	l.table = l.newTable()
	return l
}

func (l *liveRuns) newTable() *live.Table {
	table := live.NewTable("", l, len(l.Columns()))
	table.Target = l.target
	table.Trend, table.MarkLife = live.NoTrend, math.MaxInt64 // until the next run
	return table
}

func (l *liveRuns) Columns() []result.Column     { return l.rows.kept.Columns }
func (l *liveRuns) Len() int                     { return l.rows.count }
func (l *liveRuns) Row(id int32, dst result.Row) { l.rows.kept.At(int(id), dst) }

func (l *liveRuns) Top(n int) []int32 {
	ids := make([]int32, min(n, l.rows.kept.Len()))
	for i := range ids {
		ids[i] = int32(i)
	}
	return ids
}

// show replaces the rows with those of the next run.
func (l *liveRuns) show(next runRows, version string) {
	before, after := l.rows.kept, next.kept
	first := before.Columns == nil || !slices.Equal(before.Columns, after.Columns)
	l.rows = next
	if first {
		*l.table, l.keyWidth = *l.newTable(), 0
	}
	l.table.Updated(version, time.Now())
	for l.keyWidth < len(after.Columns) && len(indexByKey(&after, l.keyWidth)) < after.Len() {
		l.keyWidth++
	}
	// Text at the start of the key names its row, and gets no mark. A number there may be a count that changes, so it does.
	names := 0
	for names < min(l.keyWidth, len(after.Columns)-1) && !isNumeric(after.Columns[names]) {
		names++
	}
	l.table.Unmarked = names
	if !first {
		l.markChanges(&before, &after, matchRows(&before, &after, l.keyWidth, names == 0))
	}
}

func (l *liveRuns) markChanges(before, after *result.Table, from []int32) {
	// The sparkline is for the first number that is seen to move.
	for i := l.keyWidth; l.table.Trend == live.NoTrend && i < len(after.Columns); i++ {
		if isNumeric(after.Columns[i]) && columnChanged(before, after, from, i) {
			l.table.Trend = i
		}
	}
	l.table.Renumber(from)
	for id, row := range after.All() {
		var old result.Row
		if from[id] >= 0 {
			old = before.At(int(from[id]), nil)
		}
		l.table.Record(int32(id), old, row)
	}
}

func isNumeric(column result.Column) bool { return value.ClassOf(column.Type) == value.Numeric }

func columnChanged(before, after *result.Table, from []int32, column int) bool {
	var old result.Row
	for id, row := range after.All() {
		if from[id] >= 0 {
			if old = before.At(int(from[id]), old); !bytes.Equal(old[column], row[column]) {
				return true
			}
		}
	}
	return false
}

// indexByKey lists the rows that have each key, which is their first cells.
func indexByKey(t *result.Table, keyWidth int) map[string][]int32 {
	index := make(map[string][]int32, t.Len())
	for id, row := range t.All() {
		key := string(result.Pack(nil, row[:keyWidth]))
		index[key] = append(index[key], int32(id))
	}
	return index
}

// matchRows returns the row before that each row after continues, or -1 for a new one.
// Rows match by key. With byPlace, a new key also continues a row that has gone from its place.
func matchRows(before, after *result.Table, keyWidth int, byPlace bool) []int32 {
	from, taken := slices.Repeat([]int32{-1}, after.Len()), make([]bool, before.Len())
	earlier := indexByKey(before, keyWidth)
	for key, ids := range indexByKey(after, keyWidth) {
		for i := range min(len(ids), len(earlier[key])) {
			from[ids[i]], taken[earlier[key][i]] = earlier[key][i], true
		}
	}
	for id := range min(len(from), len(taken)) {
		if byPlace && from[id] < 0 && !taken[id] {
			from[id] = int32(id)
		}
	}
	return from
}
