package session

import (
	"context"
	"io"

	"peekq/internal/output"
	"peekq/internal/safefile"
)

// Recording is the file that --save names: a raw stream, kept even if it fails.
type Recording struct {
	*safefile.File
	Size int // bytes written so far

	dst io.Writer
	err error
}

// Record starts a private file that will replace path. The caller defers Discard.
func Record(ctx context.Context, path string) (*Recording, error) {
	file, err := safefile.Create(ctx, path, safefile.Private)
	if err != nil {
		return nil, err
	}
	r := &Recording{File: file, dst: file}
	if pipe := file.Direct(); pipe != nil {
		r.dst = output.NewWriter(ctx, pipe) // a stalled reader must not hold up a signal
	}
	return r, nil
}

func (r *Recording) Write(p []byte) (n int, err error) {
	if r.err == nil {
		n, r.err = r.dst.Write(p)
		r.Size += n
	}
	return n, r.err
}

// Commit puts the file in place, unless a write has failed.
func (r *Recording) Commit() error {
	if r.err != nil {
		return r.err
	}
	return r.File.Commit()
}
