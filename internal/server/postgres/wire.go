package postgres

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	// cleanupTimeout bounds the wait for PostgreSQL to stop or roll back a query.
	cleanupTimeout = 2 * time.Second
	cancelInterval = 100 * time.Millisecond
)

// wire exchanges messages on a connection from the pool, until release, drop or abort gives it back.
type wire struct {
	pooled   *pgxpool.Conn // nil once given back
	frontend *pgproto3.Frontend
	socket   net.Conn
	busy     bool // PostgreSQL may be at work, or the messages are out of step
	failed   bool // PostgreSQL reported an error, which aborts the transaction
}

func newWire(pooled *pgxpool.Conn) *wire {
	conn := pooled.Conn().PgConn()
	return &wire{pooled: pooled, frontend: conn.Frontend(), socket: conn.Conn()}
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

func (w *wire) send(messages ...pgproto3.FrontendMessage) error {
	for _, message := range messages {
		w.frontend.Send(message)
	}
	w.busy = true
	return w.frontend.Flush()
}

// receive returns a message that is valid until the next call. An ErrorResponse is returned as a *pgconn.PgError.
func (w *wire) receive() (pgproto3.BackendMessage, error) {
	message, err := w.frontend.Receive()
	if response, ok := message.(*pgproto3.ErrorResponse); ok {
		w.failed = true
		return nil, pgconn.ErrorResponseToPgError(response)
	}
	return message, err
}

// await reads up to the next ReadyForQuery, and shows each message to see, if set.
func (w *wire) await(see func(pgproto3.BackendMessage)) error {
	var reported error
	for w.busy = true; ; {
		message, err := w.receive()
		if _, ok := errors.AsType[*pgconn.PgError](err); ok {
			reported = err
		} else if err != nil {
			return cmp.Or(reported, err) // a fatal error is followed by the end of the connection
		} else if _, ready := message.(*pgproto3.ReadyForQuery); ready {
			w.busy = false
			return reported
		} else if see != nil {
			see(message)
		}
	}
}

// awaitRows is await for the rows of one of the engine's own queries.
func (w *wire) awaitRows(see func(values [][]byte)) error {
	return w.await(func(message pgproto3.BackendMessage) {
		if row, ok := message.(*pgproto3.DataRow); ok {
			see(row.Values)
		}
	})
}

func (w *wire) release() {
	w.pooled.Release()
	w.pooled = nil
}

// drop closes the connection, so that the pool forgets it.
func (w *wire) drop() {
	_ = w.socket.SetDeadline(time.Now().Add(cancelInterval))
	_ = w.pooled.Conn().Close(context.Background()) // it is closed whatever the error
	w.release()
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
		_ = w.pooled.Conn().PgConn().CancelRequest(ctx)
		_ = w.socket.SetDeadline(time.Now().Add(cancelInterval))
		if first {
			_ = w.send(&pgproto3.Terminate{})
		}
		if _, err := io.Copy(io.Discard, w.socket); !errors.Is(err, os.ErrDeadlineExceeded) {
			return
		}
	}
}
