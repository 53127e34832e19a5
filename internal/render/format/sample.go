package format

import (
	"iter"

	"peekq/internal/result"
)

// The most that a table holds back to size its columns.
const (
	sampleRows  = 1000
	sampleCells = 100_000
	sampleBytes = 1 << 20
)

// sample holds copies of a result's first rows.
type sample struct {
	rows int
	data []byte
	ends []int // where each cell ends in data
}

func (s *sample) add(row result.Row) {
	s.rows++
	for _, cell := range row {
		s.data = append(s.data, cell...)
		s.ends = append(s.ends, len(s.data))
	}
}

func (s *sample) full() bool {
	return s.rows >= sampleRows || len(s.ends) >= sampleCells || len(s.data) >= sampleBytes
}

// all yields the rows, each valid until the next.
func (s *sample) all() iter.Seq[result.Row] {
	return func(yield func(result.Row) bool) {
		var row result.Row
		start := 0
		for _, end := range s.ends {
			row, start = append(row, s.data[start:end]), end
			if len(row) == len(s.ends)/s.rows {
				if !yield(row) {
					return
				}
				row = row[:0]
			}
		}
	}
}
