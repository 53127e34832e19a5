// Package postgres is the server.Engine for PostgreSQL. Start at Connect.
//
// A session is one read-only transaction on a pooled connection. It speaks the
// extended protocol itself, through pgx's pgproto3, because only that gives
// control over round trips (see session.go) and over when rows are sent (fetch.go).
package postgres

import (
	"cmp"
	"context"
	"errors"
	"net"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"peekq/internal/server"
	"peekq/internal/sqlstream"
)

// Config names the databases. pgx fills in what a DSN leaves out from the PG* variables.
type Config struct {
	DSN              string
	ReplicaDSN       string        // optional
	MaxConnections   int32         // to each
	StatementTimeout time.Duration // the server's, which PostgreSQL gets too in case the server dies; 0 is none
	Exposed          bool          // other machines can reach the server, so a role that could do harm is refused
	// Far, if set, makes sessions save round trips, as an engine inside its client
	// wants. Over a connection whose round trip takes longer, a statement needs only one.
	Far time.Duration
}

// Engine holds a pool of connections for each database.
type Engine struct {
	primary *database
	replica *database // or nil
}

// New returns an engine, which the caller closes. It makes no connection yet.
func New(config Config) (*Engine, error) {
	primary, err := newDatabase("database", config.DSN, config)
	if err != nil {
		return nil, err
	}
	e := &Engine{primary: primary}
	if config.ReplicaDSN != "" {
		if e.replica, err = newDatabase("replica", config.ReplicaDSN, config); err != nil {
			e.Close()
			return nil, err
		}
	}
	return e, nil
}

// Target names the primary as host:port/database, without the usual port.
func (e *Engine) Target() string {
	conn := e.primary.dsn
	host := conn.Host
	if filepath.IsAbs(host) {
		host = "localhost" // a socket's folder
	}
	if conn.Port != 5432 {
		host = net.JoinHostPort(host, strconv.Itoa(int(conn.Port)))
	}
	return host + "/" + cmp.Or(conn.Database, conn.User)
}

// Connect is New and Reach.
func Connect(ctx context.Context, config Config) (*Engine, error) {
	e, err := New(config)
	if err != nil {
		return nil, err
	}
	if err := e.Reach(ctx); err != nil {
		e.Close()
		return nil, err
	}
	return e, nil
}

// Reach makes a connection to each database, and keeps it for the first query.
func (e *Engine) Reach(ctx context.Context) error {
	if err := e.primary.reach(ctx); err != nil || e.replica == nil {
		return err
	}
	return e.replica.reach(ctx)
}

// IsDenied reports whether an error from Reach is PostgreSQL's refusal of the role or its password.
func IsDenied(err error) bool {
	reported, ok := errors.AsType[*pgconn.PgError](err)
	return ok && (strings.HasPrefix(reported.Code, "28") || reported.Code == "42501")
}

// Close waits for open sessions, and closes every connection.
func (e *Engine) Close() {
	e.primary.close()
	if e.replica != nil {
		e.replica.close()
	}
}

// Open implements server.Engine. The primary stands in for a replica that is missing or down.
func (e *Engine) Open(ctx context.Context, read sqlstream.DBRead) (server.Session, error) {
	if e.replica != nil && read.AllowsReplica() {
		attempt, cancel := context.WithTimeout(ctx, connectTimeout)
		defer cancel()
		if s, err := e.replica.open(attempt); err == nil {
			return s, nil
		}
	}
	return e.primary.open(ctx)
}

func (d *database) open(ctx context.Context) (server.Session, error) {
	s := &session{database: d}
	if err := s.acquire(ctx); err != nil {
		return nil, err
	}
	if s.servedBy = s.facts.servedBy; d.Far > 0 && s.servedBy != "" {
		return s, nil // the transaction begins in the statement's own round trip
	}
	err := s.attempt(ctx, func() error {
		s.queueBegin()
		return s.awaitBegin()
	})
	if err != nil {
		s.Close()
		return nil, err
	}
	s.servedBy = s.facts.servedBy
	return s, nil
}
