package catalog

import (
	"context"
	"net/http"
	"slices"

	"golang.org/x/sync/errgroup"

	"peekq/internal/result"
	"peekq/internal/sqlstream"
)

const (
	// mostColumns bounds one statement's share of the columns. Each takes seven of
	// PostgreSQL's 1,664 target entries, and two sorts of up to work_mem on the server.
	mostColumns = 50
	// mostRequests run at once: as many processes as PostgreSQL gives a parallel query
	// by default. It runs neither count(DISTINCT) nor a percentile in parallel itself.
	mostRequests = 3
	// largeTable is the number of rows from which mostRequests pay for their connections.
	largeTable = 50_000
)

// deal splits columns into batches that take about as long as each other.
func (s *source) deal(columns []*sourceColumn) [][]*sourceColumn {
	count := (len(columns) + mostColumns - 1) / mostColumns
	if s.large {
		count = min(max(count, mostRequests), len(columns))
	}
	batches := make([][]*sourceColumn, count)
	for i, column := range slices.SortedStableFunc(slices.Values(columns), func(a, b *sourceColumn) int { return b.cost() - a.cost() }) {
		turn := i % count
		if i/count%2 == 1 { // every other round goes backwards, so that the first batch does not always get the most
			turn = count - 1 - turn
		}
		batches[turn] = append(batches[turn], column)
	}
	return batches
}

// cost ranks a column by how long the server takes to sort it.
func (c *sourceColumn) cost() int {
	switch {
	case c.Type == result.Bool:
		return 0
	case c.hasScale() && c.Type != result.Numeric:
		return 1
	default:
		return 2
	}
}

// inBatches shares columns out among statements that are within every limit, and
// gives read each one's answer. Several calls of read may run at once.
func (s *source) inBatches(ctx context.Context, columns []*sourceColumn, build func([]*sourceColumn) string, read func([]*sourceColumn, *result.Table) error) error {
	batches := s.deal(columns)
	for i := 0; i < len(batches); {
		if half := len(batches[i]) / 2; half > 0 && len(build(batches[i])) > sqlstream.MaxSQLBytes {
			batches = slices.Replace(batches, i, i+1, batches[i][:half], batches[i][half:])
		} else {
			i++
		}
	}
	run := func(ctx context.Context, batch []*sourceColumn) error {
		var answer result.Table
		if err := s.run(ctx, build(batch), &answer); err != nil {
			return err
		}
		return read(batch, &answer)
	}

	// A server may allow fewer requests at once. What it turned away never ran, and gets one more try, alone.
	turnedAway := make([]bool, len(batches))
	group, together := errgroup.WithContext(ctx)
	group.SetLimit(mostRequests)
	for i, batch := range batches {
		group.Go(func() error {
			err := run(together, batch)
			if turnedAway[i] = len(batches) > 1 && hasStatus(err, http.StatusTooManyRequests, http.StatusServiceUnavailable); turnedAway[i] {
				return nil
			}
			return err
		})
	}
	err := group.Wait()
	for i := 0; i < len(batches) && err == nil; i++ {
		if turnedAway[i] {
			err = run(ctx, batches[i])
		}
	}
	return err
}
