package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"peekq/internal/config"
	"peekq/internal/fault"
	"peekq/internal/gaq"
	"peekq/internal/gaq/view"
	"peekq/internal/human"
	"peekq/internal/session"
	"peekq/internal/term"
)

type watchOptions struct {
	connection connectionFlags
	queries    queryFlags
	output     outputFlags
	basePath   string

	once                 bool
	updates              limitValue
	duration             durationValue
	keepGoing, reconnect bool
	savePath, replayPath string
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
	flags.BoolVar(&opts.once, "once", false, "print the first view as an ordinary result, in any format, and stop")
	flags.Var(&opts.updates, "updates", "stop after `N` updates, counting the first view")
	flags.Var(&opts.duration, "for", "stop after `DURATION`, such as 30s")
	flags.BoolVar(&opts.keepGoing, "keep-going", false, "report a failure event and wait for the next update")
	flags.BoolVar(&opts.reconnect, "reconnect", false, "when the stream is lost, make a new publisher and carry on")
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

// watcher is a watch with its source: run follows a server or replays a recording.
type watcher struct {
	gaq.Watch
	run func(context.Context) error
}

// The ways in which a watch ends well.
var (
	errEnough = errors.New("enough updates")
	errTimeUp = errors.New("the time is up")
)

func runWatch(ctx context.Context, a *app, opts *watchOptions) error {
	files := map[string]string{"--file": opts.queries.path, "--output": opts.output.path, "--save": opts.savePath, "--replay": opts.replayPath}
	if err := cmp.Or(checkDistinct(opts.connection.withFiles(files)), opts.checkOutput(a)); err != nil {
		return err
	}
	w := &watcher{Watch: gaq.Watch{KeepGoing: opts.keepGoing, Reconnect: opts.reconnect, Warn: a.warn}}
	var err error
	if w.Queries, err = opts.queries.read(opts.connection.Demo, opts.replayPath != ""); err != nil {
		return err
	}
	open := opts.openServer
	if opts.replayPath != "" {
		open = opts.openRecording
	}
	closeSource, err := open(ctx, a, w)
	if err != nil {
		return err
	}
	defer closeSource()
	if opts.once {
		return opts.printOnce(ctx, a, w)
	}
	return opts.printUpdates(ctx, a, w)
}

func (a *app) warn(err error) { a.Note("%v", err) }

func (opts *watchOptions) openServer(ctx context.Context, a *app, w *watcher) (func(), error) {
	s, err := session.Open(a.Console, opts.connection.Options)
	if err != nil {
		return nil, err
	}
	connected, err := s.Client(ctx)
	if err != nil {
		s.Close()
		return nil, err
	}
	client := &gaq.Client{HTTP: connected.HTTP, BasePath: opts.basePath}
	w.run = func(ctx context.Context) error {
		if err := client.Resolve(ctx, w.Queries); err != nil {
			return err
		}
		if opts.savePath == "" {
			return w.Follow(ctx, client)
		}
		saved, err := session.Record(ctx, opts.savePath)
		if err != nil {
			return err
		}
		defer saved.Discard()
		w.Save = saved
		err = w.Follow(ctx, client)
		if saved.Size == 0 {
			return err // an older recording is worth more
		}
		return cmp.Or(saved.Commit(), err)
	}
	return s.Close, nil
}

func (opts *watchOptions) openRecording(ctx context.Context, a *app, w *watcher) (func(), error) {
	file, err := openStream(ctx, a, opts.replayPath)
	if err != nil {
		return nil, err
	}
	closeFile := func() { _ = file.Close() } // it was only read
	if w.Queries == nil {
		if w.Queries, err = opts.queries.inRecording(ctx, a, file); err != nil {
			closeFile()
			return nil, err
		}
	}
	if len(opts.queries.where) > 0 {
		a.Note("--where has no effect on a recording")
	}
	w.run = func(ctx context.Context) error { return w.Replay(ctx, term.Stream{File: file}.Reader(ctx)) }
	return closeFile, nil
}

// follow runs the watch for as long as --for allows. That deadline is no part
// of the output's context, so it never cuts an epoch short.
func (opts *watchOptions) follow(ctx context.Context, w *watcher, listener gaq.Listener) error {
	if opts.duration > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, time.Duration(opts.duration), errTimeUp)
		defer cancel()
	}
	w.Listener = listener
	return w.run(ctx)
}

// printUpdates shows each update until the watch ends.
func (opts *watchOptions) printUpdates(ctx context.Context, a *app, w *watcher) error {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	out, err := opts.startOutput(ctx, a, w, abort)
	if err != nil {
		return err
	}
	counter := &updateCounter{Listener: out, wanted: int64(opts.updates), arrived: make([]bool, len(w.Queries))}
	err = opts.follow(ctx, w, counter)
	closeErr := out.Close()
	switch {
	case err == nil && counter.seen < counter.wanted:
		return fault.New(fault.Protocol, "want %s, but the recording has %d", human.Count(counter.wanted, "update"), counter.seen)
	case err == nil || errors.Is(err, errTimeUp):
		return cmp.Or(closeErr, opts.checkViews(w, counter.arrived, err))
	case errors.Is(err, errEnough):
		return closeErr
	default:
		return err
	}
}

// checkViews keeps a query that never had a view from passing for an empty one.
// The watch's end was errTimeUp, or nil for that of a recording.
func (opts *watchOptions) checkViews(w *watcher, arrived []bool, end error) error {
	switch missing := slices.Index(arrived, false); {
	case missing < 0:
		return nil
	case end == nil:
		return fault.New(fault.Protocol, "the recording has no view of %s", w.Queries[missing].Name)
	default:
		return fault.New(fault.Unavailable, "no view of %s arrived in %v", w.Queries[missing].Name, &opts.duration).
			WithHint("narrow the query, or raise --for")
	}
}

// updateCounter ends a watch after the wanted number of updates, unless that is 0.
type updateCounter struct {
	gaq.Listener
	seen, wanted int64
	arrived      []bool // by query
}

func (c *updateCounter) Update(query int, u *gaq.Update) error {
	c.arrived[query] = true
	err := c.Listener.Update(query, u)
	if c.seen++; err == nil && c.seen == c.wanted {
		return errEnough
	}
	return err
}

func newViews(queries []gaq.Query) []*view.View {
	views := make([]*view.View, len(queries))
	for i, q := range queries {
		views[i] = view.New(q.Measures)
		views[i].SortBy(q.Sort)
	}
	return views
}
