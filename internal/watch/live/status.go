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

// appendStatus appends the line under a table. What is missing comes early in
// it, since a narrow window clips the end.
func (t *Table) appendStatus(dst []byte, hiddenRows, hiddenColumns int, opts format.Options, now time.Time) []byte {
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
		if hiddenRows > 0 {
			size += ", " + human.Number(int64(hiddenRows)) + " not shown"
		}
		parts = append(parts, size)
		if hiddenColumns > 0 {
			parts = append(parts, human.Count(int64(hiddenColumns), "column")+" not shown")
		}
		parts = append(parts, t.version, now.Sub(t.updated).Truncate(time.Second).String()+" ago")
	}
	parts = slices.DeleteFunc(append(parts, t.stale, t.Target), func(part string) bool { return part == "" })
	line := term.Clip(term.Escape(strings.Join(parts, glyphsFor(opts.ASCII).separator)), opts.Width)
	if opts.Color {
		line = color.EscapeSeq() + line + text.EscapeReset
	}
	return append(append(dst, line...), '\n')
}
