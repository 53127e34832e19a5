package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"peekq/internal/config"
	"peekq/internal/diff"
	"peekq/internal/safefile"
	"peekq/internal/session"
)

type diffOptions struct {
	command    diff.Command
	connection connectionFlags
	statement  statementFlags
	output     outputFlags
	limit      rowLimitValue
	timeout    durationValue
}

func newDiffCommand(a *app) *cobra.Command {
	var opts diffOptions
	cmd := &cobra.Command{
		Use:   "diff TABLE|SQL --against OTHER",
		Short: "Compare a table or a query on two servers",
		Long: `Run one query on the usual connection (left) and on OTHER (right), and print how
the results differ. Values compare by type, and the order of rows and columns does
not count. A result too large for one response is compared by hashes, exactly.

The exit code is 0 only if both sides were compared whole and are the same. It is
1 only for a difference, 2 for a repeated key, and 3 if a side was cut short or its
query failed.`,
		Example: `  peekq diff orders --profile beta --against production --ignore updated_at
  peekq diff "SELECT sku, price FROM products" --against-tenant tenant-b --key sku
  peekq diff daily_revenue --against postgres://reader@replica/shop --tolerance 0.01
  peekq query --demo --save s.stream "SELECT 1.0 AS n" && peekq diff --demo --against s.stream "SELECT 1.00 AS n"`,
		Args: func(cmd *cobra.Command, args []string) error {
			if opts.command.Against == "" && opts.command.Tenant == "" && !cmd.Flags().Changed("against") {
				return errors.New("want the other side: --against with a profile, a postgres:// URL or a saved stream, or --against-tenant")
			}
			return opts.statement.takeArguments(cmd, args)
		},
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return runDiff(cmd, a, &opts) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&opts.command.Against, "against", "", "the right side, `OTHER`: a profile, a postgres:// URL, a saved stream or a snapshot")
	flags.StringVar(&opts.command.Tenant, "against-tenant", "", "the right side's tenant `ID`, of OTHER or else of the same server")
	flags.StringArrayVar(&opts.command.Key, "key", nil, "a `COLUMN` that names a row; repeatable (default: a table's primary key)")
	flags.StringArrayVar(&opts.command.Ignore, "ignore", nil, "leave out `COLUMN`; repeatable")
	flags.StringVar(&opts.command.Tolerance, "tolerance", "", "let numbers be this `DISTANCE` apart, such as 0.001")
	completeFlag(cmd, "against", func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		profiles, _ := a.completeProfiles(cmd, args, typed)
		return profiles, cobra.ShellCompDirectiveDefault
	})
	for _, name := range []string{"against-tenant", "key", "ignore", "tolerance"} {
		completeFlag(cmd, name, cobra.NoFileCompletions)
	}
	opts.statement.bind(cmd)
	flags.Var(&opts.limit, "limit", "give up on a side with more than `N` rows (default: no limit)")
	flags.Var(&opts.timeout, "timeout", "give up after `DURATION`, such as 30s")
	opts.output.bind(cmd)
	opts.connection.bind(a, cmd, config.SQLStream)
	return cmd
}

func runDiff(cmd *cobra.Command, a *app, opts *diffOptions) error {
	ctx, cancel := opts.timeout.asTimeout(cmd.Context())
	defer cancel()
	command := &opts.command
	command.Console, command.Output, command.Verbose = a.Console, opts.output.options(a), opts.connection.Verbose
	command.Output.MayCut = session.MayCut(false, opts.limit != 0)
	files := opts.statement.files()
	files["--output"], files["--against"] = opts.output.file(), command.Against
	if err := errors.Join(command.Check(), safefile.CheckDistinct(opts.connection.withFiles(files))); err != nil {
		return err
	}
	return opts.connection.withSession(a, func(s *session.Session) error {
		statement, err := opts.statement.readOne(ctx, a)
		if err != nil {
			return err
		}
		statement.Limit = int64(opts.limit)
		return command.Run(ctx, s, statement.Request)
	})
}
