package suite

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"peekq/internal/check/report"
	"peekq/internal/human"
	"peekq/internal/result"
	"peekq/internal/result/value"
	"peekq/internal/sqlstream"
)

// judge is a result.Writer that tests one result against a check's expectations. It sees
// the rows while they are provisional, and uses what it saw only if the terminal commits them.
type judge struct {
	expectations
	redact func(string) string

	fields    []result.Column
	rules     []*cellRule
	differing offenders
	seen      int64

	mismatches []report.Mismatch
}

func (j *judge) Begin(columns []result.Column) error {
	j.fields = columns
	for _, rules := range j.each {
		if i := j.columnIndex(rules.name); i >= 0 {
			for _, rule := range rules.bind(columns[i].Type) {
				rule.column = i
				j.rules = append(j.rules, rule)
			}
		}
	}
	return nil
}

func (j *judge) columnIndex(name string) int {
	return slices.IndexFunc(j.fields, func(column result.Column) bool { return column.Name == name })
}

func (j *judge) Row(row result.Row) error {
	j.seen++
	for _, rule := range j.rules {
		if !rule.holds(row[rule.column]) {
			rule.offenders.add(j.seen, func() string { return j.describeRow(row, rule) })
		}
	}
	if j.seen <= int64(len(j.values.want)) {
		j.compareRow(row, j.values.want[j.seen-1])
	}
	return nil
}

func (j *judge) compareRow(row result.Row, want []literal) {
	if len(row) != len(want) {
		j.differing.add(j.seen, func() string {
			return fmt.Sprintf("%s, expected %d", human.Count(int64(len(row)), "value"), len(want))
		})
		return
	}
	var differences []string
	for i, column := range j.fields {
		if !value.Equal(row[i], want[i].cell(column.Type), column.Type) && len(differences) < shownCells {
			differences = append(differences, j.describeCell(row, i)+", expected "+brief(string(want[i].json)))
		}
	}
	if differences != nil {
		j.differing.add(j.seen, func() string { return strings.Join(differences, "; ") })
	}
}

// verdict returns every unmet assertion, in the file's order.
func (j *judge) verdict(t *sqlstream.Terminal, elapsed time.Duration) []report.Mismatch {
	j.judgeOutcome(t)
	if j.servedBy.stated() && t.ServedBy != j.servedBy.want {
		j.fail(report.Mismatch{Assertion: "served_by", Line: j.servedBy.line, Expected: string(j.servedBy.want), Actual: string(t.ServedBy)})
	}
	if j.within.stated() && elapsed > j.within.want {
		j.fail(report.Mismatch{
			Assertion: "within", Line: j.within.line,
			Expected: "at most " + j.within.want.String(), Actual: elapsed.Round(time.Microsecond).String(),
		})
	}
	// The loader allows assertions on rows only where an error has already failed the outcome.
	if t.Outcome != sqlstream.OutcomeError {
		j.judgeColumns()
		j.judgeRows(t)
		j.judgeValues(t)
		j.judgeEach(t)
	}
	slices.SortStableFunc(j.mismatches, func(a, b report.Mismatch) int { return a.Line - b.Line })
	return j.mismatches
}

func (j *judge) fail(m report.Mismatch) { j.mismatches = append(j.mismatches, m) }

func (j *judge) judgeOutcome(t *sqlstream.Terminal) {
	m := report.Mismatch{Assertion: "outcome", Line: j.outcomes.line, Expected: strings.Join(texts(j.outcomes.want), " or ")}
	if j.errorCodes.stated() {
		m.Expected = strings.Replace(m.Expected, "error", "error "+strings.Join(j.errorCodes.want, " or "), 1)
	}
	switch t.Outcome {
	case sqlstream.OutcomeComplete:
		m.Actual = "complete, with " + rowCount(j.seen)
	case sqlstream.OutcomeTruncated:
		m.Actual = fmt.Sprintf("truncated (%s) after %s", *t.Counts.TruncationReason, rowCount(j.seen))
		m.Hint = truncationHint(t)
	case sqlstream.OutcomeError:
		m.Actual = fmt.Sprintf("error %s: %.1000s", brief(j.redact(t.Error.Code)), j.redact(t.Error.Message))
	}
	switch {
	case !slices.Contains(j.outcomes.want, t.Outcome):
		j.fail(m)
	case t.Error != nil && j.errorCodes.stated() && !slices.Contains(j.errorCodes.want, t.Error.Code):
		m.Assertion, m.Line = "error_code", j.errorCodes.line
		j.fail(m)
	}
}

