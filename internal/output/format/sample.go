package format

import (
	"iter"

	"peekq/internal/result"
)

// The most that a table holds back to size its columns.
const (
	sampleRows  = 1000
	sampleCells = 50_000
	sampleBytes = 1 << 20
)

// sample holds copies of a result's first rows until they are drawn.
type sample struct {
	rows, cells, bytes int // added in all
	labelBytes         int // what a row may take besides its cells, once drawn

	held int // rows
	data []byte
	ends []int // where each cell ends in data
}

func (s *sample) add(row result.Row) {
	s.rows++
	s.held++
	s.cells += len(row)
	s.bytes += s.labelBytes
	for _, cell := range row {
		s.bytes += len(cell)
		s.data = append(s.data, cell...)
		s.ends = append(s.ends, len(s.data))
	}
}

func (s *sample) full() bool {
	return s.rows >= sampleRows || s.cells >= sampleCells || s.bytes >= sampleBytes
}

// release drops the rows held. They still count towards full.
func (s *sample) release() { s.held, s.data, s.ends = 0, nil, nil }

// all yields the rows held, each valid until the next.
func (s *sample) all() iter.Seq[result.Row] {
	return func(yield func(result.Row) bool) {
		var row result.Row
		start := 0
		for _, end := range s.ends {
			row, start = append(row, s.data[start:end]), end
			if len(row) == len(s.ends)/s.held {
				if !yield(row) {
					return
				}
				row = row[:0]
			}
		}
	}
}
