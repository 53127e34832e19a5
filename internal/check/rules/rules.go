// Package rules judges what must hold for every row. NewStream tests rows as they
// arrive, and Source.Judge has the server test them; both give the same verdicts.
package rules

import (
	"regexp"
	"time"

	"peekq/internal/check/report"
	"peekq/internal/human"
	"peekq/internal/result"
	"peekq/internal/result/value"
	"peekq/internal/sqltext"
)

// Rule is one assertion about every row.
type Rule struct {
	Name     string // in reports, such as each.id.min
	Line     int
	Column   string // empty for Always
	Nullable bool   // NULL passes
	Test     Test
}

// Test is what a Rule asks. It is one of this package's types.
type Test interface{ expected() string }

type (
	// NotNull holds for any value.
	NotNull struct{}
	// Unique holds for a value that no earlier row has. It ignores NULLs, as SQL does.
	Unique struct{}
	// Bound holds for a number or a time on one side of Value.
	Bound struct {
		Value  Literal
		Side   Side
		Strict bool // Value itself fails
	}
	// In holds for the values listed.
	In []Literal
	// Matches holds for a text that contains a match.
	Matches struct{ Pattern *regexp.Regexp }
	// MaxAge holds for a time within this much of now. That allows for a clock that
	// runs ahead, but not for a date far in the future, which would be fresh for ever.
	MaxAge time.Duration
	// References holds for NULL, and for a value that another table's column has. Only a server can test it.
	References struct {
		Table  sqltext.TableName
		Column string
	}
	// Always is a SQL condition that must be true. Only a server can test it.
	Always string
)

// Side is the result of comparing a value that passes with its bound.
type Side int

// The values of Side.
const (
	Above Side = 1
	Below Side = -1
)

// NeedsServer reports whether r cannot be tested on rows as they arrive.
func (r Rule) NeedsServer() bool {
	switch r.Test.(type) {
	case References, Always:
		return true
	default:
		return false
	}
}

func (NotNull) expected() string   { return "no NULL" }
func (Unique) expected() string    { return "values, none of them twice" }
func (m Matches) expected() string { return "a match for " + report.Brief(m.Pattern.String()) }
func (a Always) expected() string  { return report.Brief(oneLine(string(a))) }

func (a MaxAge) expected() string {
	return "a time within " + human.Duration(time.Duration(a)) + " of now"
}

func (list In) expected() string {
	return "one of " + report.List(list, func(l Literal) string { return string(l.JSON) })
}

func (r References) expected() string {
	return "a value of " + r.Table.String() + "." + sqltext.QuoteNameIfNeeded(r.Column)
}

func (b Bound) expected() string {
	relations := map[Side]string{Above: "at least ", Below: "at most "}
	if b.Strict {
		relations = map[Side]string{Above: "more than ", Below: "less than "}
	}
	return relations[b.Side] + report.Brief(string(b.Value.Text))
}

// allows reports whether a value passes, given how it compares with the bound.
func (b Bound) allows(order int) bool { return order == int(b.Side) || order == 0 && !b.Strict }

// Literal is a value that a suite expects. What it means depends on the column that it meets.
type Literal struct {
	JSON result.Cell
	Text []byte // as spelled, for a scalar other than null; else nil
}

// CanBound reports whether l is a number, a date or a timestamp.
func (l Literal) CanBound() bool {
	_, isNumber := value.ParseNumber(l.Text)
	_, isTime := value.ParseTime(l.Text)
	return isNumber || isTime
}

// Cell returns l as a cell of type t.
func (l Literal) Cell(t result.TypeID) result.Cell {
	switch class := value.ClassOf(t); {
	case class == value.Bool && (string(l.Text) == "true" || string(l.Text) == "false"): // a variable is text
		return l.Text
	case l.Text == nil || class == value.Bool || class == value.Numeric || class == value.JSON:
		return l.JSON
	default: // JSON has respelled True as true
		return result.AppendString(nil, l.Text)
	}
}
