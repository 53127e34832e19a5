package postgres

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/puddle/v2"

	"peekq/internal/result"
	"peekq/internal/sqlstream"
)

const (
	// cleanupTimeout bounds the wait for PostgreSQL to stop or roll back a query.
	cleanupTimeout = 2 * time.Second
	cancelInterval = 100 * time.Millisecond
)

// facts are what earlier exchanges have shown about a connection.
type facts struct {
	servedBy        sqlstream.ServedBy // empty until known
	roundTrip       time.Duration      // the shortest so far
	standardStrings bool               // a backslash means what sqltext takes it to mean
	exactFloats     bool               // the text of a float has all its digits
	defaultStyles   bool               // the text of every type is as values.go reads it
	utc             bool               // the time zone is UTC
	canCheckClient  bool               // PostgreSQL could notice during a query that its client is gone
	timeout         time.Duration      // the role's statement_timeout; 0 is none
	types           map[result.TypeID]derivation
	typesLoaded     bool // types has the commonTypes
}

func newFacts(conn *pgconn.PgConn) *facts {
	return &facts{
		servedBy:        map[string]sqlstream.ServedBy{"off": sqlstream.Primary, "on": sqlstream.Replica}[conn.ParameterStatus("in_hot_standby")],
		standardStrings: conn.ParameterStatus("standard_conforming_strings") == "on",
		types:           map[result.TypeID]derivation{},
	}
}

// wire exchanges one transaction's messages on a connection from the pool, until
// release, drop or abort gives it back.
type wire struct {
	pooled   *puddle.Resource[*connection] // nil once given back
	frontend *pgproto3.Frontend
	socket   net.Conn
	facts    *facts
	begun    bool // PostgreSQL has opened the transaction
	guarded  bool // see queueGuards
	ending   bool // the transaction's end is queued or sent
	busy     bool // PostgreSQL may be at work, or the messages are out of step
}

func newWire(pooled *puddle.Resource[*connection]) *wire {
	conn := pooled.Value()
	return &wire{pooled: pooled, frontend: conn.Frontend(), socket: conn.Conn(), facts: conn.facts}
}

// interruptible runs exchanges, whose reads and writes fail once ctx ends.
func (w *wire) interruptible(ctx context.Context, exchanges func() error) error {
	// A socket that refuses a deadline is closed, and fails its reads anyway.
	interrupted := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		_ = w.socket.SetDeadline(time.Now())
		close(interrupted)
	})
	err := exchanges()
	if !stop() {
		<-interrupted
		_ = w.socket.SetDeadline(time.Time{})
	}
	return err
}

func (w *wire) queue(messages ...pgproto3.FrontendMessage) {
	for _, message := range messages {
		w.frontend.Send(message)
	}
}

// queueSQL queues one of the engine's own statements, whose answer awaitRows reads.
func (w *wire) queueSQL(sql string, params ...[]byte) {
	w.queue(&pgproto3.Parse{Query: sql}, &pgproto3.Bind{Parameters: params}, &pgproto3.Execute{})
}

func (w *wire) send() error {
	w.busy = true
	return w.frontend.Flush()
}

// receive returns either a message that is valid until the next call, or an
// error. An ErrorResponse is returned as a *pgconn.PgError. Nobody waits for the
// end of a SET, which only the engine sends, so that is left out.
func (w *wire) receive() (pgproto3.BackendMessage, error) {
	message, err := w.frontend.Receive()
	if err != nil {
		return nil, err
	}
	switch message := message.(type) {
	case *pgproto3.ErrorResponse:
		w.busy = false // PostgreSQL skips everything up to the next Sync
		return nil, pgconn.ErrorResponseToPgError(message)
	case *pgproto3.CommandComplete:
		if string(message.CommandTag) == "SET" {
			return w.receive()
		}
	}
	return message, nil
}

// awaitRows reads the answer to queueSQL, and shows each row to see.
func (w *wire) awaitRows(see func(values [][]byte)) error {
	for w.busy = true; ; {
		switch message, err := w.receive(); message := message.(type) {
		case nil:
			return err
		case *pgproto3.DataRow:
			see(message.Values)
		case *pgproto3.CommandComplete:
			return nil
		}
	}
}

// exchange sends what queueSQL has queued, and reads its answer.
func (w *wire) exchange(see func(values [][]byte)) error {
	w.queue(&pgproto3.Flush{})
	if err := w.send(); err != nil {
		return err
	}
	if err := w.awaitRows(see); err != nil {
		return err
	}
	w.busy = false
	return nil
}

func (w *wire) release() {
	w.pooled.Release()
	w.pooled = nil
}

// drop closes the connection, so that the pool forgets it.
func (w *wire) drop() {
	w.pooled.Value().close()
	w.pooled.Destroy()
	w.pooled = nil
}

// abort stops whatever PostgreSQL is doing, and waits for its process to exit
// and so let go of its locks. Closing the socket would not be enough, since a
// query notices that only when it next sends a row.
func (w *wire) abort() {
	defer w.drop()
	ctx, cancel := context.WithTimeout(context.Background(), cleanupTimeout)
	defer cancel()
	// PostgreSQL ignores a cancellation that arrives between two messages, so it is repeated.
	for first := true; ctx.Err() == nil; first = false {
		// If any of these fails, the connection's end or the time-out follows.
		_ = w.pooled.Value().CancelRequest(ctx)
		_ = w.socket.SetDeadline(time.Now().Add(cancelInterval))
		if first {
			w.queue(&pgproto3.Terminate{})
			_ = w.send()
		}
		if _, err := io.Copy(io.Discard, w.socket); !errors.Is(err, os.ErrDeadlineExceeded) {
			return
		}
	}
}
