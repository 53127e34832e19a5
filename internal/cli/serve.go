package cli

import (
	"context"
	"log/slog"
	"math"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"peekq/internal/fault"
	"peekq/internal/server"
	"peekq/internal/server/demo"
	"peekq/internal/server/postgres"
)

type serveOptions struct {
	listen server.ListenOptions
	config server.Config
	demo   bool
}

func newServeCommand(a *app) *cobra.Command {
	opts := serveOptions{config: server.Config{
		QueueTimeout:     2 * time.Second,
		RequestTimeout:   10 * time.Second,
		OpenTimeout:      10 * time.Second,
		StatementTimeout: 10 * time.Minute,
		StallTimeout:     time.Minute,
		ShutdownGrace:    5 * time.Second,
	}}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve PostgreSQL, read-only, over SQL Query Stream v1",
		Long: `Serve PostgreSQL over SQL Query Stream v1, for local work and CI. Each request is
one statement in a read-only transaction that is always rolled back.

Variables:
  PEEKQ_DSN                  the database; or use PGHOST, PGUSER and the like
  PEEKQ_REPLICA_DSN          a replica, for x-db-read: replica or eventual
  PEEKQ_TOKEN                the one session admitted; random if unset
  PEEKQ_ENV, PEEKQ_TENANT    the one scope admitted; "local" if unset

Once it is ready, serve prints on standard output the lines that a client should
export. It logs each request on standard error.`,
		Example: `  peekq serve --demo
  PEEKQ_DSN=postgres://reader@localhost/shop peekq serve
  peekq serve --listen :7433 --tls-cert cert.pem --tls-key key.pem`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return runServe(cmd.Context(), a, &opts) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVar(&opts.demo, "demo", false, "serve the built-in sample data instead of PostgreSQL")
	flags.StringVar(&opts.listen.Address, "listen", "127.0.0.1:7433", "listen on `HOST:PORT`; port 0 picks a free one")
	flags.StringVar(&opts.listen.CertFile, "tls-cert", "", "serve HTTPS with the PEM certificate chain in `FILE`")
	flags.StringVar(&opts.listen.KeyFile, "tls-key", "", "the certificate's PEM key, in `FILE`")
	flags.BoolVar(&opts.listen.AllowHTTP, "allow-http", false, "serve plain HTTP beyond loopback, behind a proxy that adds TLS")
	completeFlag(cmd, "listen", cobra.NoFileCompletions)
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	cmd.MarkFlagsMutuallyExclusive("tls-cert", "allow-http")
	flags.IntVar(&opts.config.MaxQueries, "max-queries", 16, "run at most `N` queries at once; more wait 2s, then get 503")
	flags.Var((*durationValue)(&opts.config.StatementTimeout), "statement-timeout", "cancel a query after this `DURATION`; 0 for never")
	flags.Var((*durationValue)(&opts.config.StallTimeout), "stall-timeout", "drop a client that stops reading for this `DURATION`; 0 for never")
	return cmd
}

func runServe(ctx context.Context, a *app, opts *serveOptions) error {
	config := opts.config
	if config.MaxQueries < 1 || config.MaxQueries > math.MaxInt16 {
		return fault.New(fault.Usage, "--max-queries: want 1 to %d, got %d", math.MaxInt16, config.MaxQueries)
	}
	access, exports, err := serveAccess(a)
	if err != nil {
		return err
	}
	place, err := opts.listen.Resolve()
	if err != nil {
		return err
	}
	engine, err := opts.openEngine(ctx, a, place.Exposed())
	if err != nil {
		return err
	}
	defer engine.Close()
	listener, url, err := place.Listen()
	if err != nil {
		return err
	}
	defer listener.Close()

	a.Note("serving on %s; Ctrl-C stops", url)
	if err := printExports(ctx, a, append([]export{{"PEEKQ_URL", url}}, exports...)); err != nil {
		return err
	}
	config.Engine, config.Access, config.Log = engine, access, slog.New(slog.NewTextHandler(a, nil))
	if err := server.Serve(ctx, listener, config); err != nil {
		return fault.Wrap(fault.Unavailable, err)
	}
	return context.Cause(ctx)
}

func (opts *serveOptions) openEngine(ctx context.Context, a *app, exposed bool) (server.Engine, error) {
	if opts.demo {
		return demo.NewEngine(), nil
	}
	if dsn, isSet := a.LookupEnv("PEEKQ_DSN"); isSet && dsn == "" { // a script's variable that was never filled in
		return nil, fault.New(fault.Usage, "PEEKQ_DSN is empty").WithHint("give it the database's URL, or unset it to use PGHOST and the like")
	}
	// With none of these, pgx would guess: the local socket, as the current user.
	sources := []string{"PEEKQ_DSN", "PGHOST", "PGPORT", "PGDATABASE", "PGUSER", "PGSERVICE"}
	if !slices.ContainsFunc(sources, func(name string) bool { return a.Getenv(name) != "" }) {
		return nil, fault.New(fault.Usage, "no database is named").
			WithHint("set PEEKQ_DSN=postgres://user@host/name, or PGHOST, PGUSER and PGDATABASE; or try --demo")
	}
	engine, err := postgres.Connect(ctx, postgres.Config{
		DSN:              a.Getenv("PEEKQ_DSN"),
		ReplicaDSN:       a.Getenv("PEEKQ_REPLICA_DSN"),
		MaxConnections:   int32(opts.config.MaxQueries),
		StatementTimeout: opts.config.StatementTimeout,
		Exposed:          exposed,
	})
	switch {
	case fault.KindOf(err) == fault.Unavailable:
		return nil, fault.Wrap(fault.Unavailable, err).WithHint("check that PostgreSQL is running, and PEEKQ_DSN, PEEKQ_REPLICA_DSN or the PG* variables")
	case err != nil:
		return nil, err
	}
	return engine, nil
}
