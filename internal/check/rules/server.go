package rules

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"peekq/internal/catalog"
	"peekq/internal/check/report"
	"peekq/internal/fault"
	"peekq/internal/human"
	"peekq/internal/result"
	"peekq/internal/result/value"
	"peekq/internal/sqlstream"
	"peekq/internal/sqltext"
)

// Source is the rows that a server is to judge: those of a table, or of a query.
type Source struct {
	Table  sqltext.TableName
	Where  string
	SQL    string        // one query with no semicolon, in place of Table
	Params []result.Cell // for the $n in Where, SQL and Always

	sqlite bool      // the server is the demo
	now    time.Time // by the client's clock, as in a Stream
}

// Select returns the request for the rows themselves.
func (s Source) Select(limit int64) sqlstream.Request {
	st := s.newStatement()
	return st.request(limit, "SELECT * FROM %s", st.from())
}

// CheckSize reports a test that no request has room for, whatever the table.
func CheckSize(test Test) error {
	switch test.(type) {
	case In, Matches, Always:
		_, err := new(Source).scanRequest([]*finding{{Rule: Rule{Test: test}, t: result.Text}}).Body()
		return err
	default:
		return nil
	}
}

// Remote judges a Source on its server.
type Remote struct {
	Describer // its Columns are the Source's
	// TryGo, if set, starts a statement beside the others if the server may have one more; see errgroup.Group.TryGo.
	TryGo func(func() error) bool

	key    func() []string
	source Source
	server catalog.Runner
}

