package report

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"strings"
	"testing"

	"peekq/internal/fault"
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
	if err := r.Finish(); err != nil {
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
