package cli

import (
	"context"

	"peekq/internal/gaq"
	"peekq/internal/gaq/view"
	"peekq/internal/output"
	"peekq/internal/watch"
)

// logOutput prints updates as JSON lines.
type logOutput struct {
	queries []gaq.Query
	views   []*view.View
	changes *watch.ChangeLog
	out     *output.Log
}

func (opts *watchOptions) startChangeLog(ctx context.Context, a *app, w *watcher, abort context.CancelCauseFunc) (*logOutput, error) {
	out, err := output.OpenLog(ctx, a.Out, opts.output.file(), abort)
	if err != nil {
		return nil, err
	}
	return &logOutput{queries: w.Queries, views: newViews(w.Queries), changes: watch.NewChangeLog(out), out: out}, nil
}

func (o *logOutput) Update(query int, u *gaq.Update) error {
	if err := o.views[query].Apply(u); err != nil {
		return err
	}
	if err := o.changes.Epoch(o.queries[query].Name, o.views[query]); err != nil {
		return err
	}
	return o.out.Commit()
}

func (o *logOutput) Stale(query int, reason error) error {
	return o.changes.Stale(o.queries[query].Name, reason)
}

func (o *logOutput) Close() error { return o.out.Close() }
