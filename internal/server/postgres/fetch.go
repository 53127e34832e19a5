package postgres

import (
	"errors"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"peekq/internal/server"
)

// PostgreSQL keeps rows in its send buffer until 8 KiB have gathered or an
// Execute ends, however long that takes. So rows are fetched in batches: one at
// a time at first, and later never more than a small share of those before.
// Many batches are on order at once, which hides the round trips.
const (
	batchShare = 256
	maxBatch   = 1 << 16
	minOrders  = 8
	maxOrders  = 128
)

// fetch gives each of the portal's first rows to use, as text that is valid during the call.
// A heavy query, which must be bounded to rows, is fetched whole: only then does PostgreSQL use parallel workers.
func (s *session) fetch(rows int64, heavy bool, use func(values [][]byte) error) error {
	var ordered, received int64
	// The window widens only as batches come back full, so a short result costs few spare orders.
	orders, window := 0, minOrders
	for {
		if orders <= window/2 && ordered < rows {
			for ; orders < window && ordered < rows; orders++ {
				batch := min(1+ordered/batchShare, maxBatch, rows-ordered)
				execute := pgproto3.Execute{Portal: portal, MaxRows: uint32(batch)}
				if heavy {
					batch, execute.MaxRows = rows, 0
				}
				s.frontend.SendExecute(&execute)
				s.frontend.Send(&pgproto3.Flush{})
				ordered += batch
			}
			if err := s.send(); err != nil {
				return err
			}
		}
		message, err := s.receive()
		if err != nil {
			if _, long := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err); long {
				return server.ErrRowTooLarge
			}
			_, reported := errors.AsType[*pgconn.PgError](err)
			s.busy = !reported // after an error, PostgreSQL skips the remaining orders
			return err
		}
		switch message := message.(type) {
		case *pgproto3.DataRow:
			received++
			if err := use(message.Values); err != nil || received == rows {
				s.busy = received < ordered
				return err
			}
		case *pgproto3.PortalSuspended:
			orders, window = orders-1, min(window+minOrders, maxOrders)
		case *pgproto3.CommandComplete:
			s.busy = false
			return nil
		}
	}
}
