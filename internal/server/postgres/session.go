package postgres

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"peekq/internal/result"
	"peekq/internal/server"
	"peekq/internal/sqlstream"
)

// portal has a name so that it survives the engine's own queries.
const portal = "peekq"

// beginSQL fixes the spellings that values.go reads, whatever the database or
// role prefers. Its SELECT takes the snapshot, after which the transaction
// refuses to become read-write. The seed is the one setting that DISCARD ALL
// leaves as the previous query set it.
const beginSQL = `BEGIN READ ONLY;
SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = ISO; SET LOCAL IntervalStyle = postgres;
SET LOCAL bytea_output = hex; SET LOCAL extra_float_digits = 3;
SELECT pg_catalog.pg_is_in_recovery(), pg_catalog.setseed(%v)`

// wroteSQL catches the writes that a read-only transaction lets through, such
// as EXPLAIN ANALYZE CREATE TABLE AS. They are rolled back like everything else,
// so the user must not be told that they worked.
const wroteSQL = "SELECT pg_catalog.txid_current_if_assigned() IS NOT NULL"

// session is one transaction.
type session struct {
	*wire
	servedBy sqlstream.ServedBy
}

func (s *session) begin(ctx context.Context) error {
	return s.interruptible(ctx, func() error { return s.startTransaction("") })
}

// startTransaction first runs before, which ends any earlier one.
func (s *session) startTransaction(before string) error {
	s.failed = false
	if err := s.send(&pgproto3.Query{String: before + fmt.Sprintf(beginSQL, rand.Float64())}); err != nil {
		return err
	}
	return s.awaitRows(func(values [][]byte) {
		if s.servedBy = sqlstream.Primary; string(values[0]) == "t" {
			s.servedBy = sqlstream.Replica
		}
	})
}

// ServedBy is the database's own word, so it stays true after a failover.
func (s *session) ServedBy() sqlstream.ServedBy { return s.servedBy }

// Query ends the transaction before it returns, so that a client that has the
// terminal finds nothing left of its query.
func (s *session) Query(ctx context.Context, request sqlstream.Request, dst result.Writer) error {
	err := s.interruptible(ctx, func() error { return s.run(request, dst) })
	if wrote := s.end(); wrote {
		return server.Failure(server.CodeReadOnly, "the server is read-only, and the statement wrote or took a transaction id; its transaction was rolled back")
	}
	return translate(err)
}

func (s *session) Close() {
	if s.pooled != nil {
		s.end()
	}
}

func (s *session) run(request sqlstream.Request, dst result.Writer) error {
	if changesMode(request) {
		return notReadOnly()
	}
	p, err := s.plan(request)
	if err != nil {
		return err
	}
	encoders, err := s.encoders(p.columns)
	if err != nil {
		return err
	}
	if err := dst.Begin(p.columns); err != nil {
		return err
	}
	var cells server.Cells
	return s.fetch(request.Limit+1, p.heavy, func(values [][]byte) error {
		for i, text := range values {
			if text == nil {
				cells.Buffer = append(cells.Buffer, "null"...)
			} else {
				cells.Buffer = encoders[i](cells.Buffer, text)
			}
			if err := cells.EndCell(); err != nil {
				return err
			}
		}
		return dst.Row(cells.EndRow())
	})
}

// end rolls back, clears what a rollback leaves (advisory locks, prepared
// statements), and gives the connection back. It reports whether the transaction had written.
func (s *session) end() (wrote bool) {
	if s.busy {
		s.abort()
		return false
	}
	steps := []pgproto3.FrontendMessage{&pgproto3.Sync{}}
	if !s.failed {
		steps = append(steps, &pgproto3.Query{String: wroteSQL})
	}
	steps = append(steps, &pgproto3.Query{String: "ROLLBACK"}, &pgproto3.Query{String: "DISCARD ALL"})

	ctx, cancel := context.WithTimeout(context.Background(), cleanupTimeout)
	defer cancel()
	err := s.interruptible(ctx, func() error {
		err := s.send(steps...)
		for i := 0; i < len(steps) && err == nil; i++ {
			err = s.awaitRows(func(values [][]byte) { wrote = string(values[0]) == "t" })
		}
		return err
	})
	if err != nil {
		s.drop() // which rolls back too
	} else {
		s.release()
	}
	return wrote
}

// translate gives an error the form that server.Session asks for.
func translate(err error) error {
	if reported, ok := errors.AsType[*pgconn.PgError](err); ok {
		failure := server.Failure(reported.Code, "%s", reported.Message)
		if reported.Hint != "" {
			failure.Message += "; hint: " + reported.Hint
		}
		failure.Position = int64(reported.Position)
		return failure
	}
	if long, ok := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err); ok {
		return server.Failure(sqlstream.CodeFrameTooLarge, "PostgreSQL's message takes %d bytes, over the limit of %d; it may be an error that quotes a huge value",
			long.ActualBodyLen, maxMessageBytes)
	}
	// The error's own text would give the database's address away.
	if _, ok := errors.AsType[net.Error](err); ok || errors.Is(err, io.ErrUnexpectedEOF) {
		return server.Failure(server.CodeConnectionFailure, "the connection to the database was lost")
	}
	return err
}
