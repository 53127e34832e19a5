package suite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"

	"peekq/internal/check/report"
	"peekq/internal/diff"
	"peekq/internal/fault"
	"peekq/internal/human"
	"peekq/internal/result"
	"peekq/internal/sqlstream"
)

// shownDifferences is how many a failed comparison lists.
const shownDifferences = 10

// side returns the check's result on one server, for a comparison.
func (a *attempt) side(server *querier) diff.Side {
	if a.cube != nil {
		return diff.Stored(server.Target(), func(ctx context.Context, w result.Writer) error { return a.read(ctx, server, w) })
	}
	request := a.statement()
	side := diff.Server(server.Target(), request.SQL, func(ctx context.Context, sql string, w result.Writer) error {
		return server.Run(ctx, sqlstream.Request{SQL: sql, Params: request.Params, Limit: request.Limit}, w)
	})
	side.Label, side.Limited = server.Profile, request.Limit != sqlstream.AllRows
	return side
}

// comparison returns the check's options. A table's key defaults to its primary key, unless that is ignored.
func (a *attempt) comparison() diff.Options {
	opts := a.want.comparison
	if opts.Key, opts.IsPrimaryKey = a.key(), opts.Key == nil; opts.Check() != nil {
		opts.Key = nil
	}
	return opts
}

// otherConnection is where same_as leads. A tenant that the check runs for is compared with the same one there.
func (c *Check) otherConnection() Connection {
	other := c.connection
	other.Profile = c.expect.sameAs.want
	return other
}

func (a *attempt) compareWithServer(ctx context.Context) error {
	other := &querier{Session: a.runner.sessions[a.otherConnection()], dbRead: a.dbRead, onRead: a.server.onRead}
	m := report.Mismatch{Assertion: "same_as", Line: a.want.sameAs.line, Expected: "the same result as on " + other.Target()}
	found, err := diff.Compare(ctx, a.side(a.server), a.side(other), a.comparison())
	return a.judgeComparison(m, found, err)
}

func (a *attempt) compareWithSnapshot(ctx context.Context) error {
	m := report.Mismatch{Assertion: "snapshot", Line: a.want.snapshot.line, Expected: "the result in " + a.snapshot}
	// Checks may share a snapshot. The first to come writes it, and the others are compared with it.
	if a.runner.UpdateSnapshots && !a.runner.updated[a.snapshot] {
		return a.updateSnapshot(ctx, m)
	}
	stored, err := diff.ReadSnapshot(a.snapshot)
	if errors.Is(err, fs.ErrNotExist) {
		m.Actual, m.Hint = "there is no such file", "write it with --update-snapshots, read it, and commit it"
		a.fail(m)
		return nil
	} else if err != nil {
		return err
	}
	if m.Hint = "if the change is meant, run with --update-snapshots"; a.runner.UpdateSnapshots {
		m.Hint = "another check of this run wrote that file; for one file each, put ${tenant} in its name"
	}
	found, err := diff.Compare(ctx, a.side(a.server), stored.Side("the snapshot"), a.comparison())
	return a.judgeComparison(m, found, err)
}

func (a *attempt) updateSnapshot(ctx context.Context, m report.Mismatch) error {
	if a.mismatches != nil || a.wrongServer() != "" {
		a.leaveOut("snapshot: %s was left as it is, since the check failed", a.snapshot)
		return nil
	}
	written, err := diff.UpdateSnapshot(ctx, a.snapshot, a.side(a.server), a.comparison())
	if err != nil {
		return a.judgeComparison(m, nil, err)
	}
	if a.runner.updated[a.snapshot] = true; written {
		a.leaveOut("snapshot: %s was written from this result", a.snapshot)
	}
	return nil
}

// judgeComparison records m unless the two sides are the same. It returns an error that is not the comparison's to judge.
func (a *attempt) judgeComparison(m report.Mismatch, found *diff.Report, err error) error {
	side, _ := errors.AsType[*diff.SideError](err)
	queryErr, _ := errors.AsType[*sqlstream.QueryError](err)
	switch kind := fault.KindOf(err); {
	case err == nil && found.Same():
		if found.NoRows() && m.Assertion != "values" && !a.want.rows.stated() {
			a.leaveOut("%s, on any row, since both sides are empty", m.Assertion)
		}
		return nil
	case err == nil:
		m.Actual = found.Counts()
	case kind == fault.Truncated:
		m.Actual, m.Hint = "no whole result to compare: "+err.Error(), "select fewer rows or columns, or remove the check's limit"
	case kind == fault.Usage, // a key is repeated, or names no column
		kind == fault.Failed && side != nil && side.Right && (queryErr == nil || !isRetryable(queryErr)):
		m.Actual, m.Hint = a.quote(err.Error()), ""
	default:
		return err
	}
	if found != nil {
		m.Rows = report.Lines(found.Lines(shownDifferences, a.redact))
	}
	a.fail(m)
	return nil
}

// judgeValues compares a result with the rows that the suite lists: by key if it gives one, and otherwise in order.
func (a *attempt) judgeValues(ctx context.Context, got *result.Table, s size) error {
	rows := a.want.values.want
	if !a.want.values.stated() {
		return nil
	}
	m := report.Mismatch{Assertion: "values", Line: a.want.values.line, Expected: "exactly the " + rowCount(int64(len(rows))) + " given"}
	want := &result.Table{Columns: got.Columns}
	for i, literals := range rows {
		if len(literals) != len(got.Columns) {
			m.Actual = fmt.Sprintf("%s, but row %d gives %s", human.Count(int64(len(got.Columns)), "column"), i+1, human.Count(int64(len(literals)), "value"))
			break
		}
		row := make(result.Row, len(literals))
		for i, literal := range literals {
			row[i] = literal.Cell(got.Columns[i].Type)
		}
		want.Add(row)
	}
	if s.truncation != nil {
		m.Actual = s.String()
	}
	if m.Actual != "" {
		a.fail(m)
		return nil
	}

	compare := func(got, want *result.Table, opts diff.Options) (*diff.Report, error) {
		return diff.Compare(ctx, diff.InMemory("the result", got), diff.InMemory("the suite", want), opts)
	}
	opts := a.want.comparison
	anyOrder, err := compare(got, want, opts)
	if err != nil || opts.Key != nil {
		return a.judgeComparison(m, anyOrder, err)
	}
	opts.Key = []string{"row"}
	for slices.ContainsFunc(got.Columns, func(c result.Column) bool { return c.Name == opts.Key[0] }) {
		opts.Key[0] += "_"
	}
	inOrder, err := compare(numbered(got, opts.Key[0]), numbered(want, opts.Key[0]), opts)
	// One missing row shifts all that follow, and one wrong cell is two rows in any order. The shorter account is the clearer.
	length := func(r *diff.Report) int { return len(r.Lines(2*shownDifferences, a.redact)) }
	switch {
	case err != nil || inOrder.Same():
	case anyOrder.Same():
		m.Hint = "the rows are the same, in another order; add ORDER BY, or name a key"
	case length(anyOrder) < length(inOrder):
		return a.judgeComparison(m, anyOrder, nil)
	}
	return a.judgeComparison(m, inOrder, err)
}

// numbered returns a copy of table with one more column, which counts its rows from 1.
func numbered(table *result.Table, name string) *result.Table {
	copied := &result.Table{Columns: append([]result.Column{{Name: name, Type: result.Int4}}, table.Columns...)}
	for i, row := range table.All() {
		copied.Add(append(result.Row{strconv.AppendInt(nil, int64(i+1), 10)}, row...))
	}
	return copied
}
