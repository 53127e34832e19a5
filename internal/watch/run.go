package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"peekq/internal/fault"
	"peekq/internal/gaq"
	"peekq/internal/gaq/view"
	"peekq/internal/human"
)

// source gives a run's subscriber its messages until one of them fails or ctx ends.
// Only a recording ends with nil.
type source func(ctx context.Context, r *run) error

// The ways in which a watch ends well.
var (
	errEnough = errors.New("enough updates")
	errTimeUp = errors.New("--for ran out")
)

// watched is a query with what has come of it.
type watched struct {
	Query
	view      *view.View
	arrived   bool            // there has been a first view
	stale     error           // why the view may be behind
	breaches  int             // one for each row and alert
	hadNumber []bool          // by measure: an alert has had a number to compare
	unseen    []gaq.Condition // the members of the filter that no row has had yet
}

func (q *watched) apply(u *gaq.Update) error {
	if err := q.view.Apply(u); err != nil {
		return err
	}
	err := q.countBreaches()
	q.arrived, q.stale = true, nil
	return err
}

// display is where a run's queries are shown.
type display interface {
	// update applies u to q, at a moment that suits the display.
	update(q *watched, u *gaq.Update) error
	markStale(q *watched) error
	Flush() error
	Close() error
}

// run is one watch under way. It keeps the views, feeds the display, and knows when to end.
type run struct {
	*Watch
	display
	subscriber gaq.Subscriber
	writing    context.Context // ends a wait for a stalled reader
	deadline   *time.Timer     // of For, if that is set
	queries    []*watched
	updates    int64
}

func (w *Watch) newRun(warn func(error)) *run {
	r := &run{Watch: w, display: noDisplay{}}
	r.subscriber = gaq.Subscriber{Listener: r, KeepGoing: w.KeepGoing, Reconnect: w.Reconnect, Warn: warn}
	for _, q := range w.Queries {
		v := view.New(q.Measures)
		v.SortBy(q.Sort)
		r.queries = append(r.queries, &watched{Query: q, view: v, hadNumber: make([]bool, len(q.Measures))})
		r.subscriber.Queries = append(r.subscriber.Queries, q.Query)
	}
	return r
}

// follow runs the watch to its end, and closes the display.
func (r *run) follow(ctx context.Context, from source) error {
	// When For runs out, ctx ends with an output error, for a write that is stalled.
	// To the source it is a normal end, so its context gets errTimeUp alone.
	reading, stop := context.WithCancelCause(context.WithoutCancel(ctx))
	defer stop(nil)
	defer context.AfterFunc(ctx, func() {
		cause := context.Cause(ctx)
		if errors.Is(cause, errTimeUp) {
			cause = errTimeUp
		}
		stop(cause)
	})()
	end := from(reading, r)
	closeErr := r.Close()
	endedWell := end == nil || errors.Is(end, errEnough) || errors.Is(end, errTimeUp) && fault.KindOf(end) != fault.Output
	if !endedWell {
		return end
	}
	return cmp.Or(closeErr, r.shortfall(end))
}

// shortfall says what a watch lacks that has ended without a failure. A query
// that never had a view must not pass for an empty one, nor a stale view for the present.
func (r *run) shortfall(end error) error {
	if end == nil && r.updates < r.Updates {
		return fault.New(fault.Protocol, "want %s, but the recording has %d", human.Count(r.Updates, "update"), r.updates)
	}
	for _, q := range r.queries {
		switch {
		case !q.arrived && end == nil:
			return fault.New(fault.Protocol, "the recording has no view of %s", q.Name)
		case !q.arrived && errors.Is(end, errTimeUp):
			return fault.New(fault.Unavailable, "no view of %s arrived in %v", q.Name, r.For).WithHint("narrow the query, or raise --for")
		case q.stale != nil && !r.Once:
			return fault.New(fault.Unavailable, "the view of %s was stale at the end: %s", q.Name, q.stale.Error())
		}
	}
	return nil
}

// verdict returns why --fail-on-alert fails a watch that has otherwise ended well.
func (r *run) verdict() error {
	if !r.FailOnAlert {
		return nil
	}
	var failures []error
	for _, q := range r.queries {
		failures = append(failures, q.verdict())
	}
	return errors.Join(failures...)
}

func (r *run) Update(query int, u *gaq.Update) error {
	q := r.queries[query]
	first := !q.arrived
	if r.Once && !first {
		return nil
	}
	if err := r.update(q, u); err != nil {
		return err
	}
	if first && q.view.Len() == 0 && len(q.Where) > 0 {
		r.subscriber.Warn(fmt.Errorf("%s has no rows%s; a member must match exactly, in its case too", q.Name, q.filter()))
	}
	if r.FailOnAlert && !r.Once && q.breaches > 0 {
		return q.breach()
	}
	// A result needs every query's view, and so does the verdict that there is no breach.
	r.updates++
	waiting := (r.Once || r.FailOnAlert) && slices.ContainsFunc(r.queries, func(q *watched) bool { return !q.arrived })
	if !waiting && (r.Once || r.Updates > 0 && r.updates >= r.Updates) {
		return errEnough
	}
	return nil
}

func (r *run) Stale(query int, reason error) error {
	r.queries[query].stale = reason
	return r.markStale(r.queries[query])
}
