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
func NewRootCommand() *cobra.Command {
	root := newRootCommand(&app{}, nil)
	root.Long += "\n\n" + exitCodesHelp
	return root
}

// newRootCommand builds as much of the command tree as args need.
func newRootCommand(a *app, args []string) *cobra.Command {
	root := &cobra.Command{
		Use:   "peekq",
		Short: "Explore, check and compare SQL results in a terminal, a script or a CI job",
		Long: `peekq runs read-only SQL on PostgreSQL or a SQL Query Stream v1 service, and prints
rows as they arrive. A partial result never passes as whole. To try any command
without a server, add --demo.`,
		Example: `  peekq shell --demo
  peekq query --demo "SELECT * FROM sensors LIMIT 5"
  peekq tables --url postgres://reader@localhost/shop
  peekq check smoke/ --junit report.xml`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			// Cobra would check these only after this hook, when errors no longer count as usage.
			err := cmd.ValidateFlagGroups()
			if err == nil && !cmd.DisableFlagParsing {
				err = cmp.Or(checkNoURL(cmd), checkTextFlags(cmd, a.args))
			}
			a.started = err == nil
			return err
		},
	}
	usualUsage := root.UsageFunc()
	root.SetUsageFunc(func(cmd *cobra.Command) error {
		if !cmd.HasSubCommands() {
			printUsage(cmd, a.Out)
			return nil
		}
		err := usualUsage(cmd)
		if cmd == root {
			cmd.Println("\n" + exitCodesHelp)
		}
		return err
	})
	if len(args) > 0 && args[0] == "query" { // a small preview is quick enough to notice the others being built
		root.AddCommand(newQueryCommand(a))
		return root
	}
	cobra.EnableCommandSorting = false // the main job comes first
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	group("For analysts and scripts:", newShellCommand(a), newQueryCommand(a), newTablesCommand(a), newDescribeCommand(a),
		newStatsCommand(a), newProfileCommand(a))
	group("For CI jobs:", newCheckCommand(a), newDiffCommand(a))
	group("For users of Atoti cubes:", newWatchCommand(a), newCubesCommand(a))
	group("For owners of a v1 service:", newServeCommand(a), newCertifyCommand(a), newDecodeCommand(a))

	// Cobra would otherwise take the command in "peekq --demo query" for the flag's value.
	root.Flags().Bool("demo", false, "")
	root.Flags().Lookup("demo").Hidden = true
	return root
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return strings.Trim(info.Main.Version, "v()") // v1.2.3, or (devel) without version control
	}
	return version
}
