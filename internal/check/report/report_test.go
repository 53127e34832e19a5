package report

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"peekq/internal/fault"
	"peekq/internal/yamlfile"
)

const hostile = "]]></failure>&\x00\x1b[2J\xff\uffff\r\nPASS s3cret"

func fill(t *testing.T, out io.Writer, format Format) *Report {
	t.Helper()
	r := New(out, Options{Noun: "check", Format: format, Redact: strings.NewReplacer("s3cret", "[redacted]").Replace})
	name := strings.TrimSuffix(hostile, "s3cret")
	for _, result := range []Result{
		{Group: "a.yaml", Name: "passes", Line: 2},
		{Group: "a.yaml", Name: name, Line: 3, RequestID: "id", Mismatches: []Mismatch{
			{Assertion: "rows", Line: 4, Expected: hostile, Actual: hostile, Rows: []Sample{{1, hostile}}},
		}},
		{Group: name, Name: "errs", Err: fault.New(fault.Denied, "%s", hostile).WithHint("log in")},
		{Group: name, Name: "errs too", Err: fault.New(fault.Unavailable, "down")},
		{Group: name, Name: "is skipped", SkipReason: hostile},
	} {
		if err := r.Add(result); err != nil {
			t.Fatal(err)
		}
	}
	if err := r.Finish(nil); err != nil {
		t.Fatal(err)
	}
	return r
}

func TestTextStaysText(t *testing.T) {
	var out strings.Builder
	fill(t, &out, Text)
	got := out.String()
	if strings.ContainsAny(got, "\x00\x1b\r") || strings.Contains(got, "\nPASS") || strings.Contains(got, "s3cret") {
		t.Errorf("got %q", got)
	}
	if want := "\n5 checks: 1 passed, 1 failed, 2 could not be run, 1 skipped ("; !strings.Contains(got, want) {
		t.Errorf("no %q in %q", want, got)
	}
}

func TestJSONLines(t *testing.T) {
	var out strings.Builder
	fill(t, &out, JSONL)
	var statuses []string
	for line := range strings.Lines(out.String()) {
		var record struct{ Status string }
		if err := json.Unmarshal([]byte(line), &record); err != nil || strings.Contains(line, "s3cret") {
			t.Errorf("%q: %v", line, err)
		}
		statuses = append(statuses, record.Status)
	}
	if got := strings.Join(statuses, " "); got != "pass fail error error skip" {
		t.Errorf("got %s", got)
	}
}

func TestJUnit(t *testing.T) {
	var out strings.Builder
	if err := fill(t, io.Discard, Text).WriteJUnit(&out, errors.New("stopped s3cret")); err != nil {
		t.Fatal(err)
	}
	var got struct {
		Tests    int      `xml:"tests,attr"`
		Failed   int      `xml:"failures,attr"`
		Erred    int      `xml:"errors,attr"`
		Failures []string `xml:"testsuite>testcase>failure"`
		Errors   []string `xml:"testsuite>testcase>error"`
		Skipped  []string `xml:"testsuite>testcase>skipped"`
	}
	if err := xml.Unmarshal([]byte(out.String()), &got); err != nil || strings.Contains(out.String(), "s3cret") {
		t.Fatalf("%v in %s", err, &out)
	}
	if got.Tests != 6 || got.Failed != 1 || got.Erred != 3 || len(got.Failures) != 1 || len(got.Errors) != 3 || len(got.Skipped) != 1 ||
		!strings.Contains(got.Failures[0], "a.yaml:4: rows") || !strings.Contains(got.Failures[0], "request id: id") {
		t.Errorf("got %+v", got)
	}
}

func TestTheFirstErrorDecides(t *testing.T) {
	r := fill(t, io.Discard, Text)
	if err := r.NotRun(); fault.KindOf(err) != fault.Denied || len(fault.Hints(err)) != 1 || !strings.HasPrefix(err.Error(), "2 of 5 checks could not be run: ") {
		t.Errorf("got %v", err)
	}
	if err := r.Failed(); err == nil || err.Error() != "1 of 5 checks failed" {
		t.Errorf("got %v", err)
	}
}

func TestEachCauseAndNoteOfAnErrorHasItsLine(t *testing.T) {
	var out, page strings.Builder
	r := New(&out, Options{Noun: "check", Redact: strings.Clone})
	err := errors.Join(r.Add(Result{Name: "c", Err: errors.New("conflict\nDETAIL: why")}), r.WriteMarkdown(&page, errors.Join(errors.New("one"), errors.New("two"))))
	if err != nil || !strings.Contains(out.String(), " conflict\n        DETAIL: why\n") || !strings.Contains(page.String(), " one\n            two\n") {
		t.Errorf("%v in\n%s%s", err, &out, &page)
	}
}

