package cli

import (
	"context"
	"time"

	"peekq/internal/gaq"
	"peekq/internal/gaq/view"
	"peekq/internal/human"
	"peekq/internal/output"
	"peekq/internal/watch/live"
)

// screenOutput shows updates as tables that change in place.
type screenOutput struct {
	app    *app
	views  []*view.View
	tables []*live.Table
	screen *live.Screen

	warnings []error // the latest; the screen would wipe them out
	dropped  int64

	ctx    context.Context
	giveUp context.CancelFunc // on a terminal that takes no more output
}

func (opts *watchOptions) startScreen(ctx context.Context, a *app, w *watcher, abort context.CancelCauseFunc) *screenOutput {
	o := &screenOutput{app: a, views: newViews(w.Queries), ctx: ctx}
	for i, q := range w.Queries {
		o.tables = append(o.tables, live.NewTable(q.Name, o.views[i], len(q.Measures)))
	}
	if a.Err.Interactive() {
		w.Warn = o.keepWarning
	}
	// After a signal the terminal must still be restored, however long stopping the publisher took.
	writing, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	o.giveUp = giveUp
	style := opts.output.style
	style.Terminal, style.Color = true, a.ColorMode(opts.output.color).On(a.Out)
	o.screen = live.Start(live.Terminal{
		Out: output.NewWriter(writing, a.Out.File), File: a.Out.File,
		Size: a.Out.Size, Dumb: a.Out.Dumb, Style: style,
	}, o.tables, abort)
	return o
}

func (o *screenOutput) Update(query int, u *gaq.Update) (err error) {
	view, table := o.views[query], o.tables[query]
	o.screen.Change(func() {
		if err = view.Apply(u); err == nil && table.Updated(u.Epoch, u.Branch, time.Now()) {
			for change := range view.Changes() {
				table.Record(change.ID, change.Before, change.After)
			}
		}
	})
	return err
}

func (o *screenOutput) Stale(query int, reason error) error {
	o.screen.Change(func() { o.tables[query].Stale(reason) })
	return nil
}

func (o *screenOutput) keepWarning(warning error) {
	const most = 5
	if o.warnings = append(o.warnings, warning); len(o.warnings) > most {
		o.warnings, o.dropped = o.warnings[1:], o.dropped+1
	}
}

func (o *screenOutput) Close() error {
	defer o.giveUp()
	defer context.AfterFunc(o.ctx, o.giveUp)()
	err := o.screen.Close()
	if o.dropped > 0 {
		o.app.Note("%s not shown", human.Count(o.dropped, "earlier warning"))
	}
	for _, warning := range o.warnings {
		o.app.warn(warning)
	}
	return err
}
