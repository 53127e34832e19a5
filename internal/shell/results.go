package shell

import (
	"cmp"
	"context"

	"peekq/internal/browse"
	"peekq/internal/catalog"
	"peekq/internal/fault"
	"peekq/internal/human"
	"peekq/internal/output"
	"peekq/internal/output/format"
	"peekq/internal/result"
	"peekq/internal/session"
	"peekq/internal/sqlstream"
	"peekq/internal/sqltext"
	"peekq/internal/watch"
)

// lastResult is a result that did not fail, with what is needed to pass it on honestly.
type lastResult struct {
	table   result.Table
	outcome error // nil, or the truncation
	limited bool  // the user had set the limit
}

// keep runs something that fills a table, and makes that the last result unless it fails.
func (sh *shell) keep(run func(*result.Table) error) error {
	sh.last = nil // after a failure, an older result would pass for this one
	last := &lastResult{limited: sh.opts.Limit != 0}
	if last.outcome = run(&last.table); !fault.Voids(last.outcome) {
		sh.last = last
		sh.target.retryNames()
	}
	return last.outcome
}

func (sh *shell) query(ctx context.Context, s step) error {
	return sh.keep(func(table *result.Table) error {
		statement, err := sh.bind(s)
		if err != nil {
			return err
		}
		return sh.preview(table).Query(ctx, sh.target.Session, statement)
	})
}

func (sh *shell) bind(s step) (session.Statement, error) {
	if s.SQL == "" {
		return session.Statement{}, fault.New(fault.Usage, "there is no statement yet")
	}
	statement, err := sh.opts.Vars.Bind(s.script, s.Statement)
	statement.Limit = sh.opts.Limit
	return statement, err
}

func (sh *shell) preview(keep *result.Table) *session.Preview {
	return &session.Preview{Console: sh.Console, Output: sh.opts.Output, Keep: keep, InShell: true}
}

func (sh *shell) printer(table *result.Table) catalog.Printer {
	return catalog.Printer{Catalog: sh.target.catalog, Console: sh.Console, Output: sh.opts.Output, Keep: table}
}

func (sh *shell) listTables(ctx context.Context, pattern string) error {
	return sh.keep(func(table *result.Table) error { return sh.printer(table).Tables(ctx, pattern) })
}

func (sh *shell) listViews(ctx context.Context, pattern string) error {
	return sh.keep(func(table *result.Table) error {
		return sh.printer(table).Tables(ctx, pattern, catalog.KindView, catalog.KindMaterializedView)
	})
}

func (sh *shell) describe(ctx context.Context, name string) error {
	if name == "" {
		return sh.listTables(ctx, "")
	}
	return sh.keep(func(table *result.Table) error { return sh.printer(table).Describe(ctx, name) })
}

func (sh *shell) stats(ctx context.Context, tableOrSQL string) error {
	s := sh.statement
	if tableOrSQL != "" {
		s = step{Statement: sqltext.Statement{SQL: tableOrSQL}, script: session.Script{Text: tableOrSQL}}
	}
	return sh.keep(func(table *result.Table) error {
		statement, err := sh.bind(s)
		if err != nil {
			return err
		}
		return sh.printer(table).Stats(ctx, sqlstream.Request{SQL: statement.SQL, Params: statement.Params})
	})
}

func (sh *shell) watch(ctx context.Context, interval string) error {
	repeat := watch.Repeat{Console: sh.Console, Output: sh.opts.Output, Target: sh.target.Target(), Every: watch.DefaultEvery, AllowTruncated: true}
	if interval != "" {
		// A bare number is seconds, as in psql.
		every, ok := human.ParseDuration(interval)
		if !ok {
			every, ok = human.ParseDuration(interval + "s")
		}
		if repeat.Every = every; !ok || every <= 0 {
			return fault.New(fault.Usage, `\watch: want %s, got %q`, human.DurationForms, interval)
		}
	}
	statement, err := sh.bind(sh.statement)
	if err != nil {
		return err
	}
	sh.last = nil
	err = repeat.Run(ctx, func(ctx context.Context, w result.Writer) error {
		run := &lastResult{limited: sh.opts.Limit != 0}
		// A run that Ctrl-C cuts short leaves the one before it, which is the one on the screen.
		if run.outcome = sh.preview(&run.table).Read(ctx, sh.target.Session, statement, w); !fault.Voids(run.outcome) {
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

func noResult() error {
	return fault.New(fault.Usage, "there is no result").WithHint("run a statement first; one that fails leaves none")
}

// showLast prints the last result again, with its outcome.
func (sh *shell) showLast(ctx context.Context, opts output.Options) error {
	if sh.last == nil {
		return noResult()
	}
	opts.MayCut = session.MayCut(false, sh.last.limited)
	return sh.Print(ctx, opts, func(_ context.Context, out *output.Output) error {
		return cmp.Or(result.Copy(out, sh.last.table.Rows()), sh.last.outcome)
	})
}

func (sh *shell) chart(ctx context.Context, _ string) error {
	opts := sh.opts.Output
	opts.Format = format.Chart
	return sh.showLast(ctx, opts)
}

func (sh *shell) browse(context.Context, string) error {
	if sh.last == nil {
		return noResult()
	}
	style := sh.opts.Output.Style
	style.Color = sh.ColorMode(sh.opts.Output.Color).On(sh.Out)
	return sh.released(func() error { return browse.Show(sh.In, sh.Out, style, &sh.last.table, sh.last.outcome) })
}

func (sh *shell) save(ctx context.Context, file string) (err error) {
	opts := sh.opts.Output
	opts.Path = expand(file)
	if opts.Format, err = output.FormatOfFile(opts.Path); err != nil {
		return err
	}
	if err = sh.showLast(ctx, opts); !fault.Voids(err) {
		sh.confirm(false, "saved %s in %s", human.Count(int64(sh.last.table.Len()), "row"), opts.Path)
	}
	return err
}