func TestNoTextBecomesAWorkflowCommand(t *testing.T) {
	const forged = "x\n::error::forged\r::add-mask::a ##[error]forged ##vso[task.complete] %0A::warning::"
	for _, format := range Formats {
		var out strings.Builder
		r := New(&out, Options{Noun: "check", Format: format, Redact: strings.Clone})
		r.Target = "beta"
		err := errors.Join(
			r.Add(Result{Group: "./a,b.yaml", Name: "c: d", Line: 3, Mismatches: []Mismatch{{Assertion: "rows", Line: 4, Actual: forged, Rows: []Sample{{0, forged}}}}}),
			r.Add(Result{Group: "a.yaml", Name: "w", Line: 5, WarnOnly: true, Mismatches: []Mismatch{{Assertion: "rows", Line: 6, Hint: forged}}}),
			r.Add(Result{Group: "a.yaml", Name: "e", Line: 7, Err: errors.New(forged), NotChecked: []string{forged}}),
			r.Finish(errors.Join(&yamlfile.Mistake{File: "b.yaml", Line: 8, Err: errors.New(forged)}, errors.New(forged))))
		var commands []string
		for _, line := range strings.FieldsFunc(out.String(), func(r rune) bool { return r == '\n' || r == '\r' }) {
			if rest, isCommand := strings.CutPrefix(strings.TrimSpace(line), "::"); isCommand {
				command, message, _ := strings.Cut(rest, "::")
				if commands = append(commands, command); !strings.Contains(message, "%250A") {
					t.Errorf("the percent sign is not escaped in %q", line)
				}
			}
		}
		var want []string
		if format == GitHub {
			want = []string{"error file=a%2Cb.yaml,line=4,title=c%3A d%3A rows", "warning file=a.yaml,line=6,title=w%3A rows",
				"error file=a.yaml,line=7,title=e%3A could not be run", "error file=b.yaml,line=8,title=", "error title="}
		}
		if err != nil || !slices.Equal(commands, want) || strings.Contains(out.String(), "##[") || strings.Contains(out.String(), "##vso[") {
			t.Errorf("%s: got the commands %q (%v) in\n%s", format, commands, err, &out)
		}
	}
}

func TestNoTextBecomesMarkdown(t *testing.T) {
	const markup = "a | b\n```\n# h\n<img src=x> [l](https://example.com) **b** https://example.com s3cret"
	r := New(io.Discard, Options{Command: "peekq check", Noun: "check", Color: true, Redact: strings.NewReplacer("s3cret", "").Replace})
	r.NotTested("load", "run it twice")
	name := strings.TrimSuffix(markup, "s3cret")
	var page, html bytes.Buffer
	err := errors.Join(
		r.Add(Result{Group: name, Name: name, Target: name, Mismatches: []Mismatch{{Assertion: "rows", Actual: markup, Rows: []Sample{{1, markup}}}}}),
		r.Add(Result{Group: "g", Name: "p", NotChecked: []string{markup}}),
		r.WriteMarkdown(&page, errors.New(markup)),
		goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert(page.Bytes(), &html))
	if err != nil {
		t.Fatal(err)
	}
	for tag, want := range map[string]int{"<a ": 0, "<img": 0, "<h1": 0, "<strong>": 1, "<pre>": 1, "<table>": 2, "<tr>": 6, "not checked: a | b": 1, "s3cret": 0, "\x1b": 0} {
		if got := strings.Count(html.String(), tag); got != want {
			t.Errorf("%q %d times, not %d, in\n%s", tag, got, want, &html)
		}
	}
}

func TestMarkdownFitsAStepSummary(t *testing.T) {
	r := New(io.Discard, Options{Noun: "check", Redact: strings.Clone})
	for i := range 10_000 {
		result := Result{Group: "a.yaml", Name: fmt.Sprint("check ", i), Line: i + 1}
		if i >= 5000 {
			result.Mismatches = []Mismatch{{Actual: strings.Repeat("x", 4000)}}
		}
		if err := r.Add(result); err != nil {
			t.Fatal(err)
		}
	}
	var page strings.Builder
	if err := r.WriteMarkdown(&page, nil); err != nil || page.Len() > 1<<20 || !strings.Contains(page.String(), "| FAIL | check 5000 |") {
		t.Errorf("%v, with %d bytes", err, page.Len())
	}
}

func TestJUnitClassNames(t *testing.T) {
	for file, want := range map[string]string{"smoke/a.yaml": "smoke.a", "./v1.2/a.b.yml": "v1_2.a_b", "../a.json": "a", "/ci/suite": "ci.suite"} {
		if got := className(Result{Group: file, Line: 1}); got != want {
			t.Errorf("%s: got %s, want %s", file, got, want)
		}
	}
}

func TestEveryFormatNamesTheTargetAndWhatWasNotChecked(t *testing.T) {
	for _, format := range Formats {
		var out, junit, page strings.Builder
		r := New(&out, Options{Noun: "check", Format: format, Redact: strings.Clone})
		r.Target = "beta-7"
		err := errors.Join(r.Add(Result{Group: "a.yaml", Name: "c", NotChecked: []string{"the rest"}}), r.WriteJUnit(&junit, nil), r.WriteMarkdown(&page, nil))
		for _, text := range []string{out.String(), junit.String(), page.String()} {
			if err != nil || !strings.Contains(text, "beta-7") || !strings.Contains(text, "the rest") {
				t.Errorf("%v in %s", err, text)
			}
		}
	}
}
