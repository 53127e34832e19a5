package watch

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"peekq/internal/fault"
	"peekq/internal/human"
	"peekq/internal/interrupt"
	"peekq/internal/output"
	"peekq/internal/output/format"
	"peekq/internal/result"
	"peekq/internal/safefile"
	"peekq/internal/session"
	"peekq/internal/term"
	"peekq/internal/watch/live"
)

// DefaultEvery is the time between runs for a user who names none.
const DefaultEvery = 2 * time.Second

// Repeat runs a statement again and again. A table on a terminal changes in
// place. Any other output gets each run once it is whole.
type Repeat struct {
	*session.Console
	Output output.Options
	Target string // for the status line

	Every          time.Duration // from the start of one run to that of the next; above 0
	Count          int64         // end after this many runs, unless it is 0
	AllowTruncated bool          // go on after a truncated run, saying that it is
}

// Statement gives the rows of one run to w. Its error is that of result.Rows.
type Statement func(ctx context.Context, w result.Writer) error

// Run repeats the statement until a run fails, Count is reached or ctx ends. Runs never overlap.
func (r *Repeat) Run(ctx context.Context, statement Statement) error {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	if r.Out.Terminal && r.Output.Path == "" && cmp.Or(r.Output.Format, format.Table) == format.Table {
		return r.showLive(ctx, statement, abort)
	}
	if r.appends() && r.Output.Format == format.XLSX {
		return fault.New(fault.Usage, "one workbook cannot follow another in a stream").WithHint("with -o FILE, each run replaces the file")
	}
	if r.Output.Path == "" {
		term.WatchPipe(ctx, r.Out.File, abort) // between runs too
	}
	return r.print(ctx, statement)
}

// appends reports whether a run follows the one before, where it would otherwise replace it.
func (r *Repeat) appends() bool {
	_, isDescriptor := safefile.Descriptor(r.Output.Path)
	return r.Output.Path == "" || isDescriptor
}

// loop calls once for each run, with its number.
func (r *Repeat) loop(ctx context.Context, once func(run int64) error) error {
	for run := int64(1); ; run++ {
		next := time.Now().Add(r.Every)
		if err := once(run); fault.Voids(err) || err != nil && !r.AllowTruncated {
			return err
		}
		if run == r.Count {
			return nil
		}
		if !interrupt.Sleep(ctx, time.Until(next)) {
			return context.Cause(ctx)
		}
	}
}

func (r *Repeat) showLive(ctx context.Context, statement Statement, abort context.CancelCauseFunc) error {
	runs := newLiveRuns(r.Target)
	screen := startScreen(ctx, r.Console, r.Output, []*live.Table{runs.table}, abort)
	err := r.loop(ctx, func(run int64) error {
		var rows runRows
		err := statement(ctx, &rows)
		screen.Change(func() {
			if !fault.Voids(err) {
				runs.show(rows, fmt.Sprintf("run %d, every %s", run, human.Duration(r.Every)))
				runs.table.Truncated = err != nil
			} else if ctx.Err() == nil {
				runs.table.Stale(fmt.Errorf("run %d failed", run))
			}
		})
		return err
	})
	return cmp.Or(err, screen.Close())
}

func (r *Repeat) print(ctx context.Context, statement Statement) error {
	opts := r.Output
	opts.Atomic = true
	// In these formats a second header would be read as a row, so the runs make one table.
	oneTable := r.appends() && slices.Contains([]format.Name{format.CSV, format.TSV, format.Markdown}, opts.Format)
	var first []result.Column
	return r.loop(ctx, func(run int64) error {
		rows := &printedRun{wantColumns: first}
		err := r.Print(ctx, opts, func(ctx context.Context, out *output.Output) error {
			rows.out = out
			return statement(ctx, rows)
		})
		if fault.Voids(err) {
			return err
		}
		if oneTable {
			first, opts.Style.NoHeader = rows.columns, true
		}
		if r.Err.Terminal {
			r.Println("%s · run %d at %s · %s", human.Count(rows.count, "row"), run, time.Now().Format(time.TimeOnly), r.Target)
		}
		if err != nil && r.AllowTruncated {
			r.Note("run %d: %v", run, err)
		}
		return err
	})
}

// printedRun counts the rows of one run on their way out.
type printedRun struct {
	out         result.Writer
	wantColumns []result.Column // those of a header that is out already, if one is
	columns     []result.Column
	count       int64
}

func (p *printedRun) Begin(columns []result.Column) error {
	if p.columns = columns; p.wantColumns != nil && !slices.Equal(columns, p.wantColumns) {
		return fault.New(fault.Failed, "the columns have changed since the first run, so the rows no longer fit their header")
	}
	return p.out.Begin(columns)
}

func (p *printedRun) Row(row result.Row) error {
	p.count++
	return p.out.Row(row)
}
