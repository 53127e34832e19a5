package gaq

import (
	"fmt"
	"io"
	"slices"

	"peekq/internal/fault"
)

// Subscriber follows queries, from a server or a recording, and tells a Listener.
type Subscriber struct {
	Queries   []Query
	Listener  Listener
	KeepGoing bool        // a failure event is a warning rather than the end
	Reconnect bool        // and so is a lost stream
	Save      io.Writer   // if set, gets each message as it came
	Warn      func(error) // reports what does not end the watch
}

// Listener receives what happens to each query, by its index, one call at a time.
// An error from it ends the watch, and is what the watch returns.
type Listener interface {
	Update(query int, u *Update) error
	// Stale says that the view may be behind until the next Update.
	Stale(query int, reason error) error
}

// router sends the messages of one publisher to their queries.
type router struct {
	*Subscriber
	ids      []string // by query; as long as the number of subscribes so far
	answered []bool
	epochs   []epochs
	updated  bool
}

// newRouter starts a publisher's queries; resumed says that another publisher went before.
func (s *Subscriber) newRouter(resumed bool) *router {
	r := &router{Subscriber: s}
	for _, q := range s.Queries {
		r.epochs = append(r.epochs, epochs{measures: q.Measures, stale: resumed})
	}
	return r
}

// nextQuery returns the query to subscribe now, if there is one. The request
// carries no id, so only one subscribe may wait for its first message at a time.
func (r *router) nextQuery() (int, bool) {
	next := len(r.ids)
	if next == len(r.Queries) || next > 0 && !r.answered[next-1] {
		return 0, false
	}
	r.ids, r.answered = append(r.ids, ""), append(r.answered, false)
	return next, true
}

// queryOf returns the index of m's query, or -1.
func (r *router) queryOf(m *Message) int {
	if i := slices.Index(r.ids, m.queryID); i >= 0 && m.queryID != "" {
		return i
	}
	latest := len(r.ids) - 1
	if r.ids[latest] != "" || m.queryID == "" && m.failure == nil && len(r.Queries) > 1 {
		return -1
	}
	r.ids[latest], r.answered[latest] = m.queryID, true
	return latest
}

func (r *router) route(m *Message) error {
	query := r.queryOf(m)
	switch {
	case m.failure != nil && query < 0:
		return r.fail(fmt.Errorf("the publisher failed: %w", m.failure), 0, len(r.Queries))
	case m.failure != nil:
		return r.fail(fmt.Errorf("%s failed: %w", r.Queries[query].Name, m.failure), query, query+1)
	case query < 0:
		return violation("%v has the %s %.100q, which is that of no query here", m, keyQuery, m.queryID)
	}
	e := &r.epochs[query]
	warned := e.missed != nil
	update, err := e.add(m)
	if !warned && e.missed != nil {
		r.Warn(fmt.Errorf("%s: %v came before any full refresh; waiting for one", r.Queries[query].Name, m))
	}
	if update == nil {
		return err
	}
	r.updated = true
	return r.Listener.Update(query, update)
}

// fail handles a failure event for the queries in [from, to).
func (r *router) fail(failure error, from, to int) error {
	if !r.KeepGoing {
		return fault.Wrap(fault.Failed, failure).WithHint("with --keep-going, peekq reports a failure and waits for the next update")
	}
	for i := from; i < to; i++ {
		r.epochs[i].fail()
	}
	return r.markStale(failure, from, to)
}

func (s *Subscriber) markStale(reason error, from, to int) error {
	s.Warn(reason)
	for i := from; i < to; i++ {
		if err := s.Listener.Stale(i, reason); err != nil {
			return err
		}
	}
	return nil
}

// unfinished reports any half epoch that is still waiting.
func (r *router) unfinished() error {
	for _, e := range r.epochs {
		if e.pending != nil {
			return fmt.Errorf("%v came without its other stream, and was dropped", e.pending)
		}
	}
	return nil
}
