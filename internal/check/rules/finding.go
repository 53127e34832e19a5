package rules

import (
	"fmt"
	"slices"
	"strings"

	"peekq/internal/check/report"
	"peekq/internal/human"
	"peekq/internal/result"
	"peekq/internal/result/value"
)

// How much of a result a failure shows.
const (
	ShownRows  = 3
	shownCells = 6
)

// finding is what testing one rule has shown.
type finding struct {
	Rule
	column int           // its index; -1 for Always
	t      result.TypeID // of the column

	broken     int64 // rows
	samples    []report.Sample
	onlyNulls  bool // Unique had no value to test
	untestable bool // the server cannot test a column of this type, so each value counts as broken
}

// newFindings binds rules to columns. It reports each column that is missing once, and drops its rules.
func newFindings(rules []Rule, columns []result.Column, redact func(string) string) (findings []*finding, missing []report.Mismatch) {
	indexes := make(map[string]int, len(columns))
	for i, column := range columns {
		indexes[column.Name] = i
	}
	for n, rule := range rules {
		_, isAlways := rule.Test.(Always)
		switch i, found := indexes[rule.Column]; {
		case isAlways:
			findings = append(findings, &finding{Rule: rule, column: -1})
		case found:
			findings = append(findings, &finding{Rule: rule, column: i, t: columns[i].Type})
		case n == 0 || rules[n-1].Column != rule.Column:
			missing = append(missing, missingColumn("each."+rule.Column, rule, columns, redact))
		}
	}
	return findings, missing
}

func missingColumn(assertion string, rule Rule, columns []result.Column, redact func(string) string) report.Mismatch {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = report.Brief(redact(column.Name))
	}
	return report.Mismatch{
		Assertion: assertion, Line: rule.Line, Hint: human.Suggest(rule.Column, names),
		Expected: fmt.Sprintf("a column %q", rule.Column), Actual: "the columns " + report.List(names, report.Name),
	}
}

// mismatches returns the rules that did not hold in a result of so many rows.
func mismatches(findings []*finding, rows int64) (unmet []report.Mismatch) {
	for _, f := range findings {
		m := report.Mismatch{Assertion: f.Name, Line: f.Line, Expected: f.Test.expected(), Rows: f.samples, Hint: f.hint()}
		if _, isUnique := f.Test.(Unique); f.Nullable && !isUnique {
			m.Expected += ", or NULL"
		}
		switch {
		case f.broken > 0 && f.untestable:
			m.Actual = fmt.Sprintf("a column of type %v, which the server cannot test in this way", f.t)
			m.Hint = "write the condition in SQL, under always"
		case f.broken > 0:
			m.Actual = "broken by " + human.Count(f.broken, "row") + " of " + human.Number(rows)
		case f.onlyNulls && rows > 0 && !f.Nullable:
			m.Actual, m.Hint = "NULL in every row", "if that is fine, add nullable: true"
		default:
			continue
		}
		unmet = append(unmet, m)
	}
	return unmet
}

func (f *finding) hint() string {
	if bound, ok := f.Test.(Bound); ok && value.ClassOf(f.t) != value.Numeric {
		if _, isNumber := value.ParseNumber(bound.Value.Text); isNumber {
			return fmt.Sprintf("the column's type is %v; to compare it as a number, cast it in the SQL", f.t)
		}
	}
	return ""
}

// Describer words rows for a report.
type Describer struct {
	Columns []result.Column
	Redact  func(string) string
}

// Describe words the first few cells of a row.
func (d Describer) Describe(row result.Row) string { return d.offender(row, -1, "") }

// offender starts with the cell at first, if there is one, and a note on it. The cells after them help to find the row.
func (d Describer) offender(row result.Row, first int, note string) string {
	var parts []string
	if first >= 0 {
		parts = append(parts, d.cell(row, first)+note)
	}
	for i := 0; i < len(row) && len(parts) < shownCells; i++ {
		if i != first {
			parts = append(parts, d.cell(row, i))
		}
	}
	if len(row) > shownCells {
		parts = append(parts, "…")
	}
	return strings.Join(parts, ", ")
}

// cell redacts before it cuts, or half a secret could remain.
func (d Describer) cell(row result.Row, i int) string {
	text := string(value.AppendJSON(nil, row[i], d.Columns[i].Type))
	return report.Name(d.Redact(d.Columns[i].Name)) + " = " + report.Brief(d.Redact(text))
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func hasNull(list In) bool {
	return slices.ContainsFunc(list, func(l Literal) bool { return l.JSON.IsNull() })
}
