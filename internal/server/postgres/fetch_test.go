package postgres

import (
	"testing"
	"time"
)

// fetchAt plays a query whose nth row takes delay(n), and returns the size of the batch that each row comes in.
func fetchAt(t *testing.T, rows int64, delay func(n int64) time.Duration) (sizes []int64) {
	o, now := &orders{wanted: rows, window: maxWindow}, time.Unix(0, 0)
	var queue []int64
	for o.received < rows {
		if o.isDue() {
			queue = append(queue, o.take(now)...)
		}
		if len(queue) == 0 {
			t.Fatalf("nothing is on order after %d rows", o.received)
		}
		for range queue[0] {
			sizes, now = append(sizes, queue[0]), now.Add(delay(o.received))
			o.received++
		}
		queue, o.open = queue[1:], o.open-1
	}
	return sizes
}

func TestBatchesFollowTheQuerysPace(t *testing.T) {
	const rows, turn = 100_000, 10_000
	for n, size := range fetchAt(t, rows, func(int64) time.Duration { return 10 * time.Millisecond }) {
		if size != 1 {
			t.Fatalf("row %d of a slow query waits in a batch of %d", n, size)
		}
	}
	sizes := fetchAt(t, rows, func(n int64) time.Duration {
		if n < turn {
			return time.Microsecond
		}
		return time.Second
	})
	if sizes[singleRows-1] != 1 || sizes[turn] < 100 || sizes[turn] > turn/batchShare || sizes[3*turn] != 1 {
		t.Errorf("a query that turns slow has batches of %d at first, %d at the turn and %d later", sizes[singleRows-1], sizes[turn], sizes[3*turn])
	}
}

func TestReadsOnlyCatalogue(t *testing.T) {
	for sql, want := range map[string]bool{
		"SELECT 1 FROM pg_catalog.pg_class c JOIN pg_catalog.pg_index i ON true":                true,
		"WITH t AS (SELECT 1 FROM pg_catalog.pg_class) SELECT * FROM t":                         true,
		"WITH t (a, b) AS NOT MATERIALIZED (SELECT 1, 2 FROM pg_catalog.pg_am) SELECT * FROM t": true,
		"SELECT 1 FROM pg_catalog.pg_class JOIN orders ON true":                                 false,
		"SELECT 1 FROM pg_catalog.generate_series(1, 9)":                                        false,
		"SELECT 'FROM pg_catalog.pg_class'":                                                     false,
		") AS (":                                                                                false,
	} {
		if readsOnlyCatalogue(sql) != want {
			t.Errorf("%s: want %t", sql, want)
		}
	}
}
