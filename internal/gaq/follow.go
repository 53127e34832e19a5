package gaq

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"peekq/internal/fault"
	"peekq/internal/interrupt"
)

// backOff is the most to wait before the next attempt. It doubles with each failure, and 0 starts it over.
type backOff time.Duration

func (b *backOff) next() time.Duration {
	const first, longest = 250 * time.Millisecond, 30 * time.Second
	most := min(max(2*time.Duration(*b), first), longest)
	*b = backOff(most)
	return most/2 + rand.N(most/2)
}

// lostError is the end of a stream that a new publisher could make up for.
type lostError struct{ error }

func (e lostError) Unwrap() error { return e.error }

// Follow runs the queries, whose levels are resolved, on one publisher. It always
// ends with an error: the listener's, the cause of ctx's end, or what went wrong.
// By then it has stopped the publisher.
func (s *Subscriber) Follow(ctx context.Context, c *Client) error {
	var wait backOff
	for resumed := false; ; resumed = true {
		r := s.newRouter(resumed)
		p, err := c.create(ctx, s.Queries[0].Cube)
		switch {
		case err == nil:
			err = r.run(ctx, p)
		case ctx.Err() != nil:
			if errors.Is(err, context.Cause(ctx)) {
				s.Warn(errors.New("a publisher may be left running: the reply to creating it never came"))
			}
			return context.Cause(ctx)
		case resumed:
			err = r.lose(err)
		}
		// A server that never answered is more likely a wrong address than an outage.
		if !s.resumesAfter(err) || p == nil && !resumed {
			return err
		}
		if r.updated {
			wait = 0
		}
		if !interrupt.Sleep(ctx, wait.next()) {
			return context.Cause(ctx)
		}
	}
}

func (s *Subscriber) resumesAfter(err error) bool {
	_, lost := errors.AsType[lostError](err)
	return errors.Is(err, errPublisherFailed) || s.Reconnect && (lost || fault.KindOf(err) == fault.Unavailable)
}

// lose marks every view stale if err will be followed by a new publisher.
func (r *router) lose(err error) error {
	if r.resumesAfter(err) {
		if err := r.markStale(fmt.Errorf("reconnecting: %w", err), 0, len(r.Queries)); err != nil {
			return err
		}
	}
	return err
}

// run subscribes the queries on p, and routes their messages until that fails or ctx ends.
func (r *router) run(ctx context.Context, p *publisher) (err error) {
	// The connections outlive ctx: a server may be unable to stop a publisher that nobody reads.
	open, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	f := &following{router: r}
	arrivals, leaving := make(chan []arrival), make(chan struct{})
	var readers sync.WaitGroup
	defer func() {
		close(leaving)
		if stopErr := p.stop(ctx, r.Queries, r.subscriptions); stopErr != nil && !r.resumesAfter(err) {
			r.Warn(stopErr)
		}
		hangUp()
		readers.Wait()
	}()
	var due <-chan time.Time // when the next query subscribes
	for ctx.Err() == nil && err == nil {
		if due == nil && !r.asked && len(r.queue) > 0 {
			due = time.After(r.subscriptions[r.queue[0]].pause())
		}
		select {
		case <-ctx.Done():
		case <-due:
			c := &connection{publisher: p, saving: r.Save != nil, arrivals: arrivals, leaving: leaving, carried: map[string]bool{}}
			query, replaced := &r.Queries[r.queue[0]], r.subscriptions[r.queue[0]].id
			due, r.asked, f.newest = nil, true, c
			f.connections++
			readers.Go(func() { c.read(open, query, replaced) })
		case batch := <-arrivals:
			for i := 0; i < len(batch) && err == nil; i++ {
				err = f.receive(batch[i])
			}
			err = cmp.Or(r.Listener.Flush(), err)
		}
	}
	return cmp.Or(err, context.Cause(ctx))
}

// pause is the wait before subscribing, which only a query that has failed needs.
func (s *subscription) pause() time.Duration {
	if s.id == "" {
		return 0
	}
	return s.backOff.next()
}

// following is a router with the connections that feed it.
type following struct {
	*router
	connections int // that have not ended
	newest      *connection
}

func (f *following) receive(a arrival) error {
	_, lost := errors.AsType[lostError](a.err)
	if lost {
		if f.connections--; f.canSpare(a) {
			return nil
		}
	}
	// What a broken connection leaves is evidence, but would hide all that is saved after it.
	if len(a.raw) > 0 && !f.resumesAfter(a.err) {
		if _, err := f.Save.Write(a.raw); err != nil {
			return err
		}
	}
	if a.err == nil {
		id := a.message.queryID
		// A server may give the second subscription of a query the id of its first.
		if a.from == f.newest && f.asked && id != "" && id == f.subscriptions[f.queue[0]].id {
			f.answer(id)
		}
		a.from.carried[id] = true
		return f.route(a.message)
	}
	if !lost {
		return f.lose(a.err)
	}
	if half := f.unfinished(); half != nil {
		a.err = fmt.Errorf("%w; %w", a.err, half)
	}
	if f.Reconnect {
		return f.lose(a.err)
	}
	return fault.Wrap(fault.Protocol, a.err).WithHint("with --reconnect, peekq makes a new publisher and carries on")
}

// canSpare reports whether the watch goes on without a connection that has ended: one that
// carried only failed subscriptions, or an empty reply, whose query then comes on another.
func (f *following) canSpare(end arrival) bool {
	for id := range end.from.carried {
		if !f.failed[id] {
			return false
		}
	}
	another := f.connections > 0 || !f.asked && len(f.queue) > 0
	return another && (len(end.from.carried) > 0 || errors.Is(end.err, errEnded))
}
