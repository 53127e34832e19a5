package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"peekq/internal/config"
	"peekq/internal/fault"
	"peekq/internal/session"
	"peekq/internal/sqlstream"
)

type queryOptions struct {
	connection connectionFlags
	statement  statementFlags
	preview    previewFlags
	limit      rowLimitValue
	requestID  string
	timeout    durationValue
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
	flags.Var(&opts.limit, "limit", "keep at most `N` rows, or all that a response can hold (default 100, or the profile's)")
	opts.preview.bind(cmd)
	flags.StringVar(&opts.preview.SavePath, "save", "", "keep the raw stream in `FILE`, even if it fails, for decode")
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
	withRequest := func(use func(*session.Session, sqlstream.Request) error) error {
		return opts.connection.withSession(a, func(s *session.Session) error {
			request, err := opts.statement.read(ctx, a)
			if err != nil {
				return err
			}
			request.ID, request.Limit = opts.requestID, int64(opts.limit)
			return use(s, request)
		})
	}
	if opts.dryRun {
		return withRequest(func(s *session.Session, request sqlstream.Request) error { return s.PrintCurl(ctx, request) })
	}
	return opts.preview.run(ctx, a, opts.connection.withFiles(map[string]string{"--file": opts.statement.path}), func(p *session.Preview) error {
		return withRequest(func(s *session.Session, request sqlstream.Request) error { return p.Query(ctx, s, request) })
	})
}
