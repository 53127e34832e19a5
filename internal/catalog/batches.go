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
	// mostColumns bounds one batch.
	mostColumns = 50
	// mostWorkers is how many processes PostgreSQL gives a parallel query by default.
	mostWorkers = 3
	// largeTable is the number of rows from which more workers pay for their start.
	largeTable = 50_000
)

// workers returns how many processes should share the columns.
func (s *source) workers() int {
	if s.large {
		return mostWorkers
	}
	return 1
}

// deal splits items, which come costliest first, into at most count shares that take about as long as each other.
func deal[T any](items []T, count int) [][]T {
	shares := make([][]T, min(count, len(items)))
	for i, item := range items {
		turn := i % len(shares)
		if i/len(shares)%2 == 1 { // every other round goes backwards, so that the first share does not always get the most
			turn = len(shares) - 1 - turn
		}
		shares[turn] = append(shares[turn], item)
	}
	return shares
}

func costliestFirst(columns []*sourceColumn) []*sourceColumn {
	return slices.SortedStableFunc(slices.Values(columns), func(a, b *sourceColumn) int { return b.cost() - a.cost() })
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
	batches := deal(costliestFirst(columns), max(s.workers(), (len(columns)+mostColumns-1)/mostColumns))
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
	group.SetLimit(mostWorkers)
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
