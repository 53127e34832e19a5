package output

import (
	"context"
	"io"
	"os"
	"slices"

	"peekq/internal/fault"
)

// memoryBytes is how much a heldSink keeps before it spills to disk.
const memoryBytes = 4 << 20

// heldSink keeps rows from its target until the commit.
type heldSink struct {
	ctx    context.Context
	target sink
	memory []byte
	spill  *os.File // what came after memory was full
	blocks []int    // the sizes of spill's writes, which end on whole rows
}

func (s *heldSink) Write(p []byte) (int, error) {
	if s.spill == nil && len(s.memory)+len(p) <= memoryBytes {
		if s.memory == nil {
			s.memory = make([]byte, 0, memoryBytes) // costs only the pages that get used
		}
		s.memory = append(s.memory, p...)
		return len(p), nil
	}
	if s.spill == nil {
		spill, err := os.CreateTemp("", "peekq-*")
		if err != nil {
			return 0, spillFailed(err)
		}
		s.spill = spill
		_ = os.Remove(spill.Name()) // so that not even a kill leaves it behind; Windows refuses until close
	}
	s.blocks = append(s.blocks, len(p))
	n, err := s.spill.Write(p)
	if err != nil {
		return n, spillFailed(err)
	}
	return n, nil
}

func spillFailed(err error) error {
	return fault.New(fault.Output, "cannot hold the rows in a temporary file: %w", err).
		WithHint("set TMPDIR to a folder with room, or use -o, which writes beside its file")
}

func (s *heldSink) commit() error {
	block, offset := s.memory, int64(0)
	for next := 0; ; next++ {
		if len(block) > 0 {
			if _, err := s.target.Write(block); err != nil {
				return err
			}
		}
		if err := context.Cause(s.ctx); err != nil && fault.KindOf(err) != fault.PipeClosed {
			return err
		}
		if next == len(s.blocks) {
			return s.target.commit()
		}
		block = slices.Grow(block[:0], s.blocks[next])[:s.blocks[next]]
		if _, err := io.ReadFull(io.NewSectionReader(s.spill, offset, int64(len(block))), block); err != nil {
			return spillFailed(err)
		}
		offset += int64(len(block))
	}
}

func (s *heldSink) void(reason string) { s.target.void(reason) }

func (s *heldSink) close() error {
	if s.spill != nil {
		_ = s.spill.Close()
		_ = os.Remove(s.spill.Name())
	}
	return s.target.close()
}
