// Package postgres is the server.Engine for PostgreSQL. Start at Connect.
//
// A session is one read-only transaction on a pooled connection. It speaks the
// extended protocol itself, through pgx's pgproto3, because only that gives
// control over round trips (see session.go) and over when rows are sent (fetch.go).
package postgres

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"net"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgxpool"

	"peekq/internal/fault"
	"peekq/internal/server"
	"peekq/internal/sqlstream"
)

const (
	connectTimeout = 5 * time.Second
	readBytes      = 128 << 10 // pgx alone reads 8 KiB at a time
	// maxMessageBytes keeps a huge value out of memory. PostgreSQL's text for a
	// row can be longer than its JSON, by the spaces in jsonb for one.
	maxMessageBytes = 2 * server.MaxFrameBytes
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

type database struct {
	*pgxpool.Pool
	what         string // "database" or "replica"
	far, timeout time.Duration
	settings     []string // SET statements for each transaction
	typeNames    sync.Map // by result.TypeID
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

func newDatabase(what, dsn string, config Config) (*database, error) {
	settings, err := pgxpool.ParseConfig(dsn)
	if unreadable, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fault.New(fault.Usage, "the %s's connection settings: %w", what, unreadable)
	} else if err != nil {
		// pgx's own message quotes the DSN, and cannot always find the password in a malformed one.
		return nil, fault.New(fault.Usage, "the %s's connection settings are malformed", what).
			WithHint("write them as postgres://user@host:5432/name?sslmode=require, with special characters percent-encoded")
	}
	settings.MaxConns = config.MaxConnections
	settings.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return false } // BEGIN does as well
	if config.Exposed {
		settings.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
			return checkRole(ctx, conn.PgConn(), conn.Config().User)
		}
	}
	conn := settings.ConnConfig
	conn.MaxProtocolMessageBodyLen = maxMessageBytes
	conn.BuildFrontend = func(r io.Reader, w io.Writer) *pgproto3.Frontend {
		return pgproto3.NewFrontend(bufio.NewReaderSize(r, readBytes), w)
	}
	conn.ConnectTimeout = cmp.Or(conn.ConnectTimeout, connectTimeout)
	// pgx would send these options of libpq's to PostgreSQL, which refuses them. Go keeps connections alive by itself.
	maps.DeleteFunc(conn.RuntimeParams, func(name, value string) bool {
		return strings.HasPrefix(name, "keepalives") || name == "fallback_application_name" || name == "sslcompression" ||
			name == "gssencmode" && value != "require"
	})
	conn.RuntimeParams["client_encoding"] = "UTF8"
	conn.RuntimeParams["application_name"] = cmp.Or(conn.RuntimeParams["application_name"], "peekq")

	pool, err := pgxpool.NewWithConfig(context.Background(), settings)
	if err != nil {
		return nil, fault.Wrap(fault.Usage, err)
	}
	return &database{Pool: pool, what: what, far: config.Far, timeout: config.StatementTimeout, settings: pooledSettings(conn.RuntimeParams)}, nil
}

// Target names the primary as host:port/database, without the usual port.
func (e *Engine) Target() string {
	conn := e.primary.Config().ConnConfig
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
	if err := e.primary.connect(ctx); err != nil || e.replica == nil {
		return err
	}
	return e.replica.connect(ctx)
}

func (d *database) connect(ctx context.Context) error {
	conn, err := d.Acquire(ctx)
	switch {
	case err == nil:
		conn.Release()
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case fault.KindOf(err) == fault.Usage:
		return err
	}
	// pgx lists every attempt, with and without TLS. The server's own word is enough, or else the last attempt.
	if reported, ok := errors.AsType[*pgconn.PgError](err); ok {
		err = reported
	} else if network, ok := errors.AsType[*net.OpError](err); ok {
		err = network
	}
	return fault.New(fault.Unavailable, "cannot connect to the %s: %w", d.what, err)
}

// IsDenied reports whether an error from Reach is PostgreSQL's refusal of the role or its password.
func IsDenied(err error) bool {
	reported, ok := errors.AsType[*pgconn.PgError](err)
	return ok && (strings.HasPrefix(reported.Code, "28") || reported.Code == "42501")
}

// Close waits for open sessions, and closes every connection.
func (e *Engine) Close() {
	e.primary.Close()
	if e.replica != nil {
		e.replica.Close()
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
	if s.servedBy = s.facts.servedBy; d.far > 0 && s.servedBy != "" {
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
