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
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/puddle/v2"

	"peekq/internal/fault"
	"peekq/internal/server"
)

const (
	connectTimeout = 5 * time.Second
	// renewInterval bounds how long a connection lies idle, or keeps settings that its role no longer has.
	renewInterval = 30 * time.Minute
	readBytes     = 128 << 10 // pgx alone reads 8 KiB at a time
	// maxMessageBytes keeps a huge value out of memory. PostgreSQL's text for a
	// row can be longer than its JSON, by the spaces in jsonb for one.
	maxMessageBytes = 2 * server.MaxFrameBytes
)

// database is a pool of connections to one server. It is not a pgxpool, whose
// connections each set up a table of types and statement caches that go unused here.
type database struct {
	Config
	what      string // "database" or "replica"
	dsn       *pgconn.Config
	settings  []string // SET statements for each transaction
	pool      *puddle.Pool[*connection]
	stop      context.CancelFunc
	typeNames sync.Map // by result.TypeID
}

type connection struct {
	*pgconn.PgConn
	facts *facts
}

func newDatabase(what, dsn string, config Config) (*database, error) {
	parsed, err := parseDSN(what, dsn)
	if err != nil {
		return nil, err
	}
	d := &database{Config: config, what: what, dsn: parsed, settings: pooledSettings(parsed.RuntimeParams)}
	d.pool, err = puddle.NewPool(&puddle.Config[*connection]{Constructor: d.connect, Destructor: (*connection).close, MaxSize: config.MaxConnections})
	if err != nil {
		return nil, fault.Wrap(fault.Usage, err)
	}
	var open context.Context
	open, d.stop = context.WithCancel(context.Background())
	go d.renew(open)
	return d, nil
}

func parseDSN(what, dsn string) (*pgconn.Config, error) {
	config, err := pgconn.ParseConfig(dsn)
	if unreadable, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fault.New(fault.Usage, "the %s's connection settings: %w", what, unreadable)
	} else if err != nil {
		// pgx's own message quotes the DSN, and cannot always find the password in a malformed one.
		return nil, fault.New(fault.Usage, "the %s's connection settings are malformed", what).
			WithHint("write them as postgres://user@host:5432/name?sslmode=require, with special characters percent-encoded")
	}
	config.MaxProtocolMessageBodyLen = maxMessageBytes
	config.BuildFrontend = func(r io.Reader, w io.Writer) *pgproto3.Frontend {
		return pgproto3.NewFrontend(bufio.NewReaderSize(r, readBytes), w)
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	maps.DeleteFunc(config.RuntimeParams, isDriverOption)
	config.RuntimeParams["client_encoding"] = "UTF8"
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "peekq")
	return config, nil
}

// isDriverOption spots the options of libpq's and pgx's that have no use here. pgconn
// would send them to PostgreSQL, which refuses them. Go keeps connections alive by itself.
func isDriverOption(name, value string) bool {
	switch name {
	case "fallback_application_name", "sslcompression", "default_query_exec_mode", "statement_cache_capacity", "description_cache_capacity":
		return true
	case "gssencmode":
		return value != "require"
	default:
		return strings.HasPrefix(name, "keepalives") || strings.HasPrefix(name, "pool_")
	}
}

func (d *database) connect(ctx context.Context) (*connection, error) {
	conn, err := pgconn.ConnectConfig(ctx, d.dsn)
	if err != nil {
		return nil, err
	}
	c := &connection{conn, newFacts(conn)}
	if d.Exposed {
		if err := checkRole(ctx, conn, d.dsn.User); err != nil {
			c.close()
			return nil, err
		}
	}
	return c, nil
}

func (c *connection) close() {
	ctx, cancel := context.WithTimeout(context.Background(), cancelInterval)
	defer cancel()
	_ = c.Close(ctx) // it is closed whatever the error
}

// reach makes a connection, and keeps it for the first query.
func (d *database) reach(ctx context.Context) error {
	conn, err := d.pool.Acquire(ctx)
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

// renew closes the idle connections now and then, and the others once their queries end.
func (d *database) renew(ctx context.Context) {
	for ticks := time.Tick(renewInterval); ; {
		select {
		case <-ticks:
			d.pool.Reset()
		case <-ctx.Done():
			return
		}
	}
}

func (d *database) close() {
	d.stop()
	d.pool.Close()
}
