package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"peekq/internal/config"
	"peekq/internal/output/format"
	"peekq/internal/session"
)

type queryOptions struct {
	connection connectionFlags
	statement  statementFlags
	preview    previewFlags
	limit      rowLimitValue
	requestID  string
	timeout    durationValue
	dryRun     bool
	repeat     repeatFlags
}

func newQueryCommand(a *app) *cobra.Command {
	var opts queryOptions
	cmd := &cobra.Command{
		Use:   "query [SQL]",
		Short: "Run SQL and print its rows as they arrive",
		Long: `Run read-only SQL and print its rows as they arrive: a table on a terminal, JSON
lines anywhere else. The SQL is the argument, a file, or standard input. Several
statements run in turn, up to the first that fails.

Rows count only once the whole stream has proved valid. If it fails, they are
erased from a terminal, marked void in a pipe, and never reach a file. A result
that the row limit cut short exits with 3.`,
		Example: `  peekq query --demo "SELECT * FROM sensors LIMIT 5"
  peekq query --demo -p 7 'SELECT max(value) AS peak FROM measurements WHERE sensor_id = $1'
  peekq query --demo --value --var site=Zürich "SELECT count(*) FROM sensors WHERE location = :site"
  peekq query --demo --every 1s --count 2 "SELECT max(value) AS peak FROM measurements"
  peekq query --demo --format chart "SELECT location, count(*) AS sensors FROM sensors GROUP BY 1"
  peekq query --browse --limit all "SELECT * FROM orders"
  peekq query --profile beta -f daily.sql --limit all -o daily.xlsx
  echo "SELECT now() AS t" | peekq query | jq -r .t`,
		Args:              opts.statement.takeArguments,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := opts.repeat.check(cmd); err != nil {
				return err
			}
			return runQuery(cmd.Context(), a, &opts)
		},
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
	opts.repeat.bind(cmd)
	opts.connection.bind(a, cmd, config.SQLStream)
	return cmd
}

func runQuery(ctx context.Context, a *app, opts *queryOptions) error {
	if opts.repeat.Every == 0 { // else each run has the timeout
		var cancel context.CancelFunc
		ctx, cancel = opts.timeout.asTimeout(ctx)
		defer cancel()
		defer context.AfterFunc(ctx, a.Hurry)()
	}
	withStatements := func(use func(*session.Session, []session.Statement) error) error {
		return opts.connection.withSession(a, func(s *session.Session) error {
			statements, err := opts.read(ctx, a)
			if err != nil {
				return err
			}
			return use(s, statements)
		})
	}
	if opts.dryRun {
		return withStatements(func(s *session.Session, statements []session.Statement) error { return s.PrintCurl(ctx, statements) })
	}
	return opts.preview.run(ctx, a, opts.connection.withFiles(opts.statement.files()), func(p *session.Preview) error {
		return withStatements(func(s *session.Session, statements []session.Statement) error {
			if opts.repeat.Every > 0 {
				return opts.repeat.run(ctx, p, s, statements[0], opts.timeout)
			}
			return p.Query(ctx, s, statements...)
		})
	})
}

// read returns the statements to run, unless there are several where only one result fits.
func (opts *queryOptions) read(ctx context.Context, a *app) ([]session.Statement, error) {
	statements, err := a.ReadStatements(ctx, opts.statement.Input)
	for i := range statements {
		statements[i].ID, statements[i].Limit = opts.requestID, int64(opts.limit)
	}
	return statements, cmp.Or(err, wantOne(statements, opts.takesOneResult()))
}

// takesOneResult names what has room for only one result, if anything does.
func (opts *queryOptions) takesOneResult() string {
	switch name := opts.preview.output.format; {
	case opts.repeat.Every > 0:
		return "--every"
	case opts.preview.value:
		return "--value"
	case name == format.CSV || name == format.TSV || name == format.JSON:
		return "the format " + string(name)
	case opts.preview.SavePath != "":
		return "--save"
	case opts.preview.summaryPath != "":
		return "--summary"
	case opts.requestID != "":
		return "--request-id"
	default:
		return ""
	}
}
