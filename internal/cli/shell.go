package cli

import (
	"github.com/spf13/cobra"

	"peekq/internal/config"
	"peekq/internal/output/format"
	"peekq/internal/shell"
)

func newShellCommand(a *app) *cobra.Command {
	var (
		connection connectionFlags
		limit      rowLimitValue
		opts       shell.Options
	)
	cmd := &cobra.Command{
		Use:   "shell",
		Short: "Explore a database at a prompt, with completion and history",
		Long: `Explore a database at a prompt. Enter runs a statement once it ends in a
semicolon, Tab completes, and Ctrl-C cancels. \dt lists the tables, \d TABLE
describes one, \? lists the other commands, and \q leaves.

With no terminal on standard input, the shell runs that input as a script, up
to its first failure.`,
		Example: `  peekq shell --demo
  peekq shell --url postgres://reader@localhost/shop
  printf '%s\n' '\format csv' '\d sensors' | peekq shell --demo`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			opts.Session, opts.Limit = connection.Options, int64(limit)
			return shell.Run(cmd.Context(), a.Console, opts)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.Var(&limit, "limit", "keep at most `N` rows of a result, or all (default 100, or the profile's)")
	opts.Vars = bindSQLVariables(cmd)
	enumFlag(cmd, &opts.Output.Format, "format", format.Names, "`FORMAT` of the rows, until \\format changes it")
	flags.BoolVar(&opts.Pager, "pager", false, "page results through $PAGER, until \\pager changes it")
	bindStyle(cmd, &opts.Output.Style)
	bindColor(cmd, &opts.Output.Color)
	flags.BoolVar(&opts.NoHistory, "no-history", false, "read and keep no history file [PEEKQ_HISTORY names one]")
	connection.bind(a, cmd, config.SQLStream)
	return cmd
}
