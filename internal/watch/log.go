package watch

import (
	"context"

	"peekq/internal/gaq"
	"peekq/internal/gaq/view"
	"peekq/internal/output"
)

// loggedViews is the display that prints a change log.
type loggedViews struct {
	*output.Log
	queries []gaq.Query
	views   []*view.View
	changes *ChangeLog
}

func (r *run) startLog(ctx context.Context, abort context.CancelCauseFunc) (display, error) {
	out, err := output.OpenLog(ctx, r.Out, r.Output.Path, abort)
	return loggedViews{Log: out, queries: r.Queries, views: r.views, changes: NewChangeLog(out)}, err
}

func (d loggedViews) Update(query int, u *gaq.Update) error {
	if err := d.views[query].Apply(u); err != nil {
		return err
	}
	if err := d.changes.Epoch(d.queries[query].Name, d.views[query]); err != nil {
		return err
	}
	return d.Commit()
}

func (d loggedViews) Stale(query int, reason error) error {
	return d.changes.Stale(d.queries[query].Name, reason)
}
