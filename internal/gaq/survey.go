package gaq

import (
	"context"
	"errors"
	"io"
	"slices"

	"peekq/internal/fault"
	"peekq/internal/gaq/arrowjson"
	"peekq/internal/result"
	"peekq/internal/result/value"
)

// recorded is what a recording shows of one query.
type recorded struct {
	id      string
	columns []result.Column // of all its messages, each once
	isLevel map[string]bool // by column; false until a delta has shown it
	deltas  bool
	failure string // the latest
}

// QueriesIn works out a recording's queries, named by their ids, since it holds
// no requests. A delta shows which columns are levels. For a query with none,
// the numbers that end its columns are taken for measures, and guessed is set.
func QueriesIn(ctx context.Context, recording io.Reader) (queries []Query, guessed bool, err error) {
	var s survey
	if err := s.read(ctx, recording); len(s.found) == 0 || ctx.Err() != nil {
		return nil, false, err
	}
	// Any damage further on is for Replay to report, after the epochs before it.
	for _, q := range s.found {
		measures, ok := q.measures()
		if !ok {
			return nil, false, fault.New(fault.Usage, "cannot tell the measures from the levels among %s: the recording has no delta", ColumnNames(q.columns)).
				WithHint("name the measures with --measure, or give the -f file that it was saved with")
		}
		queries = append(queries, Query{Name: q.id, Measures: measures})
		guessed = guessed || !q.deltas && len(measures) > 0
	}
	return queries, guessed, nil
}

// survey is what a recording has shown so far.
type survey struct {
	found []*recorded

	// These are of the current publisher.
	publisher  string
	byID       map[string]*recorded
	subscribed int         // queries
	failed     []*recorded // in the order in which they subscribe again
	again      bool        // one has, which it does only after all the queries have subscribed once
}

func (s *survey) read(ctx context.Context, recording io.Reader) error {
	for stream := arrowjson.NewReader(recording, nil); ctx.Err() == nil; {
		m, err := readMessage(stream)
		if errors.Is(err, io.EOF) {
			return violation("the recording is empty") // matters only if nothing was found
		}
		if err != nil {
			return err
		}
		if s.byID == nil || m.startsPublisher(s.publisher) {
			*s = survey{found: s.found, publisher: m.publisherID, byID: map[string]*recorded{}}
		}
		if s.byID[m.queryID] == nil {
			if m.queryID == "" && len(s.byID) > 0 {
				continue
			}
			s.byID[m.queryID] = s.queryOfNewID(m)
		}
		if q := s.byID[m.queryID]; m.failure == nil {
			q.note(m)
		} else if q.failure = m.failure.Error(); !slices.Contains(s.failed, q) {
			s.failed = append(s.failed, q)
		}
	}
	return context.Cause(ctx)
}

func (s *survey) queryOfNewID(m *Message) *recorded {
	if len(s.failed) > 0 && (s.again || s.failed[0].resembles(m)) {
		q := s.failed[0]
		s.failed, s.again = s.failed[1:], true
		return q
	}
	if s.subscribed++; s.subscribed > len(s.found) {
		s.found = append(s.found, &recorded{id: m.queryID, isLevel: map[string]bool{}})
	}
	return s.found[s.subscribed-1]
}

// resembles reports whether m has the columns or the failure that q had.
func (q *recorded) resembles(m *Message) bool {
	if m.failure != nil {
		return m.failure.Error() == q.failure
	}
	return len(q.columns) == len(m.Columns) && !slices.ContainsFunc(q.columns, func(c result.Column) bool { return !m.carries(c.Name) })
}

func (q *recorded) note(m *Message) {
	telling := !m.FullRefresh && slices.ContainsFunc(m.Columns, func(c arrowjson.Column) bool { return c.Delta })
	q.deltas = q.deltas || telling
	for _, column := range m.Columns {
		level, known := q.isLevel[column.Name]
		if !known {
			q.columns = append(q.columns, column.Column)
		}
		q.isLevel[column.Name] = level || telling && !column.Delta
	}
}

func (q *recorded) measures() (measures []string, ok bool) {
	if q.deltas {
		for _, column := range q.columns {
			if !q.isLevel[column.Name] {
				measures = append(measures, column.Name)
			}
		}
		return measures, true
	}
	first := len(q.columns)
	for ; first > 0 && mayBeMeasure(q.columns[first-1].Type); first-- {
		measures = append(measures, q.columns[first-1].Name)
	}
	slices.Reverse(measures)
	// An integer before other measures may as well be a year.
	return measures, len(q.columns) == 0 || len(measures) == 1 || len(measures) > 1 && q.columns[first].Type != result.Int8
}

// mayBeMeasure reports whether t is a number or a vector.
func mayBeMeasure(t result.TypeID) bool {
	_, isVector := t.Element()
	return isVector || value.ClassOf(t) == value.Numeric
}
