// Package cli is peekq's command line: flags, wiring, and the one map from
// errors to exit codes. Start at Main; each command has a file of its own.
package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"peekq/internal/fault"
	"peekq/internal/output"
	"peekq/internal/session"
)

// version is set by the release build.
var version string

// app is what every command gets.
type app struct {
	*session.Console
	args    []string
	started bool // the command line was accepted
}

// Main runs one command line and returns its exit code. The cause with which ctx ends decides the code.
func Main(ctx context.Context, console *session.Console, args []string) int {
	console.Version = buildVersion()
	a := &app{Console: console}
	root := newRootCommand(a, args)
	// Cobra drops the errors of its own writes: help, version and completion. A buffer keeps them.
	out := bufio.NewWriter(output.NewWriter(ctx, a.Out.File))
	root.SetOut(out)
	a.args = shieldSQLComment(root, args)
	root.SetArgs(a.args)

	cmd, err := root.ExecuteContextC(ctx)
	if _, known := errors.AsType[*fault.Error](err); err != nil && !known && !a.started {
		err = usageError(cmd, err)
	}
	if err = cmp.Or(err, out.Flush()); err != nil && fault.KindOf(err) != fault.PipeClosed {
		a.Report(err)
	}
	return exitCode(err)
}

// NewRootCommand returns the command tree, for the generator of man pages.
func NewRootCommand() *cobra.Command { return newRootCommand(&app{}, nil) }

// newRootCommand builds as much of the command tree as args need.
func newRootCommand(a *app, args []string) *cobra.Command {
	root := &cobra.Command{
		Use:   "peekq",
		Short: "Preview query results in a terminal, a script or a CI job",
		Long: `peekq sends one read-only statement to a SQL Query Stream v1 service, validates
the response, and prints rows as they arrive. A partial result never passes as whole.

Exit codes:
  0  complete, or all checks passed      6    unreachable, time-out, HTTP 429 or 5xx
  1  query error, or a check failed      7    protocol violation, incomplete stream
  2  usage, settings or request limit    8    output could not be written
  3  truncated: valid rows, but not all  130  SIGINT; 143 for SIGTERM
  4  HTTP 401 or 403                     141  the reader closed the pipe
  5  any other HTTP 3xx or 4xx`,
		Example: `  peekq query --demo "SELECT * FROM sensors LIMIT 5"
  peekq query -f daily.sql -o daily.csv
  peekq check smoke/ --junit report.xml
  peekq watch --demo`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			// Cobra would check these only after this hook, when errors no longer count as usage.
			err := cmd.ValidateFlagGroups()
			if err == nil && !cmd.DisableFlagParsing {
				err = checkTextFlags(cmd, a.args)
			}
			a.started = err == nil
			return err
		},
	}
	cobra.EnableCommandSorting = false // the main job comes first
	root.AddCommand(newQueryCommand(a))
	if !isQuery(args) { // a small preview is quick enough to notice the others being built
		root.AddCommand(newShellCommand(a), newTablesCommand(a), newDescribeCommand(a), newStatsCommand(a), newDiffCommand(a),
			newDecodeCommand(a), newCheckCommand(a), newCertifyCommand(a),
			newServeCommand(a), newWatchCommand(a), newCubesCommand(a), newProfileCommand(a))
	}
	return root
}

func isQuery(args []string) bool { return len(args) > 0 && args[0] == "query" }

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return strings.Trim(info.Main.Version, "v()") // v1.2.3, or (devel) without version control
	}
	return version
}
