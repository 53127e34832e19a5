package cli

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"os"
	"sync"

	"peekq/internal/fault"
	"peekq/internal/gaq"
	"peekq/internal/interrupt"
	"peekq/internal/render"
	"peekq/internal/render/termtext"
)

// logOutput prints updates as JSON lines.
type logOutput struct {
	queries []gaq.Query
	views   []*gaq.View
	log     *gaq.ChangeLog

	// open is called for the first line, so that a watch that never starts leaves an older file alone.
	open func() error
	out  *render.BackgroundWriter
	file *os.File // from -o
}

func (opts *watchOptions) startChangeLog(ctx context.Context, a *app, w *watcher, abort context.CancelCauseFunc) *logOutput {
	o := &logOutput{queries: w.Queries, views: newViews(w.Queries)}
	if !opts.toFile() {
		render.WatchPipe(ctx, a.stdout.File, abort)
	}
	o.open = sync.OnceValue(func() (err error) {
		stream := a.stdout
		if opts.toFile() {
			if o.file, err = interrupt.Call(ctx, func() (*os.File, error) {
				file, err := os.Create(opts.output.path)
				return file, outputFault(err)
			}); err != nil {
				return err
			}
			stream = render.NewStream(o.file, a.stdout.Dumb)
		}
		o.out = render.NewBackgroundWriter(ctx, stream.File, abort)
		if o.log = gaq.NewChangeLog(o.out); stream.Terminal {
			o.log = gaq.NewChangeLog(escapedLines{o.out})
		}
		return nil
	})
	return o
}

func (o *logOutput) Update(query int, u *gaq.Update) error {
	if err := o.views[query].Apply(u); err != nil {
		return err
	}
	if err := o.open(); err != nil {
		return err
	}
	return o.log.Epoch(o.queries[query].Name, o.views[query])
}

func (o *logOutput) Stale(query int, reason error) error {
	if err := o.open(); err != nil {
		return err
	}
	return o.log.Stale(o.queries[query].Name, reason)
}

func (o *logOutput) Close() (err error) {
	if o.out != nil {
		err = o.out.Wait()
	}
	if o.file != nil {
		err = cmp.Or(err, outputFault(o.file.Close()))
	}
	return err
}

func outputFault(err error) error {
	if err == nil {
		return nil
	}
	return fault.Wrap(fault.Output, err)
}

// escapedLines keeps JSON lines from driving a terminal.
type escapedLines struct{ io.Writer }

func (w escapedLines) Write(p []byte) (int, error) {
	var escaped []byte
	for line := range bytes.Lines(p) {
		text := bytes.TrimSuffix(line, []byte("\n"))
		escaped = append(termtext.AppendEscaped(escaped, text), line[len(text):]...)
	}
	if _, err := w.Writer.Write(escaped); err != nil {
		return 0, err
	}
	return len(p), nil
}
