package suite

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"peekq/internal/catalog"
	"peekq/internal/check/report"
	"peekq/internal/check/rules"
	"peekq/internal/fault"
	"peekq/internal/human"
	"peekq/internal/result"
	"peekq/internal/sqlstream"
	"peekq/internal/watch"
)

// attempt runs a check once.
type attempt struct {
	*Check
	verdict
	runner *Runner
	server *querier
	// table returns the catalogue's entry for the check's table. It asks once.
	table func() (*catalog.Table, error)
}

// errLate ends an attempt that has passed its within.
var errLate = errors.New("within has passed")

func (r *Runner) attempt(ctx context.Context, check *Check) report.Result {
	onRead, cancel := func() {}, func() {}
	if timeout := cmp.Or(check.timeout, r.Timeout); timeout > 0 {
		ctx, cancel = withTimeout(ctx, timeout)
	} else if r.IdleTimeout > 0 && check.cube == nil {
		ctx, onRead, cancel = withIdleTimeout(ctx, r.IdleTimeout)
	} else if r.IdleTimeout > 0 { // a cube's first view is read as one piece
		ctx, cancel = withTimeout(ctx, r.IdleTimeout)
	}
	defer cancel()
	start, within := time.Now(), check.expect.within
	if within.stated() {
		var cancel func()
		ctx, cancel = context.WithTimeoutCause(ctx, within.want, errLate)
		defer cancel()
	}

	a := &attempt{Check: check, runner: r, verdict: verdict{want: &check.expect, redact: r.Console.Redact}}
	a.written = []string{check.request.SQL, check.source.Where}
	for _, rule := range check.expect.rules {
		if sql, ok := rule.Test.(rules.Always); ok {
			a.written = append(a.written, string(sql))
		}
	}
	a.server = &querier{Session: r.sessions[check.connection], dbRead: check.dbRead, onRead: onRead}
	a.table = sync.OnceValues(func() (*catalog.Table, error) { return catalog.New(a.server).Table(ctx, check.source.Table.String()) })
	err := a.examine(ctx)
	elapsed := time.Since(start)

	late := report.Mismatch{Assertion: "within", Line: within.line, Expected: "at most " + human.Duration(within.want)}
	switch {
	case err != nil && errors.Is(context.Cause(ctx), errLate):
		late.Actual, err = "no whole answer by then", nil
		a.leaveOut("the answer itself, which was not waited for")
	case err != nil:
		err = a.judgeFailure(err)
	case within.stated() && elapsed > within.want:
		late.Actual = elapsed.Round(time.Microsecond).String()
	case check.expect.none:
		a.leaveOut("the result: the check has no expect, so it only had to complete")
	}
	if late.Actual != "" {
		a.fail(late)
	}
	if by := a.wrongServer(); by != "" {
		a.fail(report.Mismatch{Assertion: "served_by", Line: a.want.servedBy.line, Expected: string(a.want.servedBy.want), Actual: string(by)})
	}
	for _, warning := range a.server.warnings {
		a.leaveOut("%s", warning)
	}

	result := report.Result{
		Group: check.file, Name: check.name, Line: check.line, Target: a.server.Target(),
		RequestID: a.server.requestID, Elapsed: elapsed, WarnOnly: check.warnOnly, Err: err,
	}
	if check.oneOfMany {
		result.Tenant = check.connection.Tenant
	}
	if err == nil {
		slices.SortStableFunc(a.mismatches, func(a, b report.Mismatch) int { return a.Line - b.Line })
		result.Mismatches, result.NotChecked = a.mismatches, a.notChecked
	}
	return result
}

// wrongServer names a database that has answered against served_by, or is empty.
func (a *attempt) wrongServer() sqlstream.ServedBy {
	for _, by := range a.server.servedBy {
		if a.want.servedBy.stated() && by != a.want.servedBy.want {
			return by
		}
	}
	return ""
}

// examine judges the check's result. Its error is whatever left it without one.
func (a *attempt) examine(ctx context.Context) error {
	e := a.want
	var err error
	// A comparison reads the result for itself. A snapshot is written only once served_by is known to hold.
	judgeFirst := e.rows.stated() || e.columns.stated() || e.rules != nil || e.values.stated() || e.servedBy.stated() && a.runner.UpdateSnapshots
	switch {
	case !judgeFirst && e.comparesElsewhere():
	case a.isTable():
		err = a.examineTable(ctx)
	default:
		err = a.examineStream(ctx)
	}
	if err == nil && e.sameAs.stated() {
		err = a.compareWithServer(ctx)
	}
	if err == nil && e.snapshot.stated() {
		err = a.compareWithSnapshot(ctx)
	}
	return err
}

