package postgres

import (
	"errors"
	"math"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"peekq/internal/result"
	"peekq/internal/server"
)

// PostgreSQL keeps rows in its send buffer until 8 KiB have gathered or an
// Execute ends, however long that takes, and nothing from outside makes it send
// them. An Execute for each row would hold none back, but makes a plain scan take
// ten times as long. So only the first rows come singly. A later batch is at most a
// small share of the rows before it, and at most what the query has lately yielded
// in batchTime. Many batches are on order at once, which hides the round trips. An
// order cannot be taken back, so none reaches far ahead.
const (
	singleRows = 256
	batchShare = 64
	batchTime  = 5 * time.Millisecond
	minWindow  = 8
	maxWindow  = 128
)

// farBatches are the only batches before the rest, over a far connection. Each is
// a packet, and TCP sends only ten before it waits a round trip.
var farBatches = [...]int64{1, 1, 6, 24}

// orders are the Executes of one portal.
type orders struct {
	wanted, ordered, received int64 // rows
	open, window              int   // batches on order, and the most that may be
	far                       bool
	bounded                   bool // the portal has no more rows than are wanted
	whole                     bool

	lastTime     time.Time // when orders were last placed
	lastReceived int64
}

// newOrders opens the window to the rows that the planner expects, so that a preview is ordered in one go.
func (s *session) newOrders(q *statement, heavy bool, expectedRows float64) *orders {
	window := int(min(max(expectedRows+1, minWindow), maxWindow))
	return &orders{wanted: q.Limit + 1, window: window, far: s.isFar(), bounded: q.bounded, whole: heavy || q.catalogue}
}

// isDue reports whether half of what may be on order has come.
func (o *orders) isDue() bool {
	return o.ordered < o.wanted && o.open <= o.window/2 && o.ordered-o.received <= (o.received+maxWindow)/2
}

// take returns the sizes of the batches to order now, and counts them as ordered.
func (o *orders) take(now time.Time) (batches []int64) {
	pace := (o.received - o.lastReceived) * int64(batchTime) / max(int64(now.Sub(o.lastTime)), 1)
	o.lastTime, o.lastReceived = now, o.received
	for ; o.open < o.window && o.ordered < o.wanted && o.ordered <= 2*o.received+maxWindow; o.open++ {
		batch := o.wanted - o.ordered
		switch {
		case o.whole:
		case o.far && o.open < len(farBatches):
			batch = min(batch, farBatches[o.open])
		case o.far:
		case o.ordered < singleRows:
			batch = 1
		default:
			batch = min(batch, o.ordered/batchShare, 1+pace)
		}
		batches, o.ordered = append(batches, batch), o.ordered+batch
	}
	return batches
}

// place queues the orders that are due, and the end of the transaction after the last.
func (s *session) place(o *orders) {
	batches := o.take(time.Now())
	for i, batch := range batches {
		execute := pgproto3.Execute{Portal: portal, MaxRows: uint32(min(batch, math.MaxInt32))}
		if o.whole && o.bounded {
			execute.MaxRows = 0
		}
		s.frontend.SendExecute(&execute)
		if o.ordered < o.wanted || i < len(batches)-1 {
			s.queue(&pgproto3.Flush{})
		} else {
			s.queueEnd()
		}
	}
}

// fetch gives the portal's rows to dst.
func (s *session) fetch(o *orders, encoders []encoder, dst result.Writer) error {
	var cells server.Cells
	s.busy = true
	for {
		if o.isDue() {
			s.place(o)
			if err := s.send(); err != nil {
				return err
			}
		}
		message, err := s.receive()
		switch message := message.(type) {
		case nil:
			if _, long := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err); long {
				return server.ErrRowTooLarge
			}
			return err
		case *pgproto3.DataRow:
			o.received++
			if err := writeRow(dst, &cells, encoders, message.Values); err != nil || o.received == o.wanted {
				s.busy = o.received < o.ordered
				return err
			}
		case *pgproto3.PortalSuspended:
			// The window widens only as batches come back full, so a short result costs few spare orders.
			o.open, o.window = o.open-1, min(o.window+minWindow, maxWindow)
		case *pgproto3.CommandComplete:
			s.busy = false
			return nil
		}
	}
}

func writeRow(dst result.Writer, cells *server.Cells, encoders []encoder, values [][]byte) error {
	for i, value := range values {
		if value == nil {
			cells.Buffer = append(cells.Buffer, "null"...)
		} else {
			cells.Buffer = encoders[i](cells.Buffer, value)
		}
		if err := cells.EndCell(); err != nil {
			return err
		}
	}
	return dst.Row(cells.EndRow())
}
