package diff

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"peekq/internal/result"
	"peekq/internal/result/value"
	"peekq/internal/sqlstream"
	"peekq/internal/sqltext"
)

// A response hides some differences. JSON's null arrives as NULL, and from a
// service on node-postgres so do NaN and the infinities. An array loses its
// subscripts. So before two servers are called the same, each is asked whether it
// has such a value. If one does, they are compared again, with those values spelled out.

// hiddenSQL returns SQL for the text of what a response may hide about cell, which is NULL
// if that is nothing. It returns "" if no value of the column could be taken for another.
func hiddenSQL(cell string, t result.TypeID, hasNull func() bool) string {
	when := func(test, text string) string { return "CASE WHEN " + test + " THEN " + text + " END" }
	switch _, isArray := t.Element(); {
	case isArray:
		return when("replace(array_dims("+cell+"), '[1:', '') LIKE '%:%'", "array_dims("+cell+")")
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

// confirm returns the report that is the last word, given one that found no difference.
func (c *comparison) confirm(ctx context.Context, same *Report) (*Report, error) {
	if c.sides[left].subquery == "" || c.sides[right].subquery == "" {
		return same, nil
	}
	var probes [2]string
	spelledOut := comparison{opts: c.opts}
	spelledOut.opts.Ignore = nil
	for side, s := range c.sides {
		var list, hidden []string
		for i, column := range same.matcher.columns {
			cell := fmt.Sprint("c", column.at[side])
			list = append(list, cell+" AS "+sqltext.QuoteName(column.Name))
			if sql := hiddenSQL(cell, column.Type, func() bool { return same.matcher.hasNull(i) }); sql != "" {
				list, hidden = append(list, sql+" AS "+sqltext.QuoteName(column.Name+"::text")), append(hidden, sql)
			}
		}
		if hidden == nil {
			return same, nil
		}
		from := " FROM " + c.query(same.matcher.layout, side).resultSQL()
		probes[side] = "SELECT 1 AS found" + from + " WHERE coalesce(" + strings.Join(hidden, ", ") + ") IS NOT NULL LIMIT 1"
		spelledOut.sides[side] = Server(s.Name, "SELECT "+strings.Join(list, ", ")+from, s.run)
		spelledOut.sides[side].Label, spelledOut.sides[side].Limited = s.Label, s.Limited
	}

	var found [2]result.Table
	err := c.both(ctx, func(ctx context.Context, side int) error { return c.sides[side].run(ctx, probes[side], &found[side]) })
	switch {
	case isNotUnderstood(err): // the server is not PostgreSQL, or the statement cannot be a subquery
		return same, nil
	case err != nil:
		return nil, err
	case found[left].Len()+found[right].Len() == 0:
		return same, nil
	default:
		return spelledOut.compare(ctx)
	}
}

// isNotUnderstood reports whether err has the SQLSTATE class of bad syntax or of a missing feature.
func isNotUnderstood(err error) bool {
	failed, ok := errors.AsType[*sqlstream.QueryError](err)
	return ok && (strings.HasPrefix(failed.Code, "42") || strings.HasPrefix(failed.Code, "0A"))
}

// hasNull reports whether column i is NULL in a row at hand. The left's rows tell, once they have matched the right's.
func (m *matcher) hasNull(i int) bool {
	for l := range m.first {
		if m.get(l)[i].IsNull() {
			return true
		}
	}
	return false
}
