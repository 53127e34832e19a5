package report

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"peekq/internal/fault"
	"peekq/internal/term"
	"peekq/internal/yamlfile"
)

// AppendSummary adds the Markdown page to the file in which GitHub Actions collects a step's summary.
func (r *Report) AppendSummary(path string, stopped error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err == nil {
		_, err = file.WriteString("\n") // what is there may not end its line
		err = cmp.Or(err, r.WriteMarkdown(file, stopped), file.Close())
	}
	if err != nil {
		return fault.New(fault.Output, "cannot write the step's summary to %s: %w", path, fault.WithoutPath(err))
	}
	return nil
}

// annotations returns a GitHub Actions workflow command for each problem of a result.
func (r *Report) annotations(result Result) string {
	if result.Err != nil {
		return r.annotation("error", result.file(), result.Line, result.title()+": could not be run", errorLines(result))
	}
	level := "error"
	if result.WarnOnly {
		level = "warning"
	}
	var b strings.Builder
	for _, m := range result.Mismatches {
		b.WriteString(r.annotation(level, result.file(), m.Line, result.title()+": "+m.Assertion, append(m.lines(), "on "+term.Escape(result.Target))))
	}
	return b.String()
}

// stopAnnotations puts each mistake in a suite at its line. Any other cause has no place.
func (r *Report) stopAnnotations(stopped error) string {
	var b strings.Builder
	for _, cause := range causes(stopped) {
		place := new(yamlfile.Mistake)
		errors.As(cause, &place)
		lines := errorLines(Result{Err: cause, Target: r.Target}.redacted(r.opts.Redact))
		b.WriteString(r.annotation("error", place.File, place.Line, r.opts.Command, lines))
	}
	return b.String()
}

func errorLines(result Result) []string {
	lines := append([]string{result.Err.Error()}, result.errNotes...)
	for _, hint := range fault.Hints(result.Err) {
		lines = append(lines, "hint: "+hint)
	}
	if result.Target != "" {
		lines = append(lines, "on "+result.Target)
	}
	for i, line := range lines {
		lines[i] = term.Escape(line)
	}
	return lines
}

// annotation writes one command. Its lines must already be escaped for a terminal.
func (r *Report) annotation(level, file string, line int, title string, lines []string) string {
	property := func(text string) string {
		return strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C").Replace(term.Escape(text))
	}
	place := ""
	if file != "" {
		absolute, _ := filepath.Abs(file)
		if inRoot, err := filepath.Rel(r.opts.Root, absolute); err == nil && filepath.IsLocal(inRoot) {
			file = inRoot
		}
		place = fmt.Sprintf("file=%s,line=%d,", property(filepath.ToSlash(filepath.Clean(file))), max(line, 1))
	}
	message := strings.NewReplacer("%", "%25", "\n", "%0A").Replace(strings.Join(lines, "\n"))
	return fmt.Sprintf("::%s %stitle=%s::%s\n", level, place, property(title), message)
}
