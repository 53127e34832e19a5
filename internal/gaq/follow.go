package gaq

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"sync"
	"time"

	"peekq/internal/fault"
	"peekq/internal/gaq/arrowjson"
	"peekq/internal/interrupt"
)

// The wait before a new publisher doubles from the first to the longest.
const firstBackOff, longestBackOff = 250 * time.Millisecond, 30 * time.Second

// lostError is the end of a stream that a new publisher could make up for.
type lostError struct{ error }

func (e lostError) Unwrap() error { return e.error }

// Follow runs the queries, whose levels are resolved, on one publisher. It always
// ends with an error: the listener's, the cause of ctx's end, or what went wrong.
// By then it has stopped the publisher.
func (s *Subscriber) Follow(ctx context.Context, c *Client) error {
	backOff := firstBackOff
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
			backOff = firstBackOff
		}
		if !interrupt.Sleep(ctx, backOff/2+rand.N(backOff/2)) {
			return context.Cause(ctx)
		}
		backOff = min(2*backOff, longestBackOff)
	}
}

func (s *Subscriber) resumesAfter(err error) bool {
	_, lost := errors.AsType[lostError](err)
	return s.Reconnect && (lost || fault.KindOf(err) == fault.Unavailable)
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

// arrival is a message from one of a publisher's connections, or the error that ended it.
type arrival struct {
	message *Message
	raw     []byte // if saving
	err     error
}

func (r *router) run(ctx context.Context, p *publisher) (err error) {
	// The connections outlive ctx: a server may be unable to stop a publisher that nobody reads.
	open, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	arrivals, leaving := make(chan arrival), make(chan struct{})
	var readers sync.WaitGroup
	defer func() {
		close(leaving)
		if stopErr := p.stop(ctx, r.Queries, r.ids); stopErr != nil && !r.resumesAfter(err) {
			r.Warn(stopErr)
		}
		hangUp()
		readers.Wait()
	}()
	deliver := func(a arrival) bool {
		select {
		case arrivals <- a:
			return true
		case <-leaving:
			return false
		}
	}
	for ctx.Err() == nil {
		if query, ok := r.nextQuery(); ok {
			readers.Go(func() { r.read(open, p, query, deliver) })
		}
		select {
		case <-ctx.Done():
		case a := <-arrivals:
			if err := r.receive(a); err != nil {
				return err
			}
		}
	}
	return context.Cause(ctx)
}

func (r *router) receive(a arrival) error {
	// What a broken connection leaves is evidence, but would hide all that is saved after it.
	if len(a.raw) > 0 && !r.resumesAfter(a.err) {
		if _, err := r.Save.Write(a.raw); err != nil {
			return err
		}
	}
	if a.err == nil {
		return r.route(a.message)
	}
	if _, lost := errors.AsType[lostError](a.err); !lost {
		return r.lose(a.err)
	}
	if half := r.unfinished(); half != nil {
		a.err = fmt.Errorf("%w; %w", a.err, half)
	}
	if r.Reconnect {
		return r.lose(a.err)
	}
	return fault.Wrap(fault.Protocol, a.err).WithHint("with --reconnect, peekq makes a new publisher and carries on")
}

// read subscribes a query, and delivers what comes on its connection until deliver refuses.
func (s *Subscriber) read(ctx context.Context, p *publisher, query int, deliver func(arrival) bool) {
	body, err := p.subscribe(ctx, &s.Queries[query])
	if err != nil {
		deliver(arrival{err: err})
		return
	}
	defer body.Close()
	var raw bytes.Buffer
	var tee io.Writer
	if s.Save != nil {
		tee = &raw
	}
	stream := arrowjson.NewReader(body, tee)
	for used := query == 0; ; used = true {
		raw = bytes.Buffer{}
		m, err := readMessage(stream)
		switch {
		case err == nil:
			for f := m.failure; f != nil; f = f.Cause {
				f.Message = p.HTTP.Redact(f.Message)
			}
		case errors.Is(err, io.EOF) && !used:
			return // an empty reply: this query's updates come on the publisher's first connection
		case errors.Is(err, io.EOF):
			err = lostError{errors.New("the server ended the stream")}
		case errors.Is(err, arrowjson.ErrCut):
			err = lostError{err}
		case fault.KindOf(err) != fault.Protocol:
			err = lostError{fmt.Errorf("the stream broke off: %w", err)}
		}
		if !deliver(arrival{message: m, raw: raw.Bytes(), err: err}) || err != nil {
			_, _ = io.Copy(io.Discard, body) // until the publisher is stopped
			return
		}
	}
}
