// Package report writes the results of check and certify: as text or JSON
// lines while they arrive, and as JUnit XML at the end. Start at New.
package report

import (
	"errors"
	"slices"
	"time"

	"peekq/internal/fault"
)

// Status is the verdict on one check or rule.
type Status string

// The values of Status.
const (
	Pass  Status = "pass"
	Fail  Status = "fail"  // it ran, and something was not as expected
	Error Status = "error" // it could not be run
	Skip  Status = "skip"  // it does not apply, or cannot be judged
)

// Result is what became of one check or rule.
type Result struct {
	Group     string // a suite's file, or a family of rules
	Name      string
	Line      int // in the file that Group names; 0 if it names none
	RequestID string
	Elapsed   time.Duration

	Mismatches []Mismatch
	Err        error  // why it could not be run
	SkipReason string // why it was not judged
}

// Mismatch is one unmet assertion.
type Mismatch struct {
	Assertion string   `json:"assertion"`
	Line      int      `json:"line,omitzero"`
	Expected  string   `json:"expected"`
	Actual    string   `json:"actual"`
	Rows      []Sample `json:"rows,omitempty"` // the first that offend
	Hint      string   `json:"hint,omitempty"`
}

// Sample is an offending row, described for people.
type Sample struct {
	Number int64  `json:"row"` // from 1
	Text   string `json:"text"`
}

// Status returns r's verdict.
func (r Result) Status() Status {
	switch {
	case r.Err != nil:
		return Error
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

// redacted returns r without the secrets that a server may have echoed.
func (r Result) redacted(redact func(string) string) Result {
	r.SkipReason = redact(r.SkipReason)
	if r.Err != nil {
		r.Err = &fault.Error{Kind: fault.KindOf(r.Err), Err: errors.New(redact(r.Err.Error())), Hints: fault.Hints(r.Err)}
	}
	r.Mismatches = slices.Clone(r.Mismatches)
	for i := range r.Mismatches {
		m := &r.Mismatches[i]
		m.Expected, m.Actual, m.Rows = redact(m.Expected), redact(m.Actual), slices.Clone(m.Rows)
		for j := range m.Rows {
			m.Rows[j].Text = redact(m.Rows[j].Text)
		}
	}
	return r
}

// count counts results by status.
func count(results []Result) map[Status]int {
	t := map[Status]int{}
	for _, r := range results {
		t[r.Status()]++
	}
	return t
}
