// Package watch shows a result that changes: the views of a cube's queries, as a
// live table or as a change log. Start at Watch.
package watch

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"peekq/internal/fault"
	"peekq/internal/gaq"
	"peekq/internal/gaq/view"
	"peekq/internal/human"
	"peekq/internal/output"
	"peekq/internal/output/format"
	"peekq/internal/session"
)

// Watch shows queries on a cube, from a server or a recording.
type Watch struct {
	*session.Console
	Queries []gaq.Query
	Output  output.Options

	Once      bool          // print the first views as an ordinary result
	Updates   int64         // end after this many, unless it is 0
	For       time.Duration // end after this long, unless it is 0
	KeepGoing bool          // a failure event does not end the watch
	Reconnect bool          // nor does a lost stream
}

// source gives a subscriber its messages until one of them fails or ctx ends.
// Only a recording ends with nil.
type source func(ctx context.Context, s *gaq.Subscriber) error

// The ways in which a watch ends well.
var (
	errEnough = errors.New("enough updates")
	errTimeUp = errors.New("the time is up")
)

func (w *Watch) isLive() bool {
	return w.Out.Terminal && w.Output.Path == "" && w.Output.Format != format.JSONL
}

// CheckOutput refuses what only a single result can be printed with.
func (w *Watch) CheckOutput() error {
	switch name := cmp.Or(w.Output.Format, format.JSONL); {
	case w.Once:
		return nil
	case w.Output.Atomic || w.Output.Pager != nil:
		return fault.New(fault.Usage, "--atomic and --pager need --once")
	case name == format.JSONL || name == format.Table && w.isLive():
		return nil
	default:
		return fault.New(fault.Usage, "the format %s needs --once: updates come as jsonl, or as a table on a terminal", name)
	}
}

// display is where updates go. It applies each to its view.
type display interface {
	gaq.Listener
	Close() error
}

// run is one watch under way. It listens for its display, and knows when to end.
type run struct {
	*Watch
	display
	subscriber gaq.Subscriber
	views      []*view.View
	arrived    []bool // by query
	updates    int64
}

func (w *Watch) show(ctx context.Context, from source) (err error) {
	r := &run{Watch: w, arrived: make([]bool, len(w.Queries))}
	r.subscriber = gaq.Subscriber{Queries: w.Queries, Listener: r, KeepGoing: w.KeepGoing, Reconnect: w.Reconnect, Warn: func(err error) { w.Note("%v", err) }}
	for _, q := range w.Queries {
		v := view.New(q.Measures)
		v.SortBy(q.Sort)
		r.views = append(r.views, v)
	}
	if w.Once {
		return r.printOnce(ctx, from)
	}
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	if w.isLive() {
		r.display = r.startLive(ctx, abort)
	} else if r.display, err = r.startLog(ctx, abort); err != nil {
		return err
	}
	return r.follow(ctx, from)
}

// printOnce prints the first views after the publisher has been stopped.
func (r *run) printOnce(ctx context.Context, from source) error {
	opts := r.Output
	opts.Chatty = opts.Chatty || r.KeepGoing || r.Reconnect
	return r.Print(ctx, opts, func(ctx context.Context, out *output.Output) error {
		r.display = firstViews(r.views)
		if err := r.follow(ctx, from); err != nil {
			return err
		}
		return view.WriteResult(out, r.Queries, r.views)
	})
}

// firstViews is the display of Once, which shows nothing until the watch has ended.
type firstViews []*view.View

func (views firstViews) Update(query int, u *gaq.Update) error { return views[query].Apply(u) }
func (firstViews) Stale(int, error) error                      { return nil }
func (firstViews) Close() error                                { return nil }

// follow runs the watch to its end, and closes the display. The deadline of For
// is no part of the output's context, so it never cuts an epoch short.
func (r *run) follow(ctx context.Context, from source) error {
	if r.For > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, r.For, errTimeUp)
		defer cancel()
	}
	end := from(ctx, &r.subscriber)
	closeErr := r.display.Close()
	if end != nil && !errors.Is(end, errEnough) && !errors.Is(end, errTimeUp) {
		return end
	}
	return cmp.Or(closeErr, r.shortfall(end))
}

// shortfall says what a watch lacks that has ended without a failure. Above all,
// a query that never had a view must not pass for an empty one.
func (r *run) shortfall(end error) error {
	switch missing := slices.Index(r.arrived, false); {
	case end == nil && r.updates < r.Updates:
		return fault.New(fault.Protocol, "want %s, but the recording has %d", human.Count(r.Updates, "update"), r.updates)
	case missing < 0 || errors.Is(end, errEnough):
		return nil
	case end == nil:
		return fault.New(fault.Protocol, "the recording has no view of %s", r.Queries[missing].Name)
	default:
		return fault.New(fault.Unavailable, "no view of %s arrived in %v", r.Queries[missing].Name, r.For).
			WithHint("narrow the query, or raise --for")
	}
}

func (r *run) Update(query int, u *gaq.Update) error {
	if r.Once && r.arrived[query] {
		return nil
	}
	if err := r.display.Update(query, u); err != nil {
		return err
	}
	r.arrived[query] = true
	if r.updates++; r.updates == r.Updates || r.Once && !slices.Contains(r.arrived, false) {
		return errEnough
	}
	return nil
}