// read gives the check's rows on one server to w.
func (a *attempt) read(ctx context.Context, server *querier, w result.Writer) error {
	if a.cube == nil {
		return server.Run(ctx, a.statement(), w)
	}
	return watch.FirstView(ctx, server.Session, *a.cube, w, func(warning error) {
		server.mu.Lock()
		defer server.mu.Unlock()
		server.warnings = append(server.warnings, warning.Error())
	})
}

// statement returns the request for the rows of a query or a table.
func (d *definition) statement() sqlstream.Request {
	if d.isTable() {
		return d.source.Select(sqlstream.AllRows)
	}
	return d.request
}

// examineStream judges rows as they arrive. What it saw counts only if the result's end commits them.
func (a *attempt) examineStream(ctx context.Context) error {
	e := a.want
	onServer := slices.DeleteFunc(slices.Clone(e.rules), func(r rules.Rule) bool { return !r.NeedsServer() })
	j := &judge{rules: slices.DeleteFunc(slices.Clone(e.rules), rules.Rule.NeedsServer), keep: e.values.stated()}
	j.Redact = a.redact
	err := a.read(ctx, a.server, j)
	if fault.Voids(err) {
		return err
	}
	s := size{seen: j.seen}
	s.truncation, _ = errors.AsType[*sqlstream.Truncation](err)
	a.judgeAnswer(s)
	a.judgeColumns(j.Columns, nil)
	a.judgeSize(s, func() []report.Sample { return j.first })
	a.fail(j.stream.Mismatches()...)
	if err := a.judgeValues(ctx, &j.kept, s); err != nil || len(onServer) == 0 {
		return err
	}
	remote, err := a.openRemote(ctx)
	if err != nil {
		return err
	}
	_, unmet, err := remote.Judge(ctx, onServer)
	// The stream has already named a column that is missing.
	a.fail(slices.DeleteFunc(unmet, func(m report.Mismatch) bool {
		return slices.ContainsFunc(a.mismatches, func(known report.Mismatch) bool { return known.Assertion == m.Assertion })
	})...)
	return err
}

// judge is the result.Writer that a check's rows stream through.
type judge struct {
	rules.Describer
	rules []rules.Rule
	keep  bool // the rows are needed whole

	stream *rules.Stream
	seen   int64
	first  []report.Sample
	kept   result.Table
}

func (j *judge) Begin(columns []result.Column) error {
	j.Columns = columns
	j.stream = rules.NewStream(j.rules, j.Describer)
	return j.kept.Begin(columns)
}

func (j *judge) Row(row result.Row) error {
	if j.seen++; j.seen <= rules.ShownRows {
		j.first = append(j.first, report.Sample{Number: j.seen, Text: j.Describe(row)})
	}
	if j.stream.Row(row); j.keep {
		return j.kept.Row(row)
	}
	return nil
}

func (a *attempt) openRemote(ctx context.Context) (*rules.Remote, error) {
	remote, err := a.source.Open(ctx, a.server, a.redact, a.primaryKey)
	if err == nil {
		remote.TryGo = a.runner.jobs.TryGo // so a check borrows the places that no other is using
	}
	return remote, err
}

// primaryKey is nil if the check is on no table, or if the catalogue does not give the table one.
func (a *attempt) primaryKey() []string {
	if !a.isTable() {
		return nil
	}
	table, err := a.table()
	if err != nil {
		return nil
	}
	return table.PrimaryKey
}

// examineTable has the server judge the rows.
func (a *attempt) examineTable(ctx context.Context) error {
	e := a.want
	remote, err := a.openRemote(ctx)
	if err != nil {
		return err
	}
	declared := map[string]string{}
	if slices.ContainsFunc(e.columns.want.types, columnType.needsCatalog) {
		table, err := a.table()
		if err != nil {
			return err
		}
		for _, column := range table.Columns {
			declared[column.Name] = column.Type
		}
	}
	a.judgeColumns(remote.Columns, declared)
	if e.columns.stated() && !e.rows.stated() && e.rules == nil && !e.values.stated() && a.source.Where == "" {
		return nil // a large table need not be counted for this
	}
	rows, unmet, err := remote.Judge(ctx, e.rules)
	if err != nil {
		return err
	}
	a.judgeAnswer(size{seen: rows})
	a.judgeSize(size{seen: rows}, func() []report.Sample { return remote.Sample(ctx) })
	if a.fail(unmet...); !e.values.stated() {
		return nil
	}
	var table result.Table
	if err = a.read(ctx, a.server, &table); fault.Voids(err) {
		return err
	}
	s := size{seen: int64(table.Len())}
	s.truncation, _ = errors.AsType[*sqlstream.Truncation](err)
	return a.judgeValues(ctx, &table, s)
}
