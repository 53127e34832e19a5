package postgres

import (
	"context"
	"errors"
	"io"
	"net"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"peekq/internal/result"
	"peekq/internal/server"
	"peekq/internal/sqlstream"
)

// session runs one statement, in one of two ways.
//
// runPlanned asks PostgreSQL for the plan and the columns first, and then chooses
// how to fetch and spell them. runAtOnce sends everything from BEGIN to ROLLBACK
// in one flight, on a guess. If the first answers show a wrong guess, it gives up
// before any result has been passed on, and the statement is run again as planned.
type session struct {
	*database
	*wire
	servedBy sqlstream.ServedBy // copied, since facts are another session's once the connection is released
}

// errAgain says that the statement has been changed for another try.
var errAgain = errors.New("the statement must be sent again")

func (s *session) acquire(ctx context.Context) error {
	conn, err := s.pool.Acquire(ctx)
	if err == nil {
		s.wire = newWire(conn)
	}
	return err
}

// attempt runs exchanges that begin the transaction if need be. If it cannot begin,
// they run once more, since a restart of PostgreSQL leaves the pool full of dead connections.
func (s *session) attempt(ctx context.Context, exchanges func() error) error {
	for retried := false; ; retried = true {
		err := s.interruptible(ctx, exchanges)
		if err == nil || s.begun || errors.Is(ctx.Err(), context.Canceled) {
			return err // a client that left says nothing about the pool
		}
		s.drop()
		if s.pool.Reset(); retried {
			return err
		}
		if err := s.acquire(ctx); err != nil {
			return err
		}
	}
}

// ServedBy is the database's own word, so it stays true after a failover.
func (s *session) ServedBy() sqlstream.ServedBy { return s.servedBy }

// Query ends the transaction before it returns, so that a client that has the
// terminal finds nothing left of its query.
func (s *session) Query(ctx context.Context, request sqlstream.Request, dst result.Writer) error {
	q, err := newStatement(request, s.facts)
	for err == nil {
		err = s.attempt(ctx, func() error {
			if q.mayGuess && s.isFar() && s.facts.defaultStyles {
				return s.runAtOnce(q, dst)
			}
			return s.runPlanned(q, dst)
		})
		if s.pooled != nil && s.end() {
			return server.Failure(server.CodeReadOnly, "the server is read-only, and the statement wrote or took a transaction id; its transaction was rolled back")
		}
		if !errors.Is(err, errAgain) {
			break
		}
		q.mayGuess, err = false, s.acquire(ctx)
	}
	return translate(err)
}

func (s *session) Close() {
	if s.pooled == nil {
		return
	}
	if s.begun || s.busy {
		s.end()
	} else {
		s.release()
	}
}

func (s *session) isFar() bool { return s.Far > 0 && s.facts.roundTrip > s.Far }

func (s *session) runPlanned(q *statement, dst result.Writer) error {
	s.queueBegin()
	s.queueCheck(q, q.bounded)
	s.queue(&pgproto3.Parse{Query: q.text()}, &pgproto3.Describe{ObjectType: 'S'}, &pgproto3.Flush{})
	if err := s.awaitBegin(); err != nil {
		return err
	}
	p, err := s.awaitPlan(q)
	if err != nil {
		return err
	}
	s.busy = false
	if err := s.lookUpTypes(p.columns); err != nil {
		return err
	}
	sql, err := s.restyled(q, p.columns)
	if err != nil {
		return err
	}
	encoders, formats := s.facts.encoders(p.columns, true)
	if err := dst.Begin(p.columns); err != nil {
		return err
	}
	s.queueGuards()
	s.queueBind(portal, sql, q, formats)
	return s.fetch(s.newOrders(q, p.isHeavy(heavyCost), p.rows), encoders, dst)
}

func (s *session) runAtOnce(q *statement, dst result.Writer) error {
	s.queueBegin()
	loadsTypes := !s.facts.typesLoaded
	if loadsTypes {
		s.queueTypes(commonTypes)
	}
	whole := q.bounded && q.seemsHeavy()
	s.queueCheck(q, q.bounded && !whole)
	s.queueBind(portal, q.text(), q, nil)
	s.queue(&pgproto3.Describe{ObjectType: 'P', Name: portal}, &pgproto3.Flush{})
	orders := s.newOrders(q, whole, 0)
	s.place(orders)

	if err := s.awaitBegin(); err != nil {
		return err
	}
	if loadsTypes {
		if err := s.awaitRows(s.noteType); err != nil {
			return err
		}
		s.facts.typesLoaded = true
	}
	p, err := s.awaitPlan(q)
	if err != nil {
		return err
	}
	if !s.facts.defaultStyles || s.facts.unknownTypes(p.columns) != nil ||
		slices.ContainsFunc(p.columns, s.facts.needsRestyling) || p.isHeavy(restartCost) {
		return errAgain
	}
	if err := dst.Begin(p.columns); err != nil {
		return err
	}
	encoders, _ := s.facts.encoders(p.columns, false)
	return s.fetch(orders, encoders, dst)
}

// translate gives an error the form that server.Session asks for.
func translate(err error) error {
	if reported, ok := errors.AsType[*pgconn.PgError](err); ok {
		failure := server.Failure(reported.Code, "%s", reported.Message)
		failure.Position = int64(reported.Position)
		server.AddDetail(failure, reported.Detail)
		server.AddHint(failure, reported.Hint)
		return failure
	}
	if long, ok := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err); ok {
		return server.Failure(sqlstream.CodeFrameTooLarge, "PostgreSQL's message takes %d bytes, over the limit of %d; it may be an error that quotes a huge value",
			long.ActualBodyLen, maxMessageBytes)
	}
	// The error's own text would give the database's address away.
	_, network := errors.AsType[net.Error](err)
	if _, connecting := errors.AsType[*pgconn.ConnectError](err); network || connecting || errors.Is(err, io.ErrUnexpectedEOF) {
		return server.Failure(server.CodeConnectionFailure, "the connection to the database was lost")
	}
	return err
}
