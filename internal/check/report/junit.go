package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"path/filepath"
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
	Timestamp  string          `xml:"timestamp,attr"`
	Properties []junitProperty `xml:"properties>property"`
	Cases      []junitCase     `xml:"testcase"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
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
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Details string `xml:",chardata"`
}

// WriteJUnit writes the results so far as JUnit XML, with one test suite per
// group and target. If the run stopped early, stopped says why, and counts as one more error.
// encoding/xml replaces the characters that XML cannot hold.
func (r *Report) WriteJUnit(out io.Writer, stopped error) error {
	results := r.withStop(stopped)
	run := junitRun{junitTotals: newJUnitTotals("peekq", results, time.Since(r.start))}
	for rest := results; len(rest) > 0; {
		var (
			suite   junitSuite
			elapsed time.Duration
			size    int
		)
		for ; size < len(rest) && sameGroup(rest[size], rest[0]); size++ {
			suite.Cases = append(suite.Cases, newJUnitCase(rest[size]))
			elapsed += rest[size].Elapsed
		}
		suite.junitTotals = newJUnitTotals(rest[0].Group, rest[:size], elapsed)
		suite.Timestamp = r.start.UTC().Format("2006-01-02T15:04:05") // JUnit's schema allows no zone
		suite.Properties = []junitProperty{{"target", term.Escape(rest[0].Target)}, {"version", r.opts.Version}}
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
	c := junitCase{Name: term.Escape(r.title()), Class: term.Escape(className(r)), File: r.file(), Line: r.Line, Time: seconds(r.Elapsed)}
	lines := details(r)
	for _, hint := range fault.Hints(r.Err) {
		lines = append(lines, "hint: "+term.Escape(hint))
	}
	text := strings.Join(lines, "\n")
	switch r.Status() {
	case Fail:
		m := r.Mismatches[0]
		c.Failure = &junitProblem{term.Escape(fmt.Sprintf("%s: expected %s, got %s", m.Assertion, m.Expected, m.Actual)), text}
	case Error:
		c.Error = &junitProblem{term.Escape(r.Err.Error()), text}
	case Skip:
		c.Skipped = &junitProblem{term.Escape(r.SkipReason), text}
	default: // JUnit has no warnings
		c.Output = text
	}
	return c
}

// className writes smoke/a.yaml as smoke.a. Readers such as Jenkins take what
// follows the last dot as the class, and what precedes it as the package.
func className(r Result) string {
	if r.file() == "" {
		return r.Group
	}
	parts := strings.FieldsFunc(filepath.ToSlash(strings.TrimSuffix(r.Group, filepath.Ext(r.Group))), func(c rune) bool { return c == '/' })
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "." || part == ".." })
	for i, part := range parts {
		parts[i] = strings.ReplaceAll(part, ".", "_")
	}
	return strings.Join(parts, ".")
}

func seconds(d time.Duration) string { return strconv.FormatFloat(d.Seconds(), 'f', 3, 64) }