// Error is the failure of a statement that served only one rule.
type Error struct {
	Rule Rule
	Err  error
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Open asks the server for the Source's columns. If a row offends, key is called for the columns by which people find it.
func (s Source) Open(ctx context.Context, server catalog.Runner, redact func(string) string, key func() []string) (*Remote, error) {
	// The join gives one row and reads none. Only SQLite loses the twentieth digit of a decimal.
	st := s.newStatement()
	probe, err := query(ctx, server, st.request(1, `SELECT 1 + 1e-20 = 1 AS "is sqlite", %s.* FROM (SELECT 1) AS "one row" LEFT JOIN %s ON false`, s.name(), st.relation()), 1)
	if err != nil {
		return nil, err
	}
	s.sqlite, s.now = slices.Contains([]string{"true", "1"}, probe.At(0, nil)[0].String()), time.Now()
	return &Remote{Describer: Describer{Columns: probe.Columns[1:], Redact: redact}, key: key, source: s, server: server}, nil
}

// query runs a statement that gives exactly one row, with at least so many columns.
func query(ctx context.Context, server catalog.Runner, request sqlstream.Request, columns int) (*result.Table, error) {
	table := new(result.Table)
	err := server.Run(ctx, request, table)
	if !fault.Voids(err) && (err != nil || table.Len() != 1 || len(table.Columns) < columns) {
		err = fault.New(fault.Protocol, "want one whole row of %s from the server, got %s of %d",
			human.Count(int64(columns), "value"), human.Count(int64(table.Len()), "row"), len(table.Columns))
	}
	return table, err
}

// counts runs a statement that gives one row of so many counts.
func (r *Remote) counts(ctx context.Context, request sqlstream.Request, n int) ([]int64, error) {
	table, err := query(ctx, r.server, request, n)
	if err != nil {
		return nil, err
	}
	counts := make([]int64, n)
	for i, cell := range table.At(0, nil)[:n] {
		if counts[i], err = strconv.ParseInt(cell.String(), 10, 64); err != nil || counts[i] < 0 {
			return nil, fault.New(fault.Protocol, "want a count from the server, got %s", report.Brief(r.Redact(string(cell))))
		}
	}
	return counts, nil
}

// Judge counts the rows, and returns the rules that they break. One scan serves all the rules
// that look at a single row. References takes a statement, as do Unique without an index and each broken rule's sample.
func (r *Remote) Judge(ctx context.Context, rules []Rule) (rows int64, unmet []report.Mismatch, err error) {
	findings, missing := newFindings(rules, r.Columns, r.Redact)
	if rows, err = r.count(ctx, findings); err != nil {
		return 0, nil, err
	}
	for _, f := range findings {
		if f.broken > 0 && !f.untestable {
			f.samples = r.sampleOffenders(ctx, f)
		}
	}
	return rows, append(missing, mismatches(findings, rows)...), nil
}

// count counts the rows that break each rule, and all the rows.
func (r *Remote) count(ctx context.Context, findings []*finding) (rows int64, err error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var (
		running sync.WaitGroup
		single  []*finding
	)
	start := func(count func(context.Context, *finding) error, f *finding) {
		running.Add(1)
		task := func() error {
			defer running.Done()
			if err := count(ctx, f); err != nil {
				fail(&Error{f.Rule, err})
			}
			return nil
		}
		if r.TryGo == nil || !r.TryGo(task) {
			_ = task()
		}
	}
	keptUnique := sync.OnceValue(func() []string { return r.keptUnique(ctx) })
	for _, f := range findings {
		switch f.Test.(type) {
		case Unique:
			if sortsByValue(f.t) && slices.Contains(keptUnique(), f.Column) {
				single = append(single, f) // all that is left to learn is whether it has a value
			} else {
				start(r.countRepeats, f)
			}
		case References: // a foreign key proves nothing, since replication and restores turn its triggers off
			start(r.countOrphans, f)
		default:
			single = append(single, f)
		}
	}
	if rows, err = r.scan(ctx, single); err != nil {
		fail(err)
	}
	running.Wait()
	return rows, context.Cause(ctx)
}

// keptUnique returns the columns that need no search for repeats. If the server will not say, there are none.
func (r *Remote) keptUnique(ctx context.Context) []string {
	if r.source.SQL != "" || r.source.sqlite {
		return nil
	}
	columns, _ := catalog.New(r.server).KeptUnique(ctx, r.source.Table)
	return columns
}

// sortsByValue reports whether PostgreSQL's own order for t has the equality of value.Equal.
func sortsByValue(t result.TypeID) bool {
	return slices.Contains([]value.Class{value.Numeric, value.Instant, value.UUID}, value.ClassOf(t))
}

func (s *Source) scanRequest(findings []*finding) sqlstream.Request {
	st := s.newStatement()
	counts := []string{"count(*) AS n"}
	for i, f := range findings {
		counts = append(counts, fmt.Sprintf("count(*) FILTER (WHERE %s) AS n%d", st.breaks(f), i))
	}
	return st.request(1, "SELECT %s\nFROM %s", strings.Join(counts, ",\n"), st.from())
}

func (r *Remote) scan(ctx context.Context, findings []*finding) (rows int64, err error) {
	request := r.source.scanRequest(findings)
	_, err = request.Body()
	if refusal, ok := errors.AsType[*sqlstream.RequestError](err); ok && refusal.TooLarge && len(findings) > 1 {
		// Hundreds of rules need more than one request.
		if _, err := r.scan(ctx, findings[:len(findings)/2]); err != nil {
			return 0, err
		}
		return r.scan(ctx, findings[len(findings)/2:])
	}
	counts, err := r.counts(ctx, request, 1+len(findings))
	if err != nil {
		return 0, err
	}
	for i, f := range findings {
		if _, isUnique := f.Test.(Unique); isUnique {
			f.onlyNulls = counts[1+i] == counts[0]
		} else {
			f.broken = counts[1+i]
		}
	}
	return counts[0], nil
}

// distinct returns the value that Unique compares.
func (s *statement) distinct(f *finding) string {
	switch {
	case sortsByValue(f.t):
		return s.operand(f)
	case lacksEquality(f.t):
		return s.standIn(s.column(f.Column), f.t)
	default:
		return s.comparable(s.operand(f), f.t)
	}
}

// distinctAs shows the value of a group that distinct has made, under the column's name.
func (s *statement) distinctAs(f *finding) string {
	shown := s.distinct(f)
	if value.IsGeometric(f.t.ElementOrSelf()) {
		shown = "min(CAST(" + s.column(f.Column) + " AS text))"
	}
	return shown + " AS " + sqltext.QuoteName(f.Column)
}

func (r *Remote) countRepeats(ctx context.Context, f *finding) error {
	st := r.source.newStatement()
	counts, err := r.counts(ctx, st.request(1, "SELECT count(%s) AS n, count(DISTINCT %s) AS different FROM %s", st.operand(f), st.distinct(f), st.from()), 2)
	if err == nil {
		f.broken, f.onlyNulls = counts[0]-counts[1], counts[0] == 0
	}
	return err
}

// countOrphans puts NOT EXISTS in a WHERE, the only place where PostgreSQL makes a join of it.
func (r *Remote) countOrphans(ctx context.Context, f *finding) error {
	st := r.source.newStatement()
	counts, err := r.counts(ctx, st.request(1, "SELECT count(*) AS n FROM %s", st.from(st.breaks(f))), 1)
	if err == nil {
		f.broken = counts[0]
	}
	return err
}
