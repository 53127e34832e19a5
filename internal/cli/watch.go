package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"peekq/internal/config"
	"peekq/internal/gaq"
	"peekq/internal/safefile"
	"peekq/internal/session"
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
  peekq watch --demo --alert 'PnL < -1000' --for 1s
  peekq watch --profile risk -f queries.yaml --reconnect > changes.jsonl
  peekq watch --demo --updates 5 --save demo.arrows && peekq watch --replay demo.arrows`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return runWatch(cmd.Context(), a, &opts) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	opts.queries.bind(cmd)
	flags.BoolVar(&opts.Once, "once", false, "print the first view as an ordinary result, in any format, and stop")
	flags.Var((*countValue)(&opts.Updates), "updates", "stop after `N` updates, counting the first view")
	flags.Var((*durationValue)(&opts.For), "for", "stop after `DURATION`, such as 30s")
	flags.Var((*alertsValue)(&opts.Alerts), "alert", "report each row that crosses `BOUND`, such as 'PnL < -1000'; repeat for more")
	flags.BoolVar(&opts.FailOnAlert, "fail-on-alert", false, "exit with 1 after the first epoch with a breach, or if an alert never had a number to check")
	flags.BoolVar(&opts.KeepGoing, "keep-going", false, "report a failure event and subscribe again")
	flags.BoolVar(&opts.Reconnect, "reconnect", false, "when the stream is lost, make a new publisher and carry on")
	flags.StringVar(&opts.savePath, "save", "", "keep the raw stream in `FILE`, even if it fails")
	flags.StringVar(&opts.replayPath, "replay", "", "read a saved stream from `FILE` instead of a server")
	opts.output.bind(cmd)
	flags.Lookup("format").Usage += "; the others need --once"
	flags.Lookup("output").Usage = "write to `FILE`, epoch by epoch; with --once, its extension picks the format"
	opts.connection.bind(a, cmd, config.GAQ)
	flags.StringVar(&opts.basePath, "base-path", "", "the `PATH` of the API under the URL, if it is neither of the documented ones")
	cmd.MarkFlagsMutuallyExclusive("once", "updates")
	completeFlag(cmd, "alert", cobra.NoFileCompletions)
	// A recording has the rows that it has, and must not pass for those of another filter or branch.
	for _, flag := range []string{"demo", "url", "reconnect", "save", "by", "where", "branch", "context"} {
		cmd.MarkFlagsMutuallyExclusive("replay", flag)
	}
	return cmd
}

func runWatch(ctx context.Context, a *app, opts *watchOptions) (err error) {
	w := &opts.Watch
	w.Console, w.Output = a.Console, opts.output.options(a)
	w.Output.Chatty = opts.connection.Verbose
	files := map[string]string{"--file": opts.queries.path, "--output": opts.output.path, "--save": opts.savePath, "--replay": opts.replayPath}
	if err := cmp.Or(safefile.CheckDistinct(opts.connection.withFiles(files)), w.CheckOutput()); err != nil {
		return err
	}
	if w.Queries, err = opts.queries.read(opts.connection.Demo, opts.replayPath != ""); err != nil {
		return err
	}
	if opts.replayPath == "" {
		return opts.connection.withSession(a, func(s *session.Session) error {
			client, err := s.Client(ctx)
			if err != nil {
				return err
			}
			w.Target = s.Target()
			return w.Follow(ctx, &gaq.Client{HTTP: client.HTTP, BasePath: opts.basePath}, opts.savePath)
		})
	}
	file, err := a.OpenStream(ctx, opts.replayPath)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it was only read
	if w.Queries == nil {
		if err := w.FindQueries(ctx, file, opts.queries.query); err != nil {
			return err
		}
	}
	return w.Replay(ctx, term.Stream{File: file})
}

// alertsValue collects the bounds of --alert.
type alertsValue []watch.Alert

func (*alertsValue) String() string { return "" }
func (*alertsValue) Type() string   { return "stringArray" }

func (v *alertsValue) Set(text string) error {
	alert, err := watch.ParseAlert(text)
	*v = append(*v, alert)
	return err
}
