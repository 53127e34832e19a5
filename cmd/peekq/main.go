// Command peekq previews query results in a terminal, a script or a CI job.
package main

import (
	"os"

	"peekq/internal/cli"
	"peekq/internal/term"
)

func main() { os.Exit(cli.Main(term.SignalContext(), os.Args[1:])) }
