package gaq

import (
	"cmp"
	"context"
	"errors"
	"io"

	"peekq/internal/fault"
	"peekq/internal/gaq/arrowjson"
)

// Replay reads a recording in place of a server. Its queries must be in the order in
// which they were subscribed. It returns nil if the recording ends between epochs.
func (s *Subscriber) Replay(ctx context.Context, recording io.Reader) error {
	err := s.replay(ctx, arrowjson.NewReader(beforeRead{recording, s.Listener.Flush}, nil))
	return cmp.Or(s.Listener.Flush(), err)
}

func (s *Subscriber) replay(ctx context.Context, stream *arrowjson.Reader) error {
	var r *router
	var publisher string
	for ctx.Err() == nil {
		m, err := readMessage(stream)
		switch {
		case errors.Is(err, io.EOF) && r == nil:
			return violation("the recording is empty")
		case errors.Is(err, io.EOF):
			if half := r.unfinished(); half != nil {
				return violation("the recording ends inside an epoch: %w", half)
			}
			return nil
		case err != nil:
			return err
		case r == nil || m.startsPublisher(publisher):
			r, publisher = s.newRouter(r != nil), m.publisherID
		}
		if r.asked = len(r.queue) > 0; !r.asked && m.failure == nil && r.isNew(m.queryID) {
			return fault.New(fault.Usage, "the recording has more queries than the %d given", len(s.Queries)).
				WithHint("replay it with the -f file that it was saved with, or without --measure")
		}
		if err := r.route(m); err != nil && !errors.Is(err, errPublisherFailed) {
			return err
		}
	}
	return context.Cause(ctx)
}

// startsPublisher reports whether m follows a reconnection.
func (m *Message) startsPublisher(current string) bool {
	return m.publisherID != current && m.publisherID != ""
}
