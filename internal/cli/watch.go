package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"peekq/internal/config"
	"peekq/internal/gaq"
	"peekq/internal/sqlstream"
	"peekq/internal/term"
	"peekq/internal/watch"
)

type watchOptions struct {
	watch.Watch
	connection connectionFlags
	queries    queryFlags
	output     outputFlags

	basePath, savePath, replayPath string
}

func newWatchCommand(a *app) *cobra.Command {
	var opts watchOptions
	cmd := &cobra.Command{
		Use:   "watch",
		Short: "Follow a live query on an Atoti cube",
		Long: `Follow a query on an Atoti cube through the Continuous GAQ API: a table that
updates in place on a terminal, JSON lines of the changed rows anywhere else.
The lines of an epoch count once its "commit" line has arrived.

A LEVEL is a short name, or level@hierarchy@dimension; "peekq cubes" lists them.
This follows Atoti's published documents, and has not been run against a real server.`,
		Example: `  peekq watch --demo
  peekq watch --demo --measure Amount --measure Count --by Currency --where Desk=fx --where 'Region!=APAC'
  peekq watch --demo --by Desk --once --format csv
  peekq watch --profile risk -f queries.yaml --reconnect > changes.jsonl
  peekq watch --demo --for 5s --save demo.arrows && peekq watch --replay demo.arrows`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return runWatch(cmd.Context(), a, &opts) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	opts.queries.bind(cmd)
	flags.BoolVar(&opts.Once, "once", false, "print the first view as an ordinary result, in any format, and stop")
	flags.Var((*limitValue)(&opts.Updates), "updates", "stop after `N` updates, counting the first view")
	flags.Var((*durationValue)(&opts.For), "for", "stop after `DURATION`, such as 30s")
	flags.BoolVar(&opts.KeepGoing, "keep-going", false, "report a failure event and wait for the next update")
	flags.BoolVar(&opts.Reconnect, "reconnect", false, "when the stream is lost, make a new publisher and carry on")
	flags.StringVar(&opts.savePath, "save", "", "keep the raw stream in `FILE`, even if it fails")
	flags.StringVar(&opts.replayPath, "replay", "", "read a saved stream from `FILE` instead of a server")
	opts.output.bind(cmd)
	flags.Lookup("format").Usage += "; the others need --once"
	flags.Lookup("output").Usage = "write to `FILE`, epoch by epoch; with --once, its extension picks the format"
	opts.connection.bind(a, cmd, config.GAQ)
	flags.StringVar(&opts.basePath, "base-path", "", "the `PATH` of the API under the URL, if it is neither of the documented ones")
	cmd.MarkFlagsMutuallyExclusive("once", "updates")
	for _, flag := range []string{"demo", "url", "reconnect", "save"} {
		cmd.MarkFlagsMutuallyExclusive("replay", flag)
	}
	return cmd
}

func runWatch(ctx context.Context, a *app, opts *watchOptions) (err error) {
	w := &opts.Watch
	w.Console, w.Output = a.Console, opts.output.options(a)
	w.Output.Chatty = opts.connection.Verbose
	files := map[string]string{"--file": opts.queries.path, "--output": opts.output.path, "--save": opts.savePath, "--replay": opts.replayPath}
	if err := cmp.Or(checkDistinct(opts.connection.withFiles(files)), w.CheckOutput()); err != nil {
		return err
	}
	if w.Queries, err = opts.queries.read(opts.connection.Demo, opts.replayPath != ""); err != nil {
		return err
	}
	if opts.replayPath == "" {
		return opts.connection.withClient(ctx, a, func(client sqlstream.Client) error {
			return w.Follow(ctx, &gaq.Client{HTTP: client.HTTP, BasePath: opts.basePath}, opts.savePath)
		})
	}
	file, err := openStream(ctx, a, opts.replayPath)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it was only read
	if w.Queries == nil {
		if err := w.FindQueries(ctx, file, opts.queries.query); err != nil {
			return err
		}
	}
	if len(opts.queries.where) > 0 {
		a.Note("--where has no effect on a recording")
	}
	return w.Replay(ctx, term.Stream{File: file})
}
