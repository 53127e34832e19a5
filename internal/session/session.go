package session

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"sync"

	"peekq/internal/config"
	"peekq/internal/fault"
	cubedemo "peekq/internal/gaq/demo"
	"peekq/internal/result"
	"peekq/internal/server/demo"
	"peekq/internal/sqlstream"
	"peekq/internal/sqltext"
	"peekq/internal/transport"
)

// Options say which server to reach, over what the variables and profiles say.
type Options struct {
	Protocol config.Protocol
	Settings config.Settings
	Profile  string
	Demo     bool
	Verbose  bool // trace each request on standard error
}

// Session is the way to one server. Its statements share a credential and a pool
// of connections, and each has a context of its own. It is safe for concurrent use.
type Session struct {
	*config.Connection
	*link
	console  *Console
	opts     Options
	borrowed bool // the link is another session's to close
}

// link is what the sessions of several tenants share.
type link struct {
	stop     func()    // ends a server that runs inside this process
	database *database // for a postgres:// URL

	mu      sync.Mutex
	http    *transport.Client // nil until the first request
	expired bool              // the server has refused http's credential
}

func newSession(console *Console, opts Options) *Session {
	return &Session{link: &link{stop: func() {}}, console: console, opts: opts}
}

// Open resolves the connection, and starts the demo if that is asked for. It
// reads no credential and sends nothing yet. The caller calls Close.
func Open(console *Console, opts Options) (*Session, error) {
	s := newSession(console, opts)
	sources := config.Sources{Flags: opts.Settings, Profile: opts.Profile, LookupEnv: console.LookupEnv, Profiles: &config.Profiles{}}
	var err error
	if opts.Demo {
		// The user's own settings and secrets are for other servers, so only the flags count.
		var variables map[string]string
		if variables, s.stop, err = startDemo(opts.Protocol); err != nil {
			return nil, fault.New(fault.Unavailable, "cannot start the demo: %w", err)
		}
		sources.LookupEnv = func(name string) (string, bool) { return variables[name], variables[name] != "" }
	} else if sources.Profiles, err = config.Load(console.ConfigPath()); err != nil {
		return nil, err
	}
	if s.Connection, err = config.Resolve(opts.Protocol, sources); err != nil {
		s.Close()
		return nil, err
	}
	return s.withDatabase()
}

// startDemo returns the variables that lead to a new demo server.
func startDemo(protocol config.Protocol) (variables map[string]string, stop func(), err error) {
	if protocol == config.GAQ {
		url, stop, err := cubedemo.Start()
		return map[string]string{config.URL.Variable: url}, stop, err
	}
	server, err := demo.Start()
	if err != nil {
		return nil, nil, err
	}
	return map[string]string{
		config.URL.Variable: server.URL.String(), config.TokenVariable: server.Token,
		config.Env.Variable: server.Env, config.Tenant.Variable: server.Tenant,
	}, func() { _ = server.Close() }, nil // the command's outcome is settled by then
}

// Target names where the statements run, for footers, prompts and reports: the
// profile or else the host, with the environment and tenant.
func (s *Session) Target() string {
	if s.database != nil {
		return cmp.Or(s.Profile, s.database.Target())
	}
	name := cmp.Or(s.Profile, s.URL.Host+s.URL.Path)
	if s.opts.Demo {
		if name = "demo"; !s.borrowed {
			return name
		}
	}
	if s.Scope.Tenant == "" {
		return name
	}
	return name + " (" + s.Scope.Env + "/" + s.Scope.Tenant + ")"
}

// Close frees the connections, and stops the demo.
func (s *Session) Close() {
	if s.borrowed {
		return
	}
	if s.http != nil {
		s.http.Close()
	}
	s.stop()
}

// Client returns the client for the server; an Atoti command uses only its HTTP.
// The first call reads the credential, which may run a command that prompts.
func (s *Session) Client(ctx context.Context) (sqlstream.Client, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.http == nil || s.expired {
		http, err := s.connect(ctx)
		if err != nil {
			return sqlstream.Client{}, err
		}
		s.http, s.expired = http, false
	}
	if s.database != nil {
		return sqlstream.Client{HTTP: s.http, Scope: s.database.scope()}, nil
	}
	return sqlstream.Client{HTTP: s.http, Scope: s.Scope}, nil
}

func (s *Session) connect(ctx context.Context) (*transport.Client, error) {
	settings := transport.Config{UserAgent: "peekq/" + s.console.Version, Withheld: s.Withheld}
	if s.opts.Verbose {
		settings.Trace = func(line string) { s.console.Println("%s", line) }
	}
	if s.database != nil {
		return s.database.connect(ctx, settings)
	}
	credential, err := s.Login.Credential(ctx, s.console.Err.File)
	if err != nil {
		return nil, err
	}
	s.console.keepSecret(credential)
	if s.http != nil {
		return s.http.WithCredential(credential), nil
	}
	if settings.Proxy, err = transport.ProxyFor(s.URL, s.console.Getenv); err != nil {
		return nil, err
	}
	settings.URL, settings.Credential, settings.CAFile, settings.AllowHTTP = s.URL, credential, s.CAFile, s.AllowHTTP
	return transport.New(settings)
}

// complete gives a request the id and the row limit that it lacks.
func (s *Session) complete(request sqlstream.Request) sqlstream.Request {
	request.ID = cmp.Or(request.ID, sqlstream.NewRequestID())
	if request.Limit == 0 && sqltext.FirstWord(request.SQL).Is("explain") {
		request.Limit = sqlstream.AllRows // a plan's rows are its lines, and it is no use in part
	}
	request.Limit = cmp.Or(request.Limit, s.Limit, sqlstream.DefaultLimit)
	return request
}

// Run sends one statement and gives its rows to w. Its error is that of
// result.Rows, ready for Console.Report. A request with no limit gets the default.
func (s *Session) Run(ctx context.Context, request sqlstream.Request, w result.Writer) error {
	request = s.complete(request)
	rows, err := s.query(ctx, request, sqlstream.ReaderOptions{})
	if err == nil {
		defer rows.Close()
		err = result.Copy(w, rows)
	}
	return Statement{Request: request, inProcess: s.isInProcess()}.explain(err, false)
}

func (s *Session) isInProcess() bool { return s.opts.Demo || s.database != nil }

// query has the credential read again after a 401, since the user may renew it before the next statement.
func (s *Session) query(ctx context.Context, request sqlstream.Request, opts sqlstream.ReaderOptions) (*sqlstream.Rows, error) {
	client, err := s.Client(ctx)
	if err != nil {
		return nil, err
	}
	rows, err := client.Query(ctx, request, opts)
	if refusal, ok := errors.AsType[*transport.StatusError](err); ok && refusal.Status == http.StatusUnauthorized {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.expired = true
	}
	return rows, err
}
