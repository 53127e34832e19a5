package watch

import (
	"context"
	"strconv"
	"time"

	"peekq/internal/gaq"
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
	giveUp  context.CancelCauseFunc // on a terminal that takes no more output

	warnings []error // the latest, for after the tables, which would wipe them out
	dropped  int64
}

func startScreen(ctx context.Context, console *session.Console, opts output.Options, tables []*live.Table, abort context.CancelCauseFunc) *screen {
	// After a signal the terminal must still be restored, however long the watch takes to end.
	writing, giveUp := context.WithCancelCause(context.WithoutCancel(ctx))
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
	defer s.giveUp(nil)
	defer context.AfterFunc(s.ctx, func() { s.giveUp(context.Cause(s.ctx)) })()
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
	tables map[*watched]*live.Table
}

func (r *run) startLive(ctx context.Context, abort context.CancelCauseFunc) display {
	d := liveViews{tables: map[*watched]*live.Table{}}
	var tables []*live.Table
	for _, q := range r.queries {
		table := live.NewTable(q.Name, q.view, len(q.Measures))
		table.IsBreach, table.Target, table.Filter = q.isBreach, r.Target, q.filter()
		d.tables[q], tables = table, append(tables, table)
	}
	d.screen = startScreen(ctx, r.Console, r.Output, tables, abort)
	r.subscriber.Warn = d.warn
	return d
}

func (d liveViews) update(q *watched, u *gaq.Update) (err error) {
	d.Change(func() {
		first, table := !q.arrived, d.tables[q]
		if err = q.apply(u); err != nil {
			return
		}
		version := "epoch " + strconv.FormatInt(q.view.Epoch, 10)
		if q.view.Branch != "" {
			version += " on " + q.view.Branch
		}
		table.Updated(version, time.Now())
		table.Breaches = q.breaches
		if !first {
			for change := range q.view.Changes() {
				table.Record(change.ID, change.Before, change.After)
			}
		}
	})
	return err
}

func (d liveViews) markStale(q *watched) error {
	d.Change(func() { d.tables[q].Stale(q.stale) })
	return nil
}

func (liveViews) Flush() error { return nil }
