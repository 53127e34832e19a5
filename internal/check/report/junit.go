package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"peekq/internal/fault"
	"peekq/internal/term"
)

type junitTotals struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
	Time     string `xml:"time,attr"`
}

type junitRun struct {
	XMLName xml.Name `xml:"testsuites"`
	junitTotals
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitTotals
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Line    int           `xml:"line,attr,omitempty"`
	Time    string        `xml:"time,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitProblem `xml:"skipped"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Details string `xml:",chardata"`
}

// WriteJUnit writes the results so far as JUnit XML, with one test suite per
// group. If the run stopped early, stopped says why, and counts as one more error.
// encoding/xml replaces the characters that XML cannot hold.
func (r *Report) WriteJUnit(out io.Writer, stopped error) error {
	results := r.results
	if stopped != nil {
		last := Result{Group: "peekq", Name: "every " + r.opts.Noun + " is run", Err: stopped}
		results = append(slices.Clip(results), last.redacted(r.opts.Redact))
	}
	run := junitRun{junitTotals: newJUnitTotals("peekq", results, time.Since(r.start))}
	for rest := results; len(rest) > 0; {
		var (
			suite   junitSuite
			elapsed time.Duration
			size    int
		)
		for ; size < len(rest) && rest[size].Group == rest[0].Group; size++ {
			suite.Cases = append(suite.Cases, newJUnitCase(rest[size]))
			elapsed += rest[size].Elapsed
		}
		suite.junitTotals = newJUnitTotals(rest[0].Group, rest[:size], elapsed)
		run.Suites, rest = append(run.Suites, suite), rest[size:]
	}
	document, err := xml.MarshalIndent(run, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "%s%s\n", xml.Header, document)
	return err
}

func newJUnitTotals(name string, results []Result, elapsed time.Duration) junitTotals {
	t := count(results)
	return junitTotals{term.Escape(name), len(results), t[Fail], t[Error], t[Skip], seconds(elapsed)}
}

func newJUnitCase(r Result) junitCase {
	c := junitCase{Name: term.Escape(r.Name), Class: term.Escape(r.Group), File: r.file(), Line: r.Line, Time: seconds(r.Elapsed)}
	problem := func(message string) *junitProblem {
		lines := details(r)
		for _, hint := range fault.Hints(r.Err) {
			lines = append(lines, "hint: "+term.Escape(hint))
		}
		return &junitProblem{Message: term.Escape(message), Details: strings.Join(lines, "\n")}
	}
	switch r.Status() {
	case Fail:
		m := r.Mismatches[0]
		c.Failure = problem(fmt.Sprintf("%s: expected %s, got %s", m.Assertion, m.Expected, m.Actual))
	case Error:
		c.Error = problem(r.Err.Error())
	case Skip:
		c.Skipped = problem(r.SkipReason)
	}
	return c
}

func seconds(d time.Duration) string { return strconv.FormatFloat(d.Seconds(), 'f', 3, 64) }
