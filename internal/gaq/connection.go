package gaq

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"peekq/internal/fault"
	"peekq/internal/gaq/arrowjson"
)

var errEnded = errors.New("the server ended the stream")

// arrival is a message from a connection, or the error that ended it.
type arrival struct {
	from    *connection
	message *Message
	raw     []byte // if saving
	err     error
}

// connection is the reply to one subscribe. It may carry any of its publisher's queries.
type connection struct {
	*publisher
	saving   bool
	arrivals chan<- []arrival
	leaving  <-chan struct{} // closed once nobody takes arrivals

	// Messages that arrive together are handed over together, which costs far less for small ones.
	batch     []arrival
	batchSize int

	carried map[string]bool // the ids of its messages; only the router's goroutine uses this
}

// read subscribes a query in place of the id replaced, if there is one, and hands over what comes.
func (c *connection) read(ctx context.Context, query *Query, replaced string) {
	c.unsubscribe(ctx, query, replaced)
	body, err := c.subscribe(ctx, query)
	if err != nil {
		c.batch = []arrival{{from: c, err: err}}
		_ = c.handOver() // nobody may be left to tell
		return
	}
	defer body.Close()
	var raw bytes.Buffer
	var tee io.Writer
	if c.saving {
		tee = &raw
	}
	for stream := arrowjson.NewReader(beforeRead{body, c.handOver}, tee); err == nil; raw = (bytes.Buffer{}) {
		const mostBatchSize = 1 << 20 // a few compressed bytes may stand for many rows
		var m *Message
		if m, err = c.next(stream); err == nil {
			c.batchSize += m.Size
		}
		if c.batch = append(c.batch, arrival{c, m, raw.Bytes(), err}); err != nil || c.batchSize > mostBatchSize {
			err = cmp.Or(c.handOver(), err)
		}
	}
	_, _ = io.Copy(io.Discard, body) // until the publisher is stopped
}

func (c *connection) next(stream *arrowjson.Reader) (*Message, error) {
	m, err := readMessage(stream)
	switch {
	case err == nil:
		for f := m.failure; f != nil; f = f.Cause {
			f.Message = c.HTTP.Redact(f.Message)
		}
	case errors.Is(err, io.EOF):
		err = lostError{errEnded}
	case errors.Is(err, arrowjson.ErrCut):
		err = lostError{err}
	case fault.KindOf(err) != fault.Protocol:
		err = lostError{fmt.Errorf("the stream broke off: %w", err)}
	}
	return m, err
}

func (c *connection) handOver() error {
	if len(c.batch) == 0 {
		return nil
	}
	select {
	case c.arrivals <- c.batch:
		c.batch, c.batchSize = nil, 0
		return nil
	case <-c.leaving:
		return context.Canceled
	}
}
