package suite

import (
	"fmt"
	"strings"

	"peekq/internal/check/report"
	"peekq/internal/human"
	"peekq/internal/result"
)

// How much of a result a failure shows.
const (
	shownRows  = 3
	shownCells = 6
	shownItems = 40
	shownRunes = 120
)

// offenders counts the rows that break an assertion, and keeps a description of the first few.
type offenders struct {
	count   int64
	samples []report.Sample
}

func (o *offenders) add(row int64, describe func() string) {
	if o.count++; o.count <= shownRows {
		o.samples = append(o.samples, report.Sample{Number: row, Text: describe()})
	}
}

func brief(text string) string {
	if short := fmt.Sprintf("%.*s", shownRunes, text); len(short) < len(text) {
		return short + "…"
	}
	return text
}

func describeList[T any](items []T, describe func(T) string) string {
	var parts []string
	for _, item := range items[:min(len(items), shownItems)] {
		parts = append(parts, brief(describe(item)))
	}
	if len(items) > shownItems {
		parts = append(parts, fmt.Sprintf("and %d more", len(items)-shownItems))
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

func describeLiterals(values []literal) string {
	return describeList(values, func(value literal) string { return string(value.json) })
}

func (l columnList) String() string {
	return describeList(l.columns, func(column result.Column) string {
		if l.typed {
			return column.Name + ": " + column.Type.String()
		}
		return column.Name
	})
}

func (r rowRange) String() string {
	switch {
	case r.min == r.max:
		return rowCount(r.min)
	case r.max == unbounded:
		return "at least " + rowCount(r.min)
	case r.min == 0:
		return "at most " + rowCount(r.max)
	default:
		return human.Number(r.min) + " to " + rowCount(r.max)
	}
}

func rowCount(n int64) string { return human.Count(n, "row") }

// describeCell redacts before it cuts, or half a secret could remain.
func (j *judge) describeCell(row result.Row, column int) string {
	return brief(j.fields[column].Name) + " = " + brief(j.redact(string(row[column])))
}

// describeRow starts with the offending cell and its note; the cells after them help to find the row.
func (j *judge) describeRow(row result.Row, broken *cellRule) string {
	parts := []string{j.describeCell(row, broken.column)}
	if broken.note != nil {
		parts[0] += broken.note()
	}
	for i := 0; i < len(row) && len(parts) < shownCells; i++ {
		if i != broken.column {
			parts = append(parts, j.describeCell(row, i))
		}
	}
	if len(row) > shownCells {
		parts = append(parts, "…")
	}
	return strings.Join(parts, ", ")
}
