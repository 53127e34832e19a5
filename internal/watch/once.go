package watch

import (
	"context"
	"slices"

	"peekq/internal/gaq"
	"peekq/internal/gaq/view"
	"peekq/internal/output"
	"peekq/internal/result"
	"peekq/internal/session"
)

// FirstView gives out the first whole view of a query: its levels and then its
// measures, with the rows in the order of their keys. The session's protocol is config.GAQ.
func FirstView(ctx context.Context, s *session.Session, q gaq.Query, out result.Writer, warn func(error)) error {
	client, err := s.Client(ctx)
	if err != nil {
		return err
	}
	q.By, q.Where = slices.Clone(q.By), slices.Clone(q.Where) // their levels get resolved
	w := &Watch{Queries: []Query{{Query: q}}, Once: true}
	return w.newRun(warn).writeFirstViews(ctx, server(&gaq.Client{HTTP: client.HTTP}, ""), out)
}

// writeFirstViews writes only after the publisher has been stopped.
func (r *run) writeFirstViews(ctx context.Context, from source, out result.Writer) error {
	if err := r.follow(ctx, from); err != nil {
		return err
	}
	if r.deadline != nil && (r.Output.Pager != nil || r.Output.Viewer != nil) {
		r.deadline.Stop() // a person who takes their time is no stalled reader
	}
	var names []string
	var views []*view.View
	for _, q := range r.queries {
		names, views = append(names, q.Name), append(views, q.view)
	}
	return view.WriteResult(out, names, views)
}

// printOnce prints the first views as a result, and then says which are in breach.
func (r *run) printOnce(ctx context.Context, from source) error {
	opts := r.Output
	opts.Chatty = opts.Chatty || r.KeepGoing || r.Reconnect || slices.ContainsFunc(r.Queries, func(q Query) bool { return len(q.Where) > 0 })
	err := r.Print(ctx, opts, func(ctx context.Context, out *output.Output) error { return r.writeFirstViews(ctx, from, out) })
	if err != nil {
		return err
	}
	for _, q := range r.queries {
		if q.breaches > 0 && !r.FailOnAlert {
			r.Note("%v", q.breach())
		}
	}
	return r.verdict()
}

// noDisplay shows nothing while the watch runs.
type noDisplay struct{}

func (noDisplay) update(q *watched, u *gaq.Update) error { return q.apply(u) }
func (noDisplay) markStale(*watched) error               { return nil }
func (noDisplay) Flush() error                           { return nil }
func (noDisplay) Close() error                           { return nil }
