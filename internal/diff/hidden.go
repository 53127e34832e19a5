package diff

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"peekq/internal/fault"
	"peekq/internal/result"
	"peekq/internal/result/value"
	"peekq/internal/sqlstream"
	"peekq/internal/sqltext"
)

// A response hides some differences. JSON's null arrives as NULL, and from a
// service on node-postgres so do NaN and the infinities. An array loses its
// subscripts. So before two sides are called the same, each is asked whether it
// has such a value. If one does, they are compared again, with one more column
// for each that may hide one. A snapshot keeps those columns, and a saved stream cannot.

// hiddenSQL returns SQL for the text of what a response may hide about cell, which is NULL
// if that is nothing. It returns "" if no value of the column could be taken for another.
func hiddenSQL(cell string, t result.TypeID, hasNull func() bool) string {
	when := func(test, text string) string { return "CASE WHEN " + test + " THEN " + text + " END" }
	switch element, isArray := t.Element(); {
	case isArray:
		subscripts := when("replace(array_dims("+cell+"), '[1:', '') LIKE '%:%'", "array_dims("+cell+")")
		if each := hiddenSQL("e", element, hasNull); each != "" {
			elements := "(SELECT string_agg(n || '=' || " + each + ", ' ' ORDER BY n) FROM unnest(" + cell + ") WITH ORDINALITY AS u (e, n))"
			return "NULLIF(concat_ws(' ', " + subscripts + ", " + elements + "), '')"
		}
		return subscripts
	case value.ClassOf(t) == value.JSON && hasNull():
		return when(t.String()+"_typeof("+cell+") = 'null'", "'null'")
	case value.ClassOf(t) == value.Instant && hasNull():
		return when("NOT isfinite("+cell+")", cell+"::text")
	case (t == result.Float4 || t == result.Float8) && hasNull():
		return when(cell+" IN ('NaN', 'Infinity', '-Infinity')", cell+"::text")
	default:
		return ""
	}
}

// hasNull reports whether column i has a NULL, or an array with one, in a row at hand.
// The left's rows tell, since only those that have matched the right's can hide a difference.
func (m *matcher) hasNull(i int) bool {
	_, isArray := m.columns[i].Type.Element()
	for l := range m.first {
		if cell := m.get(l)[i]; cell.IsNull() || isArray && bytes.Contains(cell, []byte("null")) {
			return true
		}
	}
	return false
}

// revealed is a side's compared columns, followed by what they hide.
type revealed struct {
	Side
	hidesAny func(context.Context) (bool, error)
}

// reveal returns nil if the side, whose rows m has matched, can hide nothing or cannot be asked.
func (s Side) reveal(m *matcher, side int) *revealed {
	if s.subquery == "" && !s.isSnapshot() {
		return nil
	}
	var columns, extra []result.Column
	var cells, hidden []string
	for i, c := range m.columns {
		cell := fmt.Sprint("c", c.at[side])
		columns, cells = append(columns, result.Column{Name: c.Name, Type: c.types[side]}), append(cells, cell)
		if sql := hiddenSQL(cell, c.Type, func() bool { return m.hasNull(i) }); sql != "" {
			extra, hidden = append(extra, result.Column{Name: c.Name + "::text", Type: result.Text}), append(hidden, sql)
		}
	}
	if hidden == nil {
		return nil
	}
	columns, cells = append(columns, extra...), append(cells, hidden...)
	r := &revealed{}
	if s.isSnapshot() {
		r.Side = Stored(s.Name, func(_ context.Context, w result.Writer) error { return s.snapshot.copyColumns(w, columns) })
		r.hidesAny = func(context.Context) (bool, error) { return s.snapshot.hidden > 0, nil }
	} else {
		for i, column := range columns {
			cells[i] += " AS " + sqltext.QuoteName(column.Name)
		}
		from := " FROM " + bucketQuery{m.layout, side, s.subquery}.resultSQL()
		r.Side = Server(s.Name, "SELECT "+strings.Join(cells, ", ")+from, s.run)
		r.hidesAny = func(ctx context.Context) (bool, error) {
			var found result.Table
			err := s.run(ctx, "SELECT 1 AS found"+from+" WHERE coalesce("+strings.Join(hidden, ", ")+") IS NOT NULL LIMIT 1", &found)
			return found.Len() > 0, err
		}
	}
	r.Label, r.Limited = s.Label, s.Limited
	return r
}

// needsConfirming is true if the verdict is at stake. Once the sides are known to
// differ, only JSON's null is common enough to be worth another scan.
func (r *Report) needsConfirming() bool {
	isJSON := func(c column) bool { return value.ClassOf(c.Type) == value.JSON }
	return r.Same() || r.matcher.changes == nil && slices.ContainsFunc(r.matcher.columns, isJSON)
}

// confirm returns the report that is the last word: first, unless more rows differ than it shows.
func (c *comparison) confirm(ctx context.Context, first *Report) (*Report, error) {
	var sides [2]*revealed
	for side, s := range c.sides {
		if sides[side] = s.reveal(first.matcher, side); sides[side] == nil {
			return first, nil
		}
	}
	var hides [2]bool
	err := c.both(ctx, func(ctx context.Context, side int) (err error) {
		hides[side], err = sides[side].hidesAny(ctx)
		return err
	})
	switch {
	case isNotUnderstood(err), err == nil && !slices.Contains(hides[:], true):
		return first, nil
	case err != nil:
		return nil, err
	}
	again := comparison{sides: [2]Side{sides[left].Side, sides[right].Side}, opts: c.opts}
	again.opts.Ignore = nil
	second, err := again.compare(ctx)
	switch {
	case err == nil && len(second.differing) <= len(first.differing) && second.matcher.changes == nil,
		fault.KindOf(err) == fault.Truncated && !first.Same():
		return first, nil
	default:
		return second, err
	}
}

// isNotUnderstood reports whether err has the SQLSTATE class of bad syntax or of a missing
// feature: the server is not PostgreSQL, or the statement cannot be a subquery.
func isNotUnderstood(err error) bool {
	failed, ok := errors.AsType[*sqlstream.QueryError](err)
	return ok && (strings.HasPrefix(failed.Code, "42") || strings.HasPrefix(failed.Code, "0A"))
}
