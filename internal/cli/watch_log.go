package cli

import (
	"bytes"
	"context"
	"io"
	"os"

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
	file    lateFile
}

func (opts *watchOptions) startChangeLog(ctx context.Context, a *app, w *watcher, abort context.CancelCauseFunc) *logOutput {
	o := &logOutput{queries: w.Queries, views: newViews(w.Queries), file: lateFile{ctx: ctx, path: opts.output.path}}
	var out io.Writer = render.NewWriter(ctx, a.stdout.File)
	switch {
	case opts.toFile():
		out = &o.file
	case a.stdout.Terminal:
		out = escapedLines{out}
	default:
		render.WatchPipe(ctx, a.stdout.File, abort)
	}
	o.log = gaq.NewChangeLog(out)
	return o
}

func (o *logOutput) Update(query int, u *gaq.Update) error {
	if err := o.views[query].Apply(u); err != nil {
		return err
	}
	return o.log.Epoch(o.queries[query].Name, o.views[query])
}

func (o *logOutput) Stale(query int, reason error) error {
	return o.log.Stale(o.queries[query].Name, reason)
}

func (o *logOutput) Close() error { return o.file.Close() }

// lateFile is created by its first write, so that a watch that never starts leaves an older file alone.
type lateFile struct {
	ctx  context.Context
	path string
	file *os.File
	out  io.Writer
}

func (f *lateFile) Write(p []byte) (int, error) {
	if f.file == nil {
		file, err := interrupt.Call(f.ctx, func() (*os.File, error) {
			file, err := os.Create(f.path)
			return file, outputFault(err)
		})
		if err != nil {
			return 0, err
		}
		f.file, f.out = file, render.NewWriter(f.ctx, file)
	}
	return f.out.Write(p)
}

func (f *lateFile) Close() error {
	if f.file == nil {
		return nil
	}
	return outputFault(f.file.Close())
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
