package cli

import (
	"context"
	"errors"
	"slices"

	"peekq/internal/gaq"
	"peekq/internal/gaq/view"
	"peekq/internal/output"
)

// firstViews keeps each query's first view, and ends the watch once it has them all.
type firstViews struct {
	views   []*view.View
	arrived []bool
}

func (s *firstViews) Update(query int, u *gaq.Update) error {
	if !s.arrived[query] {
		s.arrived[query] = true
		if err := s.views[query].Apply(u); err != nil {
			return err
		}
	}
	if slices.Contains(s.arrived, false) {
		return nil
	}
	return errEnough
}

func (*firstViews) Stale(int, error) error { return nil }

// printOnce prints the first view as an ordinary result, after the publisher has been stopped.
func (opts *watchOptions) printOnce(ctx context.Context, a *app, w *watcher) error {
	where := opts.output.options(a)
	where.Chatty = opts.connection.Verbose || opts.keepGoing || opts.reconnect
	return a.Print(ctx, where, func(ctx context.Context, out *output.Output) error {
		first := &firstViews{views: newViews(w.Queries), arrived: make([]bool, len(w.Queries))}
		switch err := opts.follow(ctx, w, first); {
		case err == nil || errors.Is(err, errTimeUp):
			return opts.checkViews(w, first.arrived, err)
		case !errors.Is(err, errEnough):
			return err
		}
		return view.WriteResult(out, w.Queries, first.views)
	})
}
