package cli

import (
	"cmp"
	"context"
	"io"
	"time"

	"github.com/spf13/cobra"

	"peekq/internal/config"
	"peekq/internal/fault"
	"peekq/internal/output"
	"peekq/internal/safefile"
	"peekq/internal/sqlstream"
)

type queryOptions struct {
	connection connectionFlags
	statement  statementFlags
	preview    preview
	limit      limitValue
	requestID  string
	timeout    durationValue
	savePath   string
	dryRun     bool
}

func newQueryCommand(a *app) *cobra.Command {
	var opts queryOptions
	cmd := &cobra.Command{
		Use:   "query [SQL]",
		Short: "Run one statement and print its rows as they arrive",
		Long: `Run one read-only statement and print its rows as they arrive: a table on a
terminal, JSON lines anywhere else. The SQL is the argument, a file, or standard input.

Rows count only once the whole stream has proved valid. If it fails, they are
erased from a terminal, marked void in a pipe, and never reach a file. A result
that the row limit cut short exits with 3.`,
		Example: `  peekq query --demo "SELECT * FROM sensors LIMIT 5"
  peekq query --demo -p 7 'SELECT max(value) AS peak FROM measurements WHERE sensor_id = $1'
  peekq query --profile beta -f daily.sql --limit 5000 -o daily.csv
  echo "SELECT now() AS t" | peekq query | jq -r .t`,
		Args:              opts.statement.takeArguments,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return runQuery(cmd.Context(), a, &opts) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	opts.statement.bind(cmd)
	flags.Var(&opts.limit, "limit", "keep at most `N` rows (default 100, or the profile's)")
	opts.preview.bind(cmd)
	flags.StringVar(&opts.savePath, "save", "", "keep the raw stream in `FILE`, even if it fails, for decode")
	flags.Var(&opts.timeout, "timeout", "give up after `DURATION`, such as 30s")
	flags.StringVar(&opts.requestID, "request-id", "", "send this `UUID` as the request's id")
	flags.BoolVar(&opts.dryRun, "dry-run", false, "print the equivalent curl command, and send nothing")
	opts.connection.bind(a, cmd, config.SQLStream)
	return cmd
}

func runQuery(ctx context.Context, a *app, opts *queryOptions) error {
	if opts.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, time.Duration(opts.timeout),
			fault.New(fault.Unavailable, "timed out after %v", time.Duration(opts.timeout)).WithHint("narrow the query, or raise --timeout"))
		defer cancel()
	}
	if opts.dryRun {
		return opts.prepare(ctx, a, opts.printCurl)
	}
	files := opts.connection.withFiles(map[string]string{"--file": opts.statement.path, "--save": opts.savePath})
	return opts.preview.run(ctx, a, files, func() error { return opts.prepare(ctx, a, opts.send) })
}

// prepare calls use with the connection, and a request that is within every limit.
func (opts *queryOptions) prepare(ctx context.Context, a *app,
	use func(context.Context, *app, *config.Connection, sqlstream.Request) error,
) error {
	conn, stop, err := opts.connection.resolve(a)
	if err != nil {
		return err
	}
	defer stop()
	request, err := opts.statement.read(ctx, a)
	if err != nil {
		return err
	}
	request.ID = cmp.Or(opts.requestID, sqlstream.NewRequestID())
	request.Limit = cmp.Or(int64(opts.limit), conn.Limit, sqlstream.DefaultLimit)
	if _, err := request.Body(); err != nil {
		return err
	}
	return use(ctx, a, conn, request)
}

func (opts *queryOptions) send(ctx context.Context, a *app, conn *config.Connection, request sqlstream.Request) error {
	http, err := opts.connection.client(ctx, a, conn)
	if err != nil {
		return err
	}
	var saved *safefile.File
	if opts.savePath != "" {
		if saved, err = safefile.Create(ctx, opts.savePath, safefile.Private); err != nil {
			return err
		}
		defer saved.Discard()
	}

	p := &opts.preview
	return p.output.print(ctx, a, opts.connection.verbose, func(ctx context.Context, out *output.Output) error {
		p.request = request
		defer func(start time.Time) { p.elapsed = time.Since(start) }(time.Now())
		through := out.Pace
		var copied *checkedWriter
		if saved != nil {
			copied = saveTo(ctx, saved)
			through = func(body io.Reader) io.Reader { return out.Pace(io.TeeReader(body, copied)) }
		}
		rows, err := sqlstream.Client{HTTP: http, Scope: conn.Scope}.Query(ctx, request, p.readerOptions(sqlstream.ReaderOptions{Through: through}))
		if err != nil {
			return err
		}
		defer rows.Close()
		if err = p.copyRows(rows.Reader, out); saved == nil {
			return err
		}
		if copied.err != nil {
			return copied.err
		}
		return cmp.Or(saved.Commit(), err)
	})
}
