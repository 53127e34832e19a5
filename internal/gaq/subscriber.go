package gaq

import (
	"cmp"
	"errors"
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
	// Stale says that the view may be behind until the next Update, which is then a full refresh.
	Stale(query int, reason error) error
	// Flush follows the last of the calls for messages that arrived together.
	Flush() error
}

// subscription is what a router knows of one query.
type subscription struct {
	id      string // from its first message
	epochs  epochs
	backOff backOff
}

// router sends the messages of one publisher to their queries. A request carries
// no id, so queries subscribe one at a time, and the next new id is that query's.
// A recording has only the order to go by, so that never depends on timing.
type router struct {
	*Subscriber
	subscriptions []subscription  // by query
	queue         []int           // the queries that have yet to subscribe, or to subscribe again
	asked         bool            // the first of them waits for its first message
	failed        map[string]bool // the ids that have had a failure event
	updated       bool
}

// newRouter starts a publisher's queries; resumed says that another publisher went before.
func (s *Subscriber) newRouter(resumed bool) *router {
	r := &router{Subscriber: s, failed: map[string]bool{}}
	for i, q := range s.Queries {
		r.subscriptions = append(r.subscriptions, subscription{epochs: epochs{measures: q.Measures, stale: resumed}})
		r.queue = append(r.queue, i)
	}
	return r
}

// queryOf returns the index of the query that has an id, or -1.
func (r *router) queryOf(id string) int {
	if id == "" && len(r.Queries) > 1 {
		return -1
	}
	return slices.IndexFunc(r.subscriptions, func(s subscription) bool { return s.id == id })
}

// isNew reports whether no message has had this id before.
func (r *router) isNew(id string) bool { return id != "" && r.queryOf(id) < 0 && !r.failed[id] }

// answer gives an id to the query that was subscribed last.
func (r *router) answer(id string) {
	s := &r.subscriptions[r.queue[0]]
	s.id, s.epochs = id, epochs{measures: s.epochs.measures, stale: s.epochs.stale}
	r.queue, r.asked = r.queue[1:], false
	delete(r.failed, id)
}

func (r *router) route(m *Message) error {
	if r.asked && r.isNew(m.queryID) {
		r.answer(m.queryID)
	}
	query := r.queryOf(m.queryID)
	switch {
	case query < 0 && r.failed[m.queryID]:
		return nil // left over from a subscription that has been replaced
	case m.failure != nil:
		return r.fail(m, query)
	case query < 0:
		return violation("%v has the %s %.100q, which is that of no query here", m, keyQuery, m.queryID)
	}
	s := &r.subscriptions[query]
	warned := s.epochs.missed != nil
	update, err := s.epochs.add(m)
	if !warned && s.epochs.missed != nil {
		r.Warn(fmt.Errorf("%s: %v came before any full refresh; waiting for one", r.Queries[query].Name, m))
	}
	if update == nil {
		return err
	}
	if r.updated = true; !update.First {
		s.backOff = 0
	}
	return r.Listener.Update(query, update)
}

// errPublisherFailed follows a failure event that names no query, with KeepGoing. Only a new publisher mends that.
var errPublisherFailed = errors.New("the publisher failed")

// fail handles a failure event, for a query or with -1 for all of them.
func (r *router) fail(m *Message, query int) error {
	name, from, to := "the publisher", 0, len(r.Queries)
	if query >= 0 {
		name, from, to = r.Queries[query].Name, query, query+1
	}
	failure := fmt.Errorf("%s failed: %w", name, m.failure)
	if !r.KeepGoing {
		return fault.Wrap(fault.Failed, failure).WithHint("with --keep-going, peekq reports a failure and subscribes again")
	}
	for i := from; i < to; i++ {
		r.subscriptions[i].epochs.fail()
	}
	if err := r.markStale(failure, from, to); err != nil || query < 0 || m.queryID == "" {
		return cmp.Or(err, errPublisherFailed)
	}
	if r.failed[m.queryID] = true; !slices.Contains(r.queue, query) {
		r.queue = append(r.queue, query)
	}
	return nil
}

func (s *Subscriber) markStale(reason error, from, to int) error {
	s.Warn(reason)
	for i := from; i < to; i++ {
		if err := s.Listener.Stale(i, reason); err != nil {
			return err
		}
	}
	return s.Listener.Flush()
}

// unfinished reports any half epoch that is still waiting.
func (r *router) unfinished() error {
	for _, s := range r.subscriptions {
		if s.epochs.pending != nil {
			return fmt.Errorf("%v came without its other stream, and was dropped", s.epochs.pending)
		}
	}
	return nil
}

// beforeRead is a reader that first calls a function, since a read may have to wait.
type beforeRead struct {
	io.Reader
	call func() error
}

func (r beforeRead) Read(p []byte) (int, error) {
	if err := r.call(); err != nil {
		return 0, err
	}
	return r.Reader.Read(p)
}
