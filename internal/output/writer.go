package output

import (
	"context"
	"errors"
	"io"
	"os"
	"time"

	"peekq/internal/fault"
	"peekq/internal/term"
)

// grace is how long a write may take once its context has ended: time for a
// last line, but not for a reader that has stopped reading.
const grace = 500 * time.Millisecond

// largestPipe is what Linux allows a process without privileges.
const largestPipe = 1 << 20

// Writer writes from another goroutine, so that a signal or deadline gets through
// while the destination is blocked. Its errors have a fault.Kind.
type Writer struct {
	ctx   context.Context
	dst   io.Writer
	file  *os.File // what dst may block on; nil if a write is always waited for
	abort context.CancelCauseFunc

	running chan error // non-nil until the call under way has been waited for
	spare   []byte
	stuck   bool // the call under way has had its grace
}

// NewWriter returns a Writer to f, which gives up shortly after ctx ends.
func NewWriter(ctx context.Context, f *os.File) *Writer {
	return newWriter(ctx, f, f, func(error) {})
}

func newWriter(ctx context.Context, dst io.Writer, file *os.File, abort context.CancelCauseFunc) *Writer {
	return &Writer{ctx: ctx, dst: dst, file: file, abort: abort}
}

// Write returns once p is written.
func (w *Writer) Write(p []byte) (int, error) {
	if err := w.wait(); err != nil {
		return 0, err
	}
	// A write that is given up on lives on, so it gets a copy.
	block := append(w.spare[:0], p...)
	w.spare = nil // or swap would clear the block as it is written
	if _, err := w.swap(block); err != nil {
		return 0, err
	}
	if err := w.wait(); err != nil {
		return 0, err
	}
	return len(p), nil
}

// swap starts to write block, which it takes over, and returns a buffer to fill
// next. Its error is that of the write before.
func (w *Writer) swap(block []byte) ([]byte, error) {
	if err := w.wait(); err != nil {
		return block, err
	}
	w.start(func() error {
		_, err := w.dst.Write(block)
		return err
	})
	free := w.spare
	w.spare = block
	// Another core has just read free. Clearing takes its cache lines back in
	// bulk, so that an encoder's small stores need not wait for each of them.
	clear(free)
	return free, nil
}

// run calls f after the write under way, whether that works or not.
func (w *Writer) run(f func() error) error {
	if err := w.wait(); w.running != nil {
		return err
	}
	w.start(f)
	return w.wait()
}

func (w *Writer) start(f func() error) {
	running := make(chan error, 1)
	w.running = running
	go func() {
		err := writeFailed(f())
		if err != nil {
			w.abort(err)
		}
		running <- err
	}()
}

// busy reports whether a call is under way.
func (w *Writer) busy() bool { return w.running != nil && len(w.running) == 0 }

func (w *Writer) wait() error {
	if w.running == nil {
		return nil
	}
	var (
		cancelled <-chan struct{}
		expired   <-chan time.Time
	)
	if w.stuck && w.busy() {
		return context.Cause(w.ctx)
	}
	if w.file != nil {
		cancelled = w.ctx.Done()
	}
	for {
		select {
		case err := <-w.running:
			w.running, w.stuck = nil, false
			return err
		case <-cancelled:
			cancelled, expired = nil, time.After(grace)
			term.GrowPipe(w.file, largestPipe) // so that the void line fits, though the reader has fallen behind
		case <-expired:
			w.stuck = true
			return context.Cause(w.ctx)
		}
	}
}

// writeFailed gives a write's error its kind.
func writeFailed(err error) error {
	if err == nil {
		return nil
	}
	if term.IsClosedPipe(err) {
		return term.PipeClosed()
	}
	if _, ok := errors.AsType[*fault.Error](err); ok {
		return err
	}
	return fault.New(fault.Output, "cannot write the output: %w", fault.WithoutPath(err))
}
