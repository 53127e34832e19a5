package watch

import (
	"context"
	"time"

	"peekq/internal/gaq"
	"peekq/internal/gaq/view"
	"peekq/internal/human"
	"peekq/internal/output"
	"peekq/internal/session"
	"peekq/internal/watch/live"
)

// screen is live tables on the console's terminal.
type screen struct {
	*live.Screen
	console *session.Console
	ctx     context.Context
	giveUp  context.CancelFunc // on a terminal that takes no more output

	warnings []error // the latest, for after the tables, which would wipe them out
	dropped  int64
}

func startScreen(ctx context.Context, console *session.Console, opts output.Options, tables []*live.Table, abort context.CancelCauseFunc) *screen {
	// After a signal the terminal must still be restored, however long the watch takes to end.
	writing, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	out, style := console.Out, opts.Style
	style.Terminal, style.Color = true, console.ColorMode(opts.Color).On(out)
	terminal := live.Terminal{Out: output.NewWriter(writing, out.File), File: out.File, Size: out.Size, Dumb: out.Dumb, Style: style}
	return &screen{Screen: live.Start(terminal, tables, abort), console: console, ctx: ctx, giveUp: giveUp}
}

func (s *screen) warn(warning error) {
	const most = 5
	if !s.console.Err.Interactive() {
		s.console.Note("%v", warning)
	} else if s.warnings = append(s.warnings, warning); len(s.warnings) > most {
		s.warnings, s.dropped = s.warnings[1:], s.dropped+1
	}
}

func (s *screen) Close() error {
	defer s.giveUp()
	defer context.AfterFunc(s.ctx, s.giveUp)()
	err := s.Screen.Close()
	if s.dropped > 0 {
		s.console.Note("%s not shown", human.Count(s.dropped, "earlier warning"))
	}
	for _, warning := range s.warnings {
		s.console.Note("%v", warning)
	}
	return err
}

// liveViews is the display that draws each view as a table.
type liveViews struct {
	*screen
	views  []*view.View
	tables []*live.Table
}

func (r *run) startLive(ctx context.Context, abort context.CancelCauseFunc) display {
	d := liveViews{views: r.views}
	for i, q := range r.Queries {
		d.tables = append(d.tables, live.NewTable(q.Name, r.views[i], len(q.Measures)))
	}
	d.screen = startScreen(ctx, r.Console, r.Output, d.tables, abort)
	r.subscriber.Warn = d.warn
	return d
}

func (d liveViews) Update(query int, u *gaq.Update) (err error) {
	v, table := d.views[query], d.tables[query]
	d.Change(func() {
		if err = v.Apply(u); err == nil && table.Updated(u.Epoch, u.Branch, time.Now()) {
			for change := range v.Changes() {
				table.Record(change.ID, change.Before, change.After)
			}
		}
	})
	return err
}

func (d liveViews) Stale(query int, reason error) error {
	d.Change(func() { d.tables[query].Stale(reason) })
	return nil
}
