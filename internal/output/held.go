package output

import (
	"context"
	"io"
	"os"
	"slices"

	"peekq/internal/fault"
)

// memoryBytes is how much a heldDestination keeps before it spills to disk.
const memoryBytes = 4 << 20

// heldDestination keeps rows from its target until the commit.
type heldDestination struct {
	ctx    context.Context
	target destination
	memory []byte
	spill  *os.File // what came after memory was full
	blocks []int    // the sizes of spill's writes, so that a copy that is stopped ends between rows
}

func (d *heldDestination) Write(p []byte) (int, error) {
	if d.spill == nil && len(d.memory)+len(p) <= memoryBytes {
		if d.memory == nil {
			d.memory = make([]byte, 0, memoryBytes) // costs only the pages that get used
		}
		d.memory = append(d.memory, p...)
		return len(p), nil
	}
	if d.spill == nil {
		spill, err := os.CreateTemp("", "peekq-*")
		if err != nil {
			return 0, spillFailed(err)
		}
		d.spill = spill
		_ = os.Remove(spill.Name()) // so that not even a kill leaves it behind; Windows refuses until close
	}
	d.blocks = append(d.blocks, len(p))
	n, err := d.spill.Write(p)
	if err != nil {
		return n, spillFailed(err)
	}
	return n, nil
}

func spillFailed(err error) error {
	return fault.New(fault.Output, "cannot hold the rows in a temporary file: %w", err).
		WithHint("set TMPDIR to a folder with room, or use -o, which writes beside its file")
}

func (d *heldDestination) commit() error {
	block, offset := d.memory, int64(0)
	for next := 0; ; next++ {
		if len(block) > 0 {
			if _, err := d.target.Write(block); err != nil {
				return err
			}
		}
		if err := context.Cause(d.ctx); err != nil && fault.KindOf(err) != fault.PipeClosed {
			return err
		}
		if next == len(d.blocks) {
			return d.target.commit()
		}
		block = slices.Grow(block[:0], d.blocks[next])[:d.blocks[next]]
		if _, err := io.ReadFull(io.NewSectionReader(d.spill, offset, int64(len(block))), block); err != nil {
			return spillFailed(err)
		}
		offset += int64(len(block))
	}
}

func (d *heldDestination) void(reason string) { d.target.void(reason) }

func (d *heldDestination) close() error {
	if d.spill != nil {
		_ = d.spill.Close()
		_ = os.Remove(d.spill.Name())
	}
	return d.target.close()
}
