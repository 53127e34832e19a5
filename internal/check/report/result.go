// Package report writes the results of check and certify: as text or JSON lines
// while they arrive, and as JUnit XML or Markdown at the end. Start at New.
package report

import (
	"errors"
	"slices"
	"time"

	"peekq/internal/fault"
	"peekq/internal/sqlstream"
)

// Status is the verdict on one check or rule.
type Status string

// The values of Status.
const (
	Pass  Status = "pass"
	Fail  Status = "fail"  // it ran, and something was not as expected
	Warn  Status = "warn"  // as Fail, for a check that is not to fail the run
	Error Status = "error" // it could not be run
	Skip  Status = "skip"  // it does not apply, or cannot be judged
)

// Result is what became of one check or rule.
type Result struct {
	Group     string // a suite's file, or a family of rules
	Name      string
	Line      int    // in the file that Group names; 0 if it names none
	Section   string // of the specification, for a rule
	Target    string // the server that was asked, if it is not the report's
	Tenant    string // set if the check runs for several, which then share its name
	RequestID string
	Elapsed   time.Duration
	Attempts  int // set for a check that may run more than once

	Mismatches []Mismatch
	WarnOnly   bool     // Mismatches do not fail the run
	NotChecked []string // what the verdict does not cover, though a reader might think so
	Err        error    // why it could not be run
	SkipReason string   // why it was not judged

	errNotes []string // the lines of Err after its first, once it is redacted
}

// Mismatch is one unmet assertion.
type Mismatch struct {
	Assertion string   `json:"assertion"`
	Line      int      `json:"line,omitzero"`
	Expected  string   `json:"expected"`
	Actual    string   `json:"actual"`
	Rows      []Sample `json:"rows,omitempty"`  // the first that offend
	Notes     []string `json:"notes,omitempty"` // on a query's error: its place in the SQL, and the server's detail
	Hint      string   `json:"hint,omitempty"`
}

// Sample is an offending row, described for people.
type Sample struct {
	Number int64  `json:"row,omitzero"` // from 1; 0 where rows have no order, as in a table
	Text   string `json:"text"`
}

// Status returns r's verdict.
func (r Result) Status() Status {
	switch {
	case r.Err != nil:
		return Error
	case len(r.Mismatches) > 0 && r.WarnOnly:
		return Warn
	case len(r.Mismatches) > 0:
		return Fail
	case r.SkipReason != "":
		return Skip
	default:
		return Pass
	}
}

// file returns the file that r was defined in, if any.
func (r Result) file() string {
	if r.Line == 0 {
		return ""
	}
	return r.Group
}

// title tells r from every other result of its group.
func (r Result) title() string {
	if r.Tenant == "" {
		return r.Name
	}
	return r.Name + " [" + r.Tenant + "]"
}

// redacted returns r without the secrets that a server may have echoed.
func (r Result) redacted(redact func(string) string) Result {
	redactAll := func(texts []string) (clean []string) {
		for _, text := range texts {
			clean = append(clean, redact(text))
		}
		return clean
	}
	r.SkipReason, r.NotChecked = redact(r.SkipReason), redactAll(r.NotChecked)
	if r.Err != nil {
		var lines []string
		for _, cause := range causes(r.Err) {
			message, notes := sqlstream.CutNotes(redact(cause.Error()))
			lines = append(append(lines, message), notes...)
		}
		r.Err, r.errNotes = &fault.Error{Kind: fault.KindOf(r.Err), Err: errors.New(lines[0]), Hints: fault.Hints(r.Err)}, lines[1:]
	}
	r.Mismatches = slices.Clone(r.Mismatches)
	for i := range r.Mismatches {
		m := &r.Mismatches[i]
		m.Expected, m.Actual, m.Hint, m.Rows = redact(m.Expected), redact(m.Actual), redact(m.Hint), slices.Clone(m.Rows)
		m.Notes = redactAll(m.Notes)
		for j := range m.Rows {
			m.Rows[j].Text = redact(m.Rows[j].Text)
		}
	}
	return r
}

// causes returns the errors that errors.Join has put together in err, or else err itself.
func causes(err error) (all []error) {
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok || errors.Join(joined.Unwrap()...).Error() != err.Error() {
		return []error{err}
	}
	for _, part := range joined.Unwrap() {
		all = append(all, causes(part)...)
	}
	return all
}

// count counts results by status.
func count(results []Result) map[Status]int {
	t := map[Status]int{}
	for _, r := range results {
		t[r.Status()]++
	}
	return t
}
