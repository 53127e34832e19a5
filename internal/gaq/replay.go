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

// Replay reads a recording in place of a server. Its queries must be in the order in
// which they were subscribed. It returns nil if the recording ends between epochs.
func (s *Subscriber) Replay(ctx context.Context, recording io.Reader) error {
	stream := arrowjson.NewReader(recording, nil)
	var r *router
	var publisher string
	for ctx.Err() == nil {
		m, err := readMessage(stream)
		switch {
		case errors.Is(err, io.EOF) && r == nil:
			return violation("the recording is empty")
		case errors.Is(err, io.EOF):
			if half := r.unfinished(); half != nil {
				return violation("the recording ends inside an epoch: %w", half)
			}
			return nil
		case err != nil:
			return err
		case r == nil || m.startsPublisher(publisher):
			r, publisher = s.newRouter(r != nil), m.publisherID
		}
		r.nextQuery()
		if m.failure == nil && r.queryOf(m) < 0 {
			return fault.New(fault.Usage, "the recording has more queries than the %d given", len(s.Queries)).
				WithHint("replay it with the -f file that it was saved with, or without --measure")
		}
		if err := r.route(m); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

// startsPublisher reports whether m follows a reconnection.
func (m *Message) startsPublisher(current string) bool {
	return m.publisherID != current && m.publisherID != ""
}

// recorded is what a recording shows of one query.
type recorded struct {
	id      string
	columns []result.Column // of all its messages, each once
	isLevel map[string]bool // by column; false until a delta has shown it
	deltas  bool
}

// QueriesIn works out a recording's queries, named by their ids, since it holds
// no requests. A delta shows which columns are levels. For a query with none,
// the numbers that end its columns are taken for measures, and guessed is set.
func QueriesIn(ctx context.Context, recording io.Reader) (queries []Query, guessed bool, err error) {
	found, err := survey(ctx, recording)
	if len(found) == 0 || ctx.Err() != nil {
		return nil, false, err
	}
	// Any damage further on is for Replay to report, after the epochs before it.
	for _, q := range found {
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

func survey(ctx context.Context, recording io.Reader) ([]*recorded, error) {
	var found []*recorded
	var publisher string
	var index map[string]int // by the ids of the current publisher
	for stream := arrowjson.NewReader(recording, nil); ctx.Err() == nil; {
		m, err := readMessage(stream)
		if errors.Is(err, io.EOF) {
			err = violation("the recording is empty") // matters only if nothing was found
		}
		if err != nil {
			return found, err
		}
		if index == nil || m.startsPublisher(publisher) {
			index, publisher = map[string]int{}, m.publisherID
		}
		if _, ok := index[m.queryID]; !ok {
			if m.queryID == "" && len(index) > 0 {
				continue
			}
			if index[m.queryID] = len(index); len(index) > len(found) {
				found = append(found, &recorded{id: m.queryID, isLevel: map[string]bool{}})
			}
		}
		if m.failure == nil {
			found[index[m.queryID]].note(m)
		}
	}
	return nil, context.Cause(ctx)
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
	for ; first > 0 && (value.ClassOf(q.columns[first-1].Type) == value.Numeric || q.columns[first-1].Type == result.JSON); first-- {
		measures = append(measures, q.columns[first-1].Name)
	}
	slices.Reverse(measures)
	// An integer before other measures may as well be a year.
	return measures, len(q.columns) == 0 || len(measures) == 1 || len(measures) > 1 && q.columns[first].Type != result.Int8
}
