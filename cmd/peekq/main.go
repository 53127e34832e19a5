// Command peekq previews query results in a terminal, a script or a CI job.
package main

import (
	"os"

	"peekq/internal/cli"
)

func main() { os.Exit(cli.Main(cli.SignalContext(), os.Args[1:])) }
