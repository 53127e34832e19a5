package shell

import (
	"cmp"
	"context"

	"peekq/internal/browse"
	"peekq/internal/fault"
	"peekq/internal/human"
	"peekq/internal/output"
	"peekq/internal/output/format"
	"peekq/internal/output/grid"
	"peekq/internal/result"
	"peekq/internal/session"
	"peekq/internal/watch"
)

// lastResult is a result that did not fail, with what is needed to pass it on honestly.
type lastResult struct {
	table   result.Table
	outcome error // nil, or the truncation
	limited bool  // the user had set the limit
}

// show runs something that prints a result and copies it to keep. Unless it fails, that is the last result.
func (sh *shell) show(opts output.Options, run func(opts output.Options, keep *result.Table) error) error {
	sh.last = nil // after a failure, an older result would pass for this one
	last := &lastResult{limited: sh.opts.Limit != 0}
	if sh.opts.Pager && opts.Viewer == nil {
		opts.Pager = sh.Pager()
	}
	if opts.Pager != nil || opts.Viewer != nil {
		last.outcome = sh.released(func() error { return run(opts, &last.table) })
	} else {
		last.outcome = run(opts, &last.table)
	}
	if !fault.Voids(last.outcome) {
		sh.last = last
		sh.target.retryNames()
	}
	if fault.KindOf(last.outcome) == fault.Truncated {
		sh.truncated++
	}
	return last.outcome
}

// bind returns the request for a statement, with today's variables and limit.
func (sh *shell) bind(s step) (session.Statement, error) {
	if s.SQL == "" {
		return session.Statement{}, fault.New(fault.Usage, "there is no statement yet")
	}
	statement, err := sh.opts.Vars.Bind(s.script, s.Statement)
	statement.Limit = sh.opts.Limit
	return statement, err
}

func (sh *shell) preview() session.Preview {
	return session.Preview{Console: sh.Console, InShell: true, TypeNames: sh.target.names.Load().TypeNames()}
}

// query runs the last statement.
func (sh *shell) query(ctx context.Context, opts output.Options) error {
	return sh.show(opts, func(opts output.Options, keep *result.Table) error {
		statement, err := sh.bind(sh.statement)
		if err != nil {
			return err
		}
		p := sh.preview()
		p.Output, p.Keep = opts, keep
		if err = p.Query(ctx, sh.target.Session, statement); !fault.Voids(err) && sh.scrolledAway(opts, keep) {
			sh.Println(`too wide for a table here; \browse shows one that scrolls`)
		}
		return err
	})
}

// scrolledAway reports whether a result went to the window as more vertical records than it holds, because its columns could not fit.
func (sh *shell) scrolledAway(opts output.Options, table *result.Table) bool {
	width, height := sh.Out.Size()
	asTable := cmp.Or(opts.Format, format.Table) == format.Table && opts.Path == "" && opts.Pager == nil && opts.Viewer == nil
	if sh.reader == nil || !sh.Out.Interactive() || !asTable || len(table.Columns) < 2 || table.Len()*(len(table.Columns)+1) < height {
		return false
	}
	g, formatter := grid.New(format.Headings(table.Columns), grid.Options{Width: width}), format.Formatter{}
	const sample = 1000
	for i := range min(table.Len(), sample) {
		g.Measure(formatter.Row(table.Columns, table.At(i, nil)))
	}
	return !g.Fit()
}

func (sh *shell) rerun(ctx context.Context, _ string) error { return sh.query(ctx, sh.opts.Output) }

func (sh *shell) rerunVertical(ctx context.Context, _ string) error {
	opts := sh.opts.Output
	opts.Format = format.Vertical
	return sh.query(ctx, opts)
}

func (sh *shell) watch(ctx context.Context, interval string) error {
	repeat := watch.Repeat{Console: sh.Console, Output: sh.opts.Output, Target: sh.target.Target(), Every: watch.DefaultEvery, AllowTruncated: true}
	if interval != "" {
		every, ok := human.ParseDuration(interval + "s") // a bare number is seconds, as in psql
		if exact, isDuration := human.ParseDuration(interval); isDuration {
			every, ok = exact, true
		}
		if repeat.Every = every; !ok || every <= 0 {
			return fault.New(fault.Usage, `\watch: want a time above 0, such as 2s or 500ms, got %q`, interval)
		}
	}
	statement, err := sh.bind(sh.statement)
	if err != nil {
		return err
	}
	sh.last = nil
	p := sh.preview() // once, since names that arrive later would look like other columns
	err = repeat.Run(ctx, func(ctx context.Context, w result.Writer) error {
		run := &lastResult{limited: sh.opts.Limit != 0}
		p.Keep = &run.table
		// A run that Ctrl-C cuts short leaves the one before it, which is the one on the screen.
		if run.outcome = p.Read(ctx, sh.target.Session, statement, w); !fault.Voids(run.outcome) {
			sh.last = run
		}
		return run.outcome
	})
	if fault.KindOf(err) == fault.Interrupted && sh.reader != nil {
		return nil // that is how it ends
	}
	sh.last = nil
	return err
}

// showAgain prints the last result with its outcome, or else runs the statement that the command has ended.
func (sh *shell) showAgain(ctx context.Context, opts output.Options) error {
	if sh.unsent {
		return sh.query(ctx, opts)
	}
	if sh.last == nil {
		return fault.New(fault.Usage, "there is no result").WithHint("run a statement first; one that fails leaves none")
	}
	if opts.Viewer != nil { // the browser can use the rows where they are
		opts.Style.Color = sh.ColorMode(opts.Color).On(sh.Out)
		return sh.released(func() error { return browse.Show(sh.In, sh.Out, opts.Style, &sh.last.table, sh.last.outcome) })
	}
	opts.MayCut = session.MayCut(false, sh.last.limited)
	return sh.Print(ctx, opts, func(_ context.Context, out *output.Output) error {
		return cmp.Or(result.Copy(out, sh.last.table.Rows()), sh.last.outcome)
	})
}

func (sh *shell) chart(ctx context.Context, _ string) error {
	opts := sh.opts.Output
	opts.Format = format.Chart
	return sh.showAgain(ctx, opts)
}

func (sh *shell) browse(ctx context.Context, _ string) error {
	opts := sh.opts.Output
	opts.Viewer = browse.New(sh.In)
	return sh.showAgain(ctx, opts)
}

func (sh *shell) save(ctx context.Context, file string) (err error) {
	opts := sh.opts.Output
	opts.Path = expand(file)
	if opts.Format, err = output.FormatOfFile(opts.Path); err != nil {
		return err
	}
	if set := sh.opts.Output.Format; opts.Format == "" && set != format.Table && set != format.Vertical { // \x sets those two
		opts.Format = set
	}
	switch err = sh.showAgain(ctx, opts); {
	case fault.Voids(err):
	case err == nil || session.MayCut(false, sh.last.limited)(err):
		sh.confirm(false, "saved %s in %s", human.Count(int64(sh.last.table.Len()), "row"), opts.Path)
	default:
		return fault.Wrap(fault.Truncated, err).WithHint(`after that, \g runs the statement again`)
	}
	return err
}
