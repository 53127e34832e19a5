// Package diff compares two results by type, with a key or as multisets, and
// keeps snapshots to compare with. Start at Compare.
package diff

import (
	"context"
	"errors"
	"runtime"

	"golang.org/x/sync/errgroup"

	"peekq/internal/fault"
	"peekq/internal/result"
	"peekq/internal/sqltext"
)

// The indexes of whatever comes in pairs.
const (
	left = iota
	right
)

// Run sends SQL to one server, with the statement's parameters, and gives the
// rows to w. It is called from several goroutines at once.
type Run func(ctx context.Context, sql string, w result.Writer) error

// Side is one of the two results.
type Side struct {
	Name    string
	Label   string // a short name, if the two sides have some
	Limited bool   // the user gave a row limit, so a result that it cuts stays cut

	read     func(context.Context, result.Writer) error
	run      Run
	subquery string // empty unless run can be asked other questions about the result
	snapshot *Snapshot
}

// Server returns the side that run gives for sql. A large result takes more
// requests, each with sql as a subquery.
func Server(name, sql string, run Run) Side {
	subquery, _ := sqltext.Subquery(sql) // the server has the last word on SQL that this refuses
	return Side{Name: name, run: run, subquery: subquery, read: func(ctx context.Context, w result.Writer) error { return run(ctx, sql, w) }}
}

// Stored returns the side that read gives, such as a saved stream.
func Stored(name string, read func(context.Context, result.Writer) error) Side {
	return Side{Name: name, read: read}
}

// InMemory returns the side that is in table.
func InMemory(name string, table *result.Table) Side {
	return Stored(name, func(_ context.Context, w result.Writer) error { return result.Copy(w, table.Rows()) })
}

func (s Side) canHash() bool    { return s.subquery != "" && !s.Limited }
func (s Side) isSnapshot() bool { return s.snapshot != nil && s.snapshot.table.Columns != nil }

// SideError says which side an error came from. It has the kind of that error.
type SideError struct {
	Name  string
	Right bool
	Err   error
}

func (e *SideError) Error() string {
	if e.Right {
		return "right side, " + e.Name + ": " + e.Err.Error()
	}
	return "left side, " + e.Name + ": " + e.Err.Error()
}

func (e *SideError) Unwrap() error { return e.Err }

// Options say what counts as a difference.
type Options struct {
	Key       []string // the columns that name a row; without any, rows are a multiset
	Ignore    []string
	Tolerance string // the most that two equal numbers may be apart, as a decimal; keys get none

	IsPrimaryKey bool // the left side's database keeps Key unique
}

// comparison is one call of Compare.
type comparison struct {
	sides [2]Side
	opts  Options
}

// Compare reads both sides at once, and returns their differences.
//
// The error is nil only if both were compared whole. With one of kind
// fault.Truncated, the report has the differences that the rows at hand prove.
// With any other there is no report.
func Compare(ctx context.Context, leftSide, rightSide Side, opts Options) (*Report, error) {
	if err := opts.Check(); err != nil {
		return nil, err
	}
	c := &comparison{sides: [2]Side{leftSide, rightSide}, opts: opts}
	report, err := c.compare(ctx)
	if err == nil && report.needsConfirming() {
		return c.confirm(ctx, report)
	}
	return report, err
}

// compare fetches both results if they fit in a response, and otherwise goes by buckets.
func (c *comparison) compare(ctx context.Context) (*Report, error) {
	report, err := c.byRows(ctx, c.sides[left].canHash() && c.sides[right].canHash())
	size, isLarge := errors.AsType[*tooLarge](err)
	if !isLarge {
		return report, err
	}
	runtime.GC() // or the rows just dropped would stay beside the next ones
	report, err = c.byBuckets(ctx, *size)
	if _, isRefused := errors.AsType[*cannotHash](err); !isRefused {
		return report, err
	}
	refusal := err
	if report, err = c.byRows(ctx, false); fault.KindOf(err) == fault.Truncated {
		err = fault.Wrap(fault.Truncated, err).WithHint("comparing by hashes, which needs PostgreSQL 11 or later, failed too: %v", refusal)
	}
	return report, err
}

// both runs step for the two sides at once. The first to fail stops the other.
func (c *comparison) both(ctx context.Context, step func(ctx context.Context, side int) error) error {
	group, groupCtx := errgroup.WithContext(ctx)
	for side := range c.sides {
		group.Go(func() error { return c.blame(side, step(groupCtx, side)) })
	}
	err := group.Wait()
	if cause := context.Cause(ctx); err != nil && cause != nil {
		return cause // a signal or a deadline is neither side's fault
	}
	return err
}

func (c *comparison) blame(side int, err error) error {
	if err == nil {
		return nil
	}
	return &SideError{Name: c.sides[side].Name, Right: side == right, Err: err}
}
