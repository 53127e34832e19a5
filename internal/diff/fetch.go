package diff

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"peekq/internal/fault"
	"peekq/internal/result"
	"peekq/internal/sqlstream"
)

const (
	// sampleRows is how many rows arrive before the planner is asked how many
	// more there are. A smaller result costs just the one request.
	sampleRows = 4096
	// frameBytes is about what the protocol adds to each row.
	frameBytes = 50
)

// tooLarge is the error that gives up fetching a result, to compare it by buckets.
type tooLarge struct {
	responseBytes int64 // what one response holds
	rowBytes      int64 // on average
}

func (*tooLarge) Error() string { return "the result is too large for one response" }

// byRows fetches both results and compares them. If mayGiveUp, it returns a
// *tooLarge as soon as one of them is known or expected not to fit.
func (c *comparison) byRows(ctx context.Context, mayGiveUp bool) (*Report, error) {
	var tables [2]result.Table
	var cuts [2]error
	err := c.both(ctx, func(ctx context.Context, side int) error {
		table := &tables[side]
		var w result.Writer = table
		if mayGiveUp {
			w = &sampler{Table: table, estimateRows: func() (float64, error) {
				rows := c.sides[side].estimateRows(ctx)
				return rows, context.Cause(ctx) // the other side may have given up meanwhile
			}}
		}
		switch err := c.sides[side].read(ctx, w); {
		case fault.KindOf(err) != fault.Truncated:
			return err
		case mayGiveUp && table.Len() > 0:
			size := wireBytes(table)
			return &tooLarge{responseBytes: size, rowBytes: size / int64(table.Len())}
		default:
			cuts[side] = c.blame(side, err)
			return nil
		}
	})
	if err != nil {
		return nil, err
	}
	l, err := newLayout([2][]result.Column{tables[left].Columns, tables[right].Columns}, c.opts)
	if err != nil {
		return nil, err
	}
	var sides [2]rows
	for side := range sides {
		sides[side] = rows{table: &tables[side], width: len(l.columns), at: l.positions(side), count: tables[side].Len(), cut: cuts[side] != nil}
	}
	report, err := c.match(ctx, l, sides)
	if report != nil && cmp.Or(cuts[:]...) != nil {
		report.Partial, err = true, cmp.Or(cuts[:]...)
	}
	return report, err
}

// sampler is a table that stops a result which is not expected to fit in a response.
type sampler struct {
	*result.Table
	estimateRows func() (float64, error)
}

func (s *sampler) Row(row result.Row) error {
	if s.Len() == sampleRows {
		rowBytes := wireBytes(s.Table) / sampleRows
		if rows, err := s.estimateRows(); err != nil {
			return err
		} else if rows*float64(rowBytes) > sqlstream.ByteCeiling {
			return &tooLarge{responseBytes: sqlstream.ByteCeiling, rowBytes: rowBytes}
		}
	}
	return s.Table.Row(row)
}

// wireBytes returns about what table's rows took in a response.
func wireBytes(table *result.Table) int64 {
	size := int64(table.Len()) * int64(frameBytes+len(table.Columns))
	for _, row := range table.All() {
		for _, cell := range row {
			size += int64(len(cell))
		}
	}
	return size
}

// estimateRows returns the planner's guess at the result's size, or 0 if the
// server gives none. A wrong guess only costs time.
func (s Side) estimateRows(ctx context.Context) float64 {
	var plan result.Table
	if s.run(ctx, "EXPLAIN "+s.subquery, &plan) != nil || plan.Len() == 0 || len(plan.Columns) == 0 {
		return 0
	}
	_, rest, _ := strings.Cut(plan.At(0, nil)[0].String(), " rows=")
	number, _, _ := strings.Cut(rest, " ")
	rows, _ := strconv.ParseFloat(number, 64)
	return rows
}
