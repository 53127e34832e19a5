package output

import (
	"context"

	"peekq/internal/fault"
	"peekq/internal/output/format"
	"peekq/internal/result"
	"peekq/internal/term"
)

// Viewer keeps results and shows them on a screen of its own, in place of both
// an encoder and a destination.
type Viewer interface {
	result.Writer
	End(truncated bool)
	// Finish says that nothing more will come. Failure is empty, or else why the unfinished result is void.
	Finish(failure string)
	// Start takes over the terminal, and returns at once. When the user has left,
	// it calls left with the error that ends a result that is still arriving.
	Start(screen term.Stream, style format.Options, left context.CancelCauseFunc)
	// Wait returns once the terminal is as it was.
	Wait() error
}

// CheckScreen returns an error unless a Viewer can draw on screen.
func CheckScreen(screen term.Stream) error {
	if screen.Interactive() {
		return nil
	}
	return fault.New(fault.Usage, "the browser needs standard output to be a terminal that can move its cursor").
		WithHint("--format vertical also shows wide rows, anywhere")
}

func openViewer(ctx context.Context, opts Options) (*Output, error) {
	if err := CheckScreen(opts.Stdout); err != nil {
		return nil, err
	}
	// Messages on stderr would scribble over the screen, so it waits for the last of them.
	v := &viewing{opts: opts, held: opts.Atomic || opts.Chatty}
	v.status = startStatus(opts.Stderr, !opts.Chatty, v.held)
	return &Output{ctx: ctx, encoder: v, destination: v, status: v.status, writer: newWriter(ctx, v, nil, opts.Abort)}, nil
}

// viewing adapts a Viewer to an Output. It starts it with the first row, so that
// a request that fails early opens none.
type viewing struct {
	opts          Options
	status        *status
	held, started bool
}

func (v *viewing) start() {
	if v.started || v.held {
		return
	}
	v.started = true
	v.status.stop()
	style := v.opts.Style
	style.Color = v.opts.Color.On(v.opts.Stdout)
	v.opts.Viewer.Start(v.opts.Stdout, style, v.opts.Abort)
}

func (v *viewing) Begin(columns []result.Column) error { return v.opts.Viewer.Begin(columns) }

func (v *viewing) Row(row result.Row) error {
	defer v.start()
	return v.opts.Viewer.Row(row)
}

func (v *viewing) End(truncated bool) error {
	v.opts.Viewer.End(truncated)
	return nil
}

func (v *viewing) Flush() error                { return nil }
func (v *viewing) Write(p []byte) (int, error) { return len(p), nil } // never called: v leaves the buffer empty
func (v *viewing) void(reason string)          { v.opts.Viewer.Finish(reason) }

func (v *viewing) commit() error {
	v.opts.Viewer.Finish("")
	v.held = false
	v.start()
	return nil
}

func (v *viewing) close() error {
	if !v.started {
		return nil
	}
	return v.opts.Viewer.Wait()
}
