package cli

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"peekq/internal/term"
)

// printUsage ends the help of a command. Cobra's own would list up to forty flags in one block, and not wrap them.
func printUsage(cmd *cobra.Command, out term.Stream) {
	cmd.Printf("Usage:\n  %s\n", cmd.UseLine())
	if cmd.HasExample() {
		cmd.Printf("\nExamples:\n%s\n", cmd.Example)
	}
	width, _ := out.Size()
	for _, heading := range []string{ownHeading, outputHeading, connectionHeading} {
		var group pflag.FlagSet
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if headingOf(flag.Name) == heading {
				group.AddFlag(flag)
			}
		})
		if group.HasAvailableFlags() {
			cmd.Printf("\n%s:\n%s", heading, group.FlagUsagesWrapped(width))
		}
	}
}

const ownHeading, outputHeading, connectionHeading = "Flags", "Output flags", "Connection flags"

func headingOf(flag string) string {
	switch flag {
	case "format", "output", "atomic", "pager", "browse", "no-header", "exact", "ascii", "color", "value", "junit", "report":
		return outputHeading
	case "url", "env", "tenant", "priority", "db-read", "token-file", "token-env", "user", "ca-file", "allow-http", "base-path", "profile", "demo", "verbose":
		return connectionHeading
	default:
		return ownHeading
	}
}
