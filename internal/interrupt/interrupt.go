// Package interrupt lets a context end a wait on something that cannot be
// cancelled, such as a read from a terminal or the opening of a named pipe.
// The blocked call is left behind, so it suits a process that is about to exit.
package interrupt

import (
	"context"
	"io"
	"time"
)

// Call returns f's result, or ctx's cause as soon as ctx ends.
func Call[T any](ctx context.Context, f func() (T, error)) (T, error) {
	var (
		value T
		err   error
	)
	done := make(chan struct{})
	go func() {
		defer close(done)
		value, err = f()
	}()
	select {
	case <-done:
		return value, err
	case <-ctx.Done():
		return *new(T), context.Cause(ctx)
	}
}

// Reader returns a reader of r that fails with ctx's cause once ctx ends. A
// buffer passed to the Read that failed may still be written to.
func Reader(ctx context.Context, r io.Reader) io.Reader { return reader{ctx, r} }

type reader struct {
	ctx context.Context
	src io.Reader
}

func (r reader) Read(p []byte) (int, error) {
	if err := context.Cause(r.ctx); err != nil {
		return 0, err
	}
	return Call(r.ctx, func() (int, error) { return r.src.Read(p) })
}

// Sleep waits for d, and reports whether that passed before ctx ended.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
