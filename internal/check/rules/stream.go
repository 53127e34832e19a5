package rules

import (
	"hash/maphash"
	"time"

	"peekq/internal/check/report"
	"peekq/internal/human"
	"peekq/internal/result"
	"peekq/internal/result/value"
)

// Stream tests rows as they arrive, and keeps only the first few that offend.
type Stream struct {
	describer Describer
	findings  []*finding
	tests     []func(result.Cell) bool // one for each finding, given values other than NULL
	missing   []report.Mismatch
	rows      int64
}

// NewStream returns a Stream for a result with these columns. No rule may need a server.
func NewStream(rules []Rule, d Describer) *Stream {
	s := &Stream{describer: d}
	s.findings, s.missing = newFindings(rules, d.Columns, d.Redact)
	for _, f := range s.findings {
		s.tests = append(s.tests, f.cellTest())
	}
	return s
}

// Row tests the next row.
func (s *Stream) Row(row result.Row) {
	s.rows++
	for i, f := range s.findings {
		cell := row[f.column]
		if cell.IsNull() && f.allowsNull() || !cell.IsNull() && s.tests[i](cell) {
			continue
		}
		if f.broken++; f.broken <= ShownRows {
			f.samples = append(f.samples, report.Sample{Number: s.rows, Text: s.describer.offender(row, f.column, f.note(cell))})
		}
	}
}

// Mismatches returns the rules that the rows so far have broken.
func (s *Stream) Mismatches() []report.Mismatch {
	return append(s.missing, mismatches(s.findings, s.rows)...)
}

func (r *Rule) allowsNull() bool {
	switch test := r.Test.(type) {
	case NotNull:
		return false
	case Unique, References:
		return true
	case In:
		return r.Nullable || hasNull(test)
	default:
		return r.Nullable
	}
}

func (f *finding) cellTest() func(result.Cell) bool {
	var scratch []byte
	switch test := f.Test.(type) {
	case Unique:
		return f.uniqueTest()
	case Bound:
		return boundTest(test, f.t)
	case In:
		allowed := make(map[string]bool, len(test))
		for _, want := range test {
			allowed[string(value.AppendKey(nil, want.Cell(f.t), f.t))] = true
		}
		return func(cell result.Cell) bool {
			scratch = value.AppendKey(scratch[:0], cell, f.t)
			return allowed[string(scratch)]
		}
	case Matches:
		return func(cell result.Cell) bool { return test.Pattern.Match(cell.Text(&scratch)) }
	case MaxAge:
		return func(cell result.Cell) bool {
			instant, ok := value.Time(cell)
			return ok && time.Since(instant).Abs() <= time.Duration(test)
		}
	default: // NotNull
		return func(result.Cell) bool { return true }
	}
}

// uniqueTest keeps 128 bits of each value, however long it is.
func (f *finding) uniqueTest() func(result.Cell) bool {
	var key []byte
	a, b, seen := maphash.MakeSeed(), maphash.MakeSeed(), map[[2]uint64]struct{}{}
	f.onlyNulls = true
	return func(cell result.Cell) bool {
		key, f.onlyNulls = value.AppendKey(key[:0], cell, f.t), false
		before := len(seen)
		seen[[2]uint64{maphash.Bytes(a, key), maphash.Bytes(b, key)}] = struct{}{}
		return len(seen) > before
	}
}

func boundTest(bound Bound, t result.TypeID) func(result.Cell) bool {
	if instant, ok := value.ParseTime(bound.Value.Text); ok {
		return func(cell result.Cell) bool {
			got, ok := value.Time(cell)
			return ok && bound.allows(got.Compare(instant))
		}
	}
	var scratch []byte
	number, _ := value.ParseNumber(bound.Value.Text)
	numeric := value.ClassOf(t) == value.Numeric
	return func(cell result.Cell) bool {
		got, ok := value.ParseNumber(cell.Text(&scratch))
		return ok && (numeric || cell.IsNumber()) && bound.allows(got.Compare(number))
	}
}

// note gives the age of a time that is too old or too new.
func (r *Rule) note(cell result.Cell) string {
	if _, ok := r.Test.(MaxAge); !ok {
		return ""
	}
	instant, isTime := value.Time(cell)
	age := time.Since(instant).Round(time.Second)
	if age.Abs() >= 10*24*time.Hour {
		age = age.Truncate(24 * time.Hour)
	}
	switch {
	case !isTime:
		return " (not a time)"
	case age < 0:
		return " (" + human.Duration(age.Abs()) + " ahead)"
	default:
		return " (" + human.Duration(age) + " old)"
	}
}
