package session

import (
	"context"
	"time"

	"peekq/internal/fault"
	"peekq/internal/server"
	"peekq/internal/server/postgres"
	"peekq/internal/sqlstream"
	"peekq/internal/transport"
)

const (
	maxConnections = 16 // each is made when a statement first needs it
	// farRoundTrip is the delay from which saving a round trip is worth a guess about the plan.
	farRoundTrip = 8 * time.Millisecond
)

// database is serve's engine inside this process, for a postgres:// URL. Its
// results take the same way as any server's, through HTTP and the reader, but in memory.
type database struct {
	*postgres.Engine
	local    *server.Local
	listener *server.PipeListener
}

// withDatabase returns s, with its engine started if the connection is a database's. It does not connect yet.
func (s *Session) withDatabase() (*Session, error) {
	if s.DSN == "" {
		return s, nil
	}
	engine, err := postgres.New(postgres.Config{DSN: s.DSN, MaxConnections: maxConnections, Far: farRoundTrip})
	if err != nil {
		return nil, err
	}
	listener := server.NewPipeListener()
	s.database = &database{engine, server.StartLocal(listener, engine, maxConnections), listener}
	s.stop = func() { _ = s.database.local.Close() } // the command's outcome is settled by then
	return s, nil
}

func (d *database) scope() sqlstream.Scope {
	return sqlstream.Scope{Env: d.local.Env, Tenant: d.local.Tenant, Priority: "high"}
}

// connect reaches PostgreSQL first, so that a failure is told in its own terms and not in HTTP's.
func (d *database) connect(ctx context.Context, settings transport.Config) (*transport.Client, error) {
	if settings.Trace != nil {
		settings.Trace("* connecting to PostgreSQL at " + d.Target() + "; the HTTP below stays inside this process")
	}
	switch err := d.Reach(ctx); {
	case ctx.Err() != nil:
		return nil, transport.CauseOf(ctx)
	case postgres.IsDenied(err) && settings.Withheld != "":
		return nil, fault.Wrap(fault.Denied, err).WithHint("%s: put this role's password in ~/.pgpass", settings.Withheld)
	case postgres.IsDenied(err):
		return nil, fault.Wrap(fault.Denied, err).WithHint("check the role in the URL, and its password in PGPASSWORD or ~/.pgpass")
	case err != nil:
		return nil, fault.Wrap(fault.Unavailable, err).WithHint("check that PostgreSQL is running, and that %s is its address and database", d.Target())
	}
	var err error
	if settings.Credential, err = transport.Bearer(d.local.Token); err != nil {
		return nil, err
	}
	settings.URL, settings.Dial = d.local.URL, d.listener.Dial
	return transport.New(settings)
}
