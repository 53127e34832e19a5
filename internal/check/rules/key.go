package rules

import (
	"context"
	"slices"
	"strings"

	"peekq/internal/check/report"
	"peekq/internal/human"
	"peekq/internal/result"
)

// JudgeKey returns a mismatch unless the columns, which a suite names at line, tell every
// row from every other. As in a comparison, NULL counts as one more value.
func (r *Remote) JudgeKey(ctx context.Context, columns []string, line int) ([]report.Mismatch, error) {
	st := r.source.newStatement()
	var selected, values []string
	for _, name := range columns {
		i := slices.IndexFunc(r.Columns, func(c result.Column) bool { return c.Name == name })
		if i < 0 {
			return []report.Mismatch{missingColumn("key", Rule{Column: name, Line: line}, r.Columns, r.Redact)}, nil
		}
		f := &finding{Rule: Rule{Column: name}, t: r.Columns[i].Type}
		selected, values = append(selected, st.distinctAs(f)), append(values, st.distinct(f))
	}
	list := strings.Join(values, ", ")
	repeats := "SELECT " + strings.Join(selected, ", ") + `, count(*) AS "number of rows" FROM ` + st.from() + " GROUP BY " + list + " HAVING count(*) > 1"
	counts, err := r.counts(ctx, st.request(1, "SELECT count(*) AS n FROM (%s) AS repeats", repeats), 1)
	if err != nil {
		return nil, &Error{Rule{Name: "key", Line: line}, err}
	}
	if counts[0] == 0 {
		return nil, nil
	}
	return []report.Mismatch{{
		Assertion: "key", Line: line, Expected: "one row for each " + report.List(columns, report.Name),
		Actual: human.Count(counts[0], "key") + " with more", Rows: r.fetch(ctx, st, nil, repeats+" ORDER BY count(*) DESC, "+list),
	}}, nil
}
