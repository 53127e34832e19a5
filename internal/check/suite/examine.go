package suite

import (
	"context"
	"errors"
	"slices"

	"peekq/internal/check/report"
	"peekq/internal/check/rules"
	"peekq/internal/fault"
	"peekq/internal/result"
	"peekq/internal/sqlstream"
	"peekq/internal/watch"
)

// examine judges the check's result. Its error is whatever left it without one.
func (a *attempt) examine(ctx context.Context) error {
	e := a.want
	var err error
	// A comparison reads the result for itself. A snapshot is written only once served_by is known to hold.
	judgeFirst := e.rows.stated() || e.columns.stated() || e.rules != nil || e.values.stated() || e.servedBy.stated() && a.runner.UpdateSnapshots
	switch {
	case !judgeFirst && e.comparesElsewhere():
	case a.judgedByServer():
		err = a.examineOnServer(ctx)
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
	j := &judge{rules: e.rules, keep: e.values.stated()}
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
	return a.judgeValues(ctx, &j.kept, s)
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

// key returns the columns that name a row: those that the check gives, or else the table's primary key, if any.
func (a *attempt) key() []string {
	if given := a.want.comparison.Key; given != nil || !a.isTable() {
		return given
	}
	table, err := a.table()
	if err != nil {
		return nil
	}
	return table.PrimaryKey
}

// examineOnServer has the server judge the rows.
func (a *attempt) examineOnServer(ctx context.Context) error {
	e := a.want
	remote, err := a.source.Open(ctx, a.server, a.redact, a.key)
	if err != nil {
		return err
	}
	remote.TryGo = a.runner.jobs.TryGo // so a check borrows the places that no other is using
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
	if key := e.comparison.Key; key != nil && !e.compares() {
		unmet, err := remote.JudgeKey(ctx, key, e.keyLine)
		if a.fail(unmet...); err != nil {
			return err
		}
	}
	if e.columns.stated() && !e.rows.stated() && e.rules == nil && !e.values.stated() && a.source.Where == "" {
		return nil // a large table need not be counted for this
	}
	rows, unmet, err := remote.Judge(ctx, e.rules)
	if err != nil {
		return err
	}
	if rows == 0 && e.comparison.Key != nil && e.rules == nil && !e.compares() && !e.rows.stated() {
		a.leaveOut("key, since there are no rows")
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