func truncationHint(t *sqlstream.Terminal) string {
	if *t.Counts.TruncationReason == sqlstream.ByteLimit {
		return "select fewer columns, or aggregate in the SQL"
	}
	return "raise the check's limit, or aggregate in the SQL"
}

func (j *judge) judgeColumns() {
	want := j.columns
	if want.stated() && !want.want.matches(j.fields) {
		j.fail(report.Mismatch{
			Assertion: "columns", Line: want.line,
			Expected: want.want.String(), Actual: columnList{j.fields, want.want.typed}.String(),
		})
	}
}

func (l columnList) matches(columns []result.Column) bool {
	if !l.typed {
		return slices.EqualFunc(l.columns, columns, func(a, b result.Column) bool { return a.Name == b.Name })
	}
	byName := func(a, b result.Column) int { return strings.Compare(a.Name, b.Name) }
	return slices.Equal(slices.SortedFunc(slices.Values(l.columns), byName), slices.SortedFunc(slices.Values(columns), byName))
}

// provedBy reports whether the result's size is known to lie in r. A truncated one has no known maximum.
func (r rowRange) provedBy(t *sqlstream.Terminal) bool {
	least := t.Counts.RowCountLowerBound
	return least >= r.min && (r.max == unbounded || t.Outcome == sqlstream.OutcomeComplete && least <= r.max)
}

func describeSize(t *sqlstream.Terminal) string {
	if t.Outcome == sqlstream.OutcomeTruncated {
		return rowCount(t.Counts.RowCountLowerBound) + " or more (truncated)"
	}
	return rowCount(t.Counts.RowCountLowerBound)
}

func (j *judge) judgeRows(t *sqlstream.Terminal) {
	if j.rows.stated() && !j.rows.want.provedBy(t) {
		m := report.Mismatch{Assertion: "rows", Line: j.rows.line, Expected: j.rows.want.String(), Actual: describeSize(t)}
		if t.Outcome == sqlstream.OutcomeTruncated && slices.Contains(j.outcomes.want, t.Outcome) { // else the outcome has this hint
			m.Hint = truncationHint(t)
		}
		j.fail(m)
	}
}

func (j *judge) judgeValues(t *sqlstream.Terminal) {
	size := int64(len(j.values.want))
	if !j.values.stated() || j.differing.count == 0 && (rowRange{size, size}).provedBy(t) {
		return
	}
	m := report.Mismatch{Assertion: "values", Line: j.values.line, Expected: "exactly the " + rowCount(size) + " given", Actual: describeSize(t)}
	if j.differing.count > 0 {
		m.Actual, m.Rows = fmt.Sprintf("%s, %d different", m.Actual, j.differing.count), j.differing.samples
	}
	j.fail(m)
}

func (j *judge) judgeEach(t *sqlstream.Terminal) {
	for _, rules := range j.each {
		if j.columnIndex(rules.name) < 0 {
			j.fail(j.unknownColumn(rules))
		}
	}
	if j.seen == 0 {
		allowed := t.Outcome == sqlstream.OutcomeComplete && j.rows.stated() && j.rows.want.min == 0
		if j.each != nil && !allowed {
			j.fail(report.Mismatch{
				Assertion: "each", Line: j.each[0].line, Expected: "rows to test", Actual: "none",
				Hint: "if no rows are fine, say so with rows: {min: 0}",
			})
		}
		return
	}
	for _, rule := range j.rules {
		m := report.Mismatch{Assertion: rule.name, Line: rule.line, Expected: rule.expected, Hint: rule.hint, Rows: rule.offenders.samples}
		if rule.offenders.count > 0 {
			m.Actual = "broken by " + rowCount(rule.offenders.count) + " of " + human.Number(j.seen)
			j.fail(m)
		} else if rule.vacuous != nil && rule.vacuous() {
			m.Actual = "NULL in every row"
			j.fail(m)
		}
	}
}

func (j *judge) unknownColumn(rules columnRules) report.Mismatch {
	m := report.Mismatch{
		Assertion: "each." + rules.name, Line: rules.line,
		Expected: fmt.Sprintf("a column %q", rules.name), Actual: "the columns " + columnList{columns: j.fields}.String(),
	}
	var names []string
	for _, column := range j.fields {
		names = append(names, brief(j.redact(column.Name)))
	}
	if nearest := human.Nearest(rules.name, names); nearest != "" {
		m.Hint = fmt.Sprintf("did you mean %q?", nearest)
	}
	return m
}
