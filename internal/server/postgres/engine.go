// Package postgres is the server.Engine for PostgreSQL. Start at Connect.
//
// A session is one read-only transaction on a pooled connection. It speaks the
// extended protocol itself, through pgx's pgproto3, because only that gives
// control over when PostgreSQL sends its rows: see fetch.go.
package postgres

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"peekq/internal/fault"
	"peekq/internal/server"
	"peekq/internal/sqlstream"
)

const (
	connectTimeout = 5 * time.Second
	// maxMessageBytes keeps a huge value out of memory. PostgreSQL's text for a
	// row can be longer than its JSON, by the spaces in jsonb for one.
	maxMessageBytes = 2 * server.MaxFrameBytes
)

// Config names the databases. pgx fills in what a DSN leaves out from the PG* variables.
type Config struct {
	DSN             string
	ReplicaDSN      string // optional
	MaxConnections  int32  // to each
	RefuseSuperuser bool
}

// Engine holds a pool of connections for each database.
type Engine struct {
	primary *pgxpool.Pool
	replica *pgxpool.Pool // or nil
}

// Connect returns an engine, which the caller closes, once every database has answered.
func Connect(ctx context.Context, config Config) (*Engine, error) {
	primary, err := connect(ctx, "database", config.DSN, config)
	if err != nil {
		return nil, err
	}
	e := &Engine{primary: primary}
	if config.ReplicaDSN != "" {
		if e.replica, err = connect(ctx, "replica", config.ReplicaDSN, config); err != nil {
			e.Close()
			return nil, err
		}
	}
	return e, nil
}

func connect(ctx context.Context, what, dsn string, config Config) (*pgxpool.Pool, error) {
	settings, err := pgxpool.ParseConfig(dsn)
	if unreadable, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fault.New(fault.Usage, "the %s's connection settings: %w", what, unreadable)
	} else if err != nil {
		// pgx's own message quotes the DSN, and cannot always find the password in a malformed one.
		return nil, fault.New(fault.Usage, "the %s's connection settings are malformed", what).
			WithHint("write a DSN as postgres://user:password@host:5432/name?sslmode=require, with special characters percent-encoded")
	}
	settings.MaxConns = config.MaxConnections
	settings.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return false } // BEGIN does as well
	if config.RefuseSuperuser {
		settings.AfterConnect = refuseSuperuser
	}
	conn := settings.ConnConfig
	conn.MaxProtocolMessageBodyLen = maxMessageBytes
	conn.ConnectTimeout = cmp.Or(conn.ConnectTimeout, connectTimeout)
	conn.RuntimeParams["client_encoding"] = "UTF8"
	conn.RuntimeParams["application_name"] = cmp.Or(conn.RuntimeParams["application_name"], "peekq")

	pool, err := pgxpool.NewWithConfig(ctx, settings)
	if err != nil {
		return nil, fault.Wrap(fault.Usage, err)
	}
	if err := pool.Ping(ctx); err != nil {
		pool.Close()
		if fault.KindOf(err) == fault.Usage {
			return nil, err
		}
		return nil, fault.New(fault.Unavailable, "cannot connect to the %s: %w", what, err)
	}
	return pool, nil
}

// refuseSuperuser also refuses a role that could become one, which a query can do with set_config.
func refuseSuperuser(ctx context.Context, conn *pgx.Conn) error {
	var super bool
	err := conn.QueryRow(ctx, "SELECT EXISTS (SELECT FROM pg_catalog.pg_roles WHERE rolsuper AND pg_catalog.pg_has_role(session_user, oid, 'MEMBER'))",
		pgx.QueryExecModeExec).Scan(&super)
	if err != nil || !super {
		return err
	}
	return fault.New(fault.Usage, "refusing to serve beyond loopback as %q, which is a superuser or a member of one", conn.Config().User).
		WithHint("a superuser's SELECT can read the host's files; use a role that only reads: CREATE ROLE peekq LOGIN PASSWORD '…' IN ROLE pg_read_all_data")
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
		if s, err := open(attempt, e.replica); err == nil {
			return s, nil
		}
	}
	return open(ctx, e.primary)
}

// open tries twice, because a restart of PostgreSQL leaves the pool full of dead connections.
func open(ctx context.Context, pool *pgxpool.Pool) (server.Session, error) {
	for retried := false; ; retried = true {
		conn, err := pool.Acquire(ctx)
		if err != nil {
			return nil, err
		}
		s := &session{wire: newWire(conn)}
		if err = s.begin(ctx); err == nil {
			return s, nil
		}
		s.drop()
		if errors.Is(ctx.Err(), context.Canceled) {
			return nil, err // the client left, which says nothing about the pool
		}
		if pool.Reset(); retried {
			return nil, err
		}
	}
}
