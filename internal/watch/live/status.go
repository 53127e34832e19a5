package live

import (
	"slices"
	"strings"
	"time"

	"github.com/jedib0t/go-pretty/v6/text"

	"peekq/internal/human"
	"peekq/internal/output/format"
	"peekq/internal/term"
)

// statusLines is how many lines a table's status may take.
func statusLines(width int) int {
	if width < 80 {
		return 2
	}
	return 1
}

// status returns what is said under a table. What is missing comes early, since a narrow window clips the end.
func (t *Table) status(hiddenRows, hiddenColumns int, now time.Time) ([]string, text.Color) {
	parts, color := []string{t.name}, text.Faint
	if t.Truncated {
		parts, color = slices.Insert(parts, 0, "TRUNCATED"), text.FgYellow
	}
	if t.Breaches == 1 {
		parts, color = slices.Insert(parts, 0, "1 BREACH"), text.FgRed
	} else if t.Breaches > 1 {
		parts, color = slices.Insert(parts, 0, human.Number(int64(t.Breaches))+" BREACHES"), text.FgRed
	}
	if t.stale != "" {
		parts, color = slices.Insert(parts, 0, "STALE"), text.FgYellow
	}
	if t.updated.IsZero() {
		parts = append(parts, "waiting for the first view")
	} else {
		size := human.Count(int64(t.source.Len()), "row")
		if t.source.Len() == 0 {
			size += t.Filter
		} else if hiddenRows > 0 {
			size += ", " + human.Number(int64(hiddenRows)) + " not shown"
		}
		parts = append(parts, size)
		if hiddenColumns > 0 {
			parts = append(parts, human.Count(int64(hiddenColumns), "column")+" not shown")
		}
		parts = append(parts, t.version, now.Sub(t.updated).Truncate(time.Second).String()+" ago")
	}
	return slices.DeleteFunc(append(parts, t.stale, t.Target), func(part string) bool { return part == "" }), color
}

// appendStatus breaks the status between its parts, into at most that many lines.
func appendStatus(dst []byte, parts []string, color text.Color, lines int, opts format.Options) []byte {
	join := func(n int) string { return term.Escape(strings.Join(parts[:n], glyphsFor(opts.ASCII).separator)) }
	for ; len(parts) > 0; lines-- {
		n := len(parts)
		for lines > 1 && n > 1 && term.Width(join(n)) > opts.Width {
			n--
		}
		line := term.Clip(join(n), opts.Width)
		if opts.Color {
			line = color.EscapeSeq() + line + text.EscapeReset
		}
		dst, parts = append(append(dst, line...), '\n'), parts[n:]
	}
	return dst
}
