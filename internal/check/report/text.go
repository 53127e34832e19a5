package report

import (
	"fmt"
	"strings"
	"time"

	"github.com/jedib0t/go-pretty/v6/text"

	"peekq/internal/human"
	"peekq/internal/term"
)

// text returns a result's lines for people.
func (r *Report) text(result Result, opensGroup bool) string {
	var b strings.Builder
	if opensGroup {
		b.WriteString(r.paint(text.Bold, term.Escape(result.Group)))
		if result.Target != "" {
			b.WriteString(r.paint(text.Faint, " on "+term.Escape(result.Target)))
		}
		b.WriteByte('\n')
	}
	status, facts := result.Status(), human.Elapsed(result.Elapsed)
	if result.Attempts > 1 {
		facts += ", " + human.Count(int64(result.Attempts), "attempt")
	}
	if result.Section != "" {
		facts = result.Section + ", " + facts
	}
	note := r.paint(text.Faint, " ("+facts+")")
	if status == Skip {
		if note = ": " + term.Escape(result.SkipReason); result.Section != "" {
			note += r.paint(text.Faint, " ("+result.Section+")")
		}
	}
	label := r.paint(status.color(), fmt.Sprintf("%-5s", strings.ToUpper(string(status))))
	fmt.Fprintf(&b, "  %s %s%s\n", label, term.Escape(result.Name), note)
	for _, line := range details(result) {
		fmt.Fprintf(&b, "        %s\n", line)
	}
	return b.String()
}

// details explains a failure or an error, and says what was not checked, in escaped lines.
func details(result Result) []string {
	var lines []string
	add := func(format string, args ...any) { lines = append(lines, term.Escape(fmt.Sprintf(format, args...))) }
	at := func(line int) string {
		if line == 0 {
			return ""
		}
		return fmt.Sprintf("%s:%d: ", result.Group, line) // editors and CI systems link this form
	}
	if result.Err != nil {
		add("%s%v", at(result.Line), result.Err)
	}
	for _, note := range result.errNotes {
		add("%s", note)
	}
	for _, m := range result.Mismatches {
		add("%s%s", at(m.Line), m.Assertion)
		for _, line := range m.lines() {
			lines = append(lines, "  "+line)
		}
	}
	if lines != nil && result.RequestID != "" {
		add("request id: %s", result.RequestID)
	}
	for _, what := range result.NotChecked {
		add("not checked: %s", what)
	}
	return lines
}

// lines explains m, in escaped lines.
func (m Mismatch) lines() []string {
	lines := append([]string{"expected: " + m.Expected, "actual:   " + m.Actual}, m.Notes...)
	for _, row := range m.Rows {
		if row.Number == 0 {
			lines = append(lines, "- "+row.Text)
		} else {
			lines = append(lines, fmt.Sprintf("row %d: %s", row.Number, row.Text))
		}
	}
	if m.Hint != "" {
		lines = append(lines, "hint: "+m.Hint)
	}
	for i, line := range lines {
		lines[i] = term.Escape(line)
	}
	return lines
}

// closing returns what follows the last result.
func (r *Report) closing() string {
	var b strings.Builder
	if r.untested != nil {
		fmt.Fprintln(&b, r.paint(text.Bold, "not tested"))
	}
	for _, item := range r.untested {
		fmt.Fprintf(&b, "  %s\n        %s\n", item.what, r.paint(text.Faint, item.how))
	}
	b.WriteByte('\n')
	if r.opts.Noun == "rule" { // a certificate is kept, and read long after its run
		fmt.Fprintf(&b, "%s on %s\n", r.signature(), term.Escape(r.Target))
	}
	return b.String() + r.totals(r.results) + "\n"
}

func (r *Report) signature() string {
	return fmt.Sprintf("Run at %s by peekq %s", r.start.UTC().Format(time.RFC3339), r.opts.Version)
}

func (r *Report) totals(results []Result) string {
	t := count(results)
	var parts []string
	for _, part := range []struct {
		status Status
		verb   string
	}{{Pass, "passed"}, {Fail, "failed"}, {Warn, "warned"}, {Error, "could not be run"}, {Skip, "skipped"}} {
		if t[part.status] > 0 {
			parts = append(parts, r.paint(part.status.color(), fmt.Sprintf("%d %s", t[part.status], part.verb)))
		}
	}
	all := human.Count(int64(len(results)), r.opts.Noun)
	return fmt.Sprintf("%s: %s (%s)", all, strings.Join(parts, ", "), human.Elapsed(time.Since(r.start)))
}

func (s Status) color() text.Color {
	switch s {
	case Pass:
		return text.FgGreen
	case Skip, Warn:
		return text.FgYellow
	default:
		return text.FgRed
	}
}

func (r *Report) paint(color text.Color, s string) string {
	if !r.opts.Color {
		return s
	}
	return color.EscapeSeq() + s + text.EscapeReset
}
