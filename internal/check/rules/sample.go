package rules

import (
	"context"
	"slices"
	"strings"

	"peekq/internal/check/report"
	"peekq/internal/fault"
	"peekq/internal/result"
	"peekq/internal/sqltext"
)

// A suite cannot choose a table's columns as it can a query's, and a report may be read
// by people who may not read the table. So a sample has only the key and what the rule names.

// Sample returns the first few rows of the Source.
func (r *Remote) Sample(ctx context.Context) []report.Sample {
	return r.sample(ctx, r.source.newStatement(), r.namedIn(r.source.Where), nil)
}

func (r *Remote) sampleOffenders(ctx context.Context, f *finding) []report.Sample {
	st := r.source.newStatement()
	switch test := f.Test.(type) {
	case Unique:
		return r.fetch(ctx, st, nil, "SELECT "+st.distinctAs(f)+`, count(*) AS "number of rows" FROM `+
			st.from()+" GROUP BY "+st.distinct(f)+" HAVING count("+st.operand(f)+") > 1 ORDER BY 2 DESC, 1")
	case Always:
		return r.sample(ctx, st, r.namedIn(string(test)), f)
	default:
		return r.sample(ctx, st, []string{f.Column}, f)
	}
}

// namedIn returns the columns that a condition mentions.
func (r *Remote) namedIn(sql string) (names []string) {
	for token := range sqltext.Tokens(sql) {
		name := token.Name()
		if slices.ContainsFunc(r.Columns, func(c result.Column) bool { return c.Name == name }) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// sample selects the named columns and the key, of the rows that break f, or of any if f is nil.
func (r *Remote) sample(ctx context.Context, st *statement, names []string, f *finding) []report.Sample {
	var conditions, order []string
	if f != nil {
		conditions = append(conditions, st.breaks(f))
	}
	key := r.key()
	for _, name := range key {
		order = append(order, st.column(name))
	}
	for _, column := range r.Columns {
		// A query's own columns were chosen by the suite.
		if shown := slices.Contains(key, column.Name) || st.SQL != ""; shown && !slices.Contains(names, column.Name) {
			names = append(names, column.Name)
		}
	}
	if names == nil {
		return nil
	}
	for i, name := range names {
		names[i] = st.column(name)
	}
	sql := "SELECT " + strings.Join(names, ", ") + " FROM " + st.from(conditions...)
	if order != nil {
		sql += " ORDER BY " + strings.Join(order, ", ")
	}
	return r.fetch(ctx, st, f, sql)
}

// fetch describes the first rows of a statement. The verdict is known by now, so a failure only costs the sample.
func (r *Remote) fetch(ctx context.Context, st *statement, f *finding, sql string) (samples []report.Sample) {
	var table result.Table
	if err := r.server.Run(ctx, st.request(ShownRows, "%s LIMIT %d", sql, ShownRows), &table); fault.Voids(err) {
		return []report.Sample{{Text: "the rows could not be fetched: " + report.Brief(r.Redact(err.Error()))}}
	}
	describer := Describer{Columns: table.Columns, Redact: r.Redact}
	for _, row := range table.All() {
		text := describer.Describe(row)
		if f != nil && len(row) > 0 {
			text = describer.offender(row, 0, f.note(row[0]))
		}
		samples = append(samples, report.Sample{Text: text})
	}
	return samples
}
