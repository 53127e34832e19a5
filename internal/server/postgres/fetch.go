package postgres

import (
	"errors"
	"math"

	"github.com/jackc/pgx/v5/pgproto3"

	"peekq/internal/result"
	"peekq/internal/server"
)

// PostgreSQL keeps rows in its send buffer until 8 KiB have gathered or an
// Execute ends, however long that takes, and nothing from outside makes it send
// them. Nobody knows that the next row will be slow, so to hold none back it would have to
// write to its socket after each, which takes ten times as long as a plain scan does.
// So they are fetched in batches: one at a time at first, and later never more
// than a small share of those before. Many batches are on order at once, which
// hides the round trips.
const (
	batchShare = 256
	maxBatch   = 1 << 16
	minWindow  = 8
	maxWindow  = 128
)

// farBatches are the only batches before the rest, over a far connection. Each is
// a packet, and TCP sends only ten before it waits a round trip.
var farBatches = [...]int64{1, 1, 6, 24}

// orders are the Executes of one portal.
type orders struct {
	wanted, ordered int64 // rows
	open, window    int   // batches on order, and the most that may be
	far             bool
	bounded         bool // the portal has no more rows than are wanted
	whole           bool
}

// newOrders opens the window to the rows that the planner expects, so that a preview is ordered in one go.
func (s *session) newOrders(q *statement, heavy bool, expectedRows float64) *orders {
	window := int(min(max(expectedRows+1, minWindow), maxWindow))
	return &orders{wanted: q.Limit + 1, window: window, far: s.isFar(), bounded: q.bounded, whole: heavy || q.catalogue}
}

// place queues orders up to the window, and the end of the transaction after the last.
func (s *session) place(o *orders) {
	for ; o.open < o.window && o.ordered < o.wanted; o.open++ {
		batch := o.wanted - o.ordered
		switch {
		case o.whole:
		case !o.far:
			batch = min(batch, 1+o.ordered/batchShare, maxBatch)
		case o.open < len(farBatches):
			batch = min(batch, farBatches[o.open])
		}
		execute := pgproto3.Execute{Portal: portal, MaxRows: uint32(min(batch, math.MaxInt32))}
		if o.whole && o.bounded {
			execute.MaxRows = 0
		}
		s.frontend.SendExecute(&execute)
		if o.ordered += batch; o.ordered < o.wanted {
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
	for received := int64(0); ; {
		if o.open <= o.window/2 && o.ordered < o.wanted {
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
			received++
			if err := writeRow(dst, &cells, encoders, message.Values); err != nil || received == o.wanted {
				s.busy = received < o.ordered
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
