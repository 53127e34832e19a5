package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"peekq/internal/catalog"
	"peekq/internal/config"
	"peekq/internal/safefile"
	"peekq/internal/session"
)

// catalogFlags are what tables, describe and stats share.
type catalogFlags struct {
	connection connectionFlags
	output     outputFlags
	statement  statementFlags // only stats binds them
}

// bind completes cmd, which runs by calling use.
func (f *catalogFlags) bind(a *app, cmd *cobra.Command, use func(p catalog.Printer, args []string) error) *cobra.Command {
	cmd.Flags().SortFlags = false
	f.output.bind(cmd)
	f.connection.bind(a, cmd, config.SQLStream)
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		files := f.statement.files()
		files["--output"] = f.output.file()
		if err := safefile.CheckDistinct(f.connection.withFiles(files)); err != nil {
			return err
		}
		options := f.output.options(a)
		options.Chatty = f.connection.Verbose
		return f.connection.withSession(a, func(s *session.Session) error {
			if _, err := s.Client(cmd.Context()); err != nil { // before the spinner, since it may prompt
				return err
			}
			return use(catalog.Printer{Catalog: catalog.New(s), Console: a.Console, Output: options, Target: s.Target()}, args)
		})
	}
	return cmd
}

func newTablesCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tables [PATTERN]",
		Short: "List tables and views",
		Long: `List every table and view, or those whose name holds PATTERN, in any case. In
PATTERN, * stands for any text, and with a dot it matches schema.name.

The column "rows" is the planner's estimate. For an exact count, use "stats".`,
		Example: `  peekq tables --demo
  peekq tables order
  peekq tables 'sales.*' -o tables.csv`,
		Args: cobra.MaximumNArgs(1),
	}
	return new(catalogFlags).bind(a, cmd, func(p catalog.Printer, args []string) error { return p.Tables(cmd.Context(), strings.Join(args, "")) })
}

func newDescribeCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "describe TABLE",
		Short: "Show a table's columns, types and keys",
		Long: `Show the columns of a table or view, with their types, defaults, keys and comments.
On a terminal, its indexes and constraints, the tables that refer to it and a
view's definition follow.

TABLE is read as SQL reads it: Film is film, and sales."Order Lines" keeps its case.`,
		Example: `  peekq describe --demo measurements
  peekq describe 'sales."Order Lines"'
  peekq describe --demo sensors | jq -r 'select(.nullable) | .column'`,
		Args: cobra.ExactArgs(1),
	}
	return new(catalogFlags).bind(a, cmd, func(p catalog.Printer, args []string) error { return p.Describe(cmd.Context(), args[0]) })
}

func newStatsCommand(a *app) *cobra.Command {
	var flags catalogFlags
	cmd := &cobra.Command{
		Use:   "stats TABLE|SQL",
		Short: "Sum up each column: nulls, distinct values, range, mean and median",
		Long: `Sum up each column of a table or a query. The server computes the figures over
every row, so they are exact, and no rows are sent. On a terminal, a sparkline
of each number or time and the commonest values follow.`,
		Example: `  peekq stats --demo measurements
  peekq stats --demo "SELECT * FROM measurements WHERE sensor_id = 3"
  peekq stats --demo sensors | jq -r 'select(.nulls > 0) | .column'`,
		Args: flags.statement.takeArguments,
	}
	flags.statement.bind(cmd)
	return flags.bind(a, cmd, func(p catalog.Printer, _ []string) error {
		statement, err := flags.statement.readOne(cmd.Context(), a)
		if err != nil {
			return err
		}
		return p.Stats(cmd.Context(), statement)
	})
}
