// Package watch shows a result that changes. Watch follows queries on a cube, as a
// live table or a change log, and Repeat runs a statement again and again.
package watch

import (
	"cmp"
	"context"
	"slices"
	"time"

	"peekq/internal/fault"
	"peekq/internal/human"
	"peekq/internal/output"
	"peekq/internal/output/format"
	"peekq/internal/session"
)

// Watch shows queries on a cube, from a server or a recording.
type Watch struct {
	*session.Console
	Queries []Query
	Alerts  []Alert // each for every query that has its measure
	Output  output.Options
	Target  string // for the status line

	Once        bool          // print the first views as an ordinary result
	Updates     int64         // end after this many, unless it is 0
	For         time.Duration // end after this long, unless it is 0
	KeepGoing   bool          // go on after a failure event
	Reconnect   bool          // go on after a lost stream
	FailOnAlert bool          // fail at the first breach, or at the end if an alert had nothing to check
}

func (w *Watch) isLive() bool {
	return w.Out.Terminal && w.Output.Path == "" && w.Output.Format != format.JSONL
}

// CheckOutput refuses what the output cannot be printed with. A table's order and
// style are never refused, so that one command line serves a terminal and a pipe.
func (w *Watch) CheckOutput() error {
	switch name := cmp.Or(w.Output.Format, format.JSONL); {
	case w.Once:
		return nil
	case w.Output.Atomic || w.Output.Pager != nil || w.Output.Viewer != nil:
		return fault.New(fault.Usage, "--atomic, --pager and --browse need --once")
	case name == format.JSONL || name == format.Table && w.isLive():
		return nil
	default:
		return fault.New(fault.Usage, "the format %s needs --once: updates come as jsonl, or as a table on a terminal", name)
	}
}

// addAlerts gives each of Alerts to its queries.
func (w *Watch) addAlerts() error {
	for _, alert := range w.Alerts {
		var measures []string
		added := false
		for i := range w.Queries {
			added, measures = w.Queries[i].addAlert(alert) || added, append(measures, w.Queries[i].Measures...)
		}
		if !added {
			return fault.New(fault.Usage, "the alert %q names none of the measures, which are %s", alert, human.List(measures))
		}
	}
	if w.FailOnAlert && !slices.ContainsFunc(w.Queries, func(q Query) bool { return len(q.Alerts) > 0 }) {
		return fault.New(fault.Usage, "--fail-on-alert needs an --alert, or alerts in the query file")
	}
	return nil
}

func (w *Watch) show(ctx context.Context, from source) error {
	if err := w.addAlerts(); err != nil {
		return err
	}
	r := w.newRun(func(err error) { w.Note("%v", err) })
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	if w.For > 0 {
		r.deadline = time.AfterFunc(w.For, func() {
			w.Hurry()
			abort(fault.New(fault.Output, "%w before the output was finished", errTimeUp).
				WithHint("read the output faster, or raise --for; only the epochs that have their commit count"))
		})
		defer r.deadline.Stop()
	}
	switch r.writing = ctx; {
	case w.Once:
		return r.printOnce(ctx, from)
	case w.isLive():
		r.display = r.startLive(ctx, abort)
	default:
		out, err := output.OpenLog(ctx, w.Out, w.Output.Path, abort)
		if err != nil {
			return err
		}
		r.display = r.newChangeLog(out)
	}
	if err := r.follow(ctx, from); err != nil {
		return err
	}
	return r.verdict()
}
