// Command peekq previews query results in a terminal, a script or a CI job.
package main

import (
	"os"

	"peekq/internal/cli"
	"peekq/internal/session"
	"peekq/internal/term"
)

func main() {
	ctx, _ := term.SignalContext() // the signals stay caught to the end, so that the exit code is ours
	os.Exit(cli.Main(ctx, session.NewConsole(ctx, os.Stdin, os.Stdout, os.Stderr, os.LookupEnv), os.Args[1:]))
}
