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
		fmt.Fprintln(&b, r.paint(text.Bold, term.Escape(result.Group)))
	}
	status := result.Status()
	note := r.paint(text.Faint, " ("+human.Elapsed(result.Elapsed)+")")
	if status == Skip {
		note = ": " + term.Escape(result.SkipReason)
	}
	label := r.paint(status.color(), fmt.Sprintf("%-5s", strings.ToUpper(string(status))))
	fmt.Fprintf(&b, "  %s %s%s\n", label, term.Escape(result.Name), note)
	for _, line := range details(result) {
		fmt.Fprintf(&b, "        %s\n", line)
	}
	return b.String()
}

// details explains a failure or an error, in escaped lines.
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
	for _, m := range result.Mismatches {
		add("%s%s", at(m.Line), m.Assertion)
		add("  expected: %s", m.Expected)
		add("  actual:   %s", m.Actual)
		for _, row := range m.Rows {
			add("  row %d: %s", row.Number, row.Text)
		}
		if m.Hint != "" {
			add("  hint: %s", m.Hint)
		}
	}
	if lines != nil && result.RequestID != "" {
		add("request id: %s", result.RequestID)
	}
	return lines
}

func (r *Report) totals() string {
	t := count(r.results)
	var parts []string
	for _, part := range []struct {
		status Status
		verb   string
	}{{Pass, "passed"}, {Fail, "failed"}, {Error, "could not be run"}, {Skip, "skipped"}} {
		if t[part.status] > 0 {
			parts = append(parts, r.paint(part.status.color(), fmt.Sprintf("%d %s", t[part.status], part.verb)))
		}
	}
	return fmt.Sprintf("\n%s: %s (%s)\n", r.all(), strings.Join(parts, ", "), human.Elapsed(time.Since(r.start)))
}

func (s Status) color() text.Color {
	switch s {
	case Pass:
		return text.FgGreen
	case Skip:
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
