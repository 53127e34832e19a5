package sqltext

import (
	"fmt"
	"slices"
	"strings"

	"peekq/internal/term"
)

// Caret shows the line of sql that holds a 1-based position in code
// points, and a caret under it. One past the end is where a missing word belongs;
// for a position further out there is nothing to show.
func Caret(sql string, position int64) []string {
	runes := []rune(sql)
	if sql == "" || position < 1 || position > int64(len(runes))+1 {
		return nil
	}
	// At the very end, point after the last word rather than at an empty line.
	at := min(int(position)-1, len([]rune(strings.TrimRight(sql, " \t\r\n"))))
	start := at
	for start > 0 && runes[start-1] != '\n' {
		start--
	}
	end := len(runes)
	if n := slices.Index(runes[at:], '\n'); n >= 0 {
		end = at + n
	}

	const mostBefore, mostAfter = 44, 20 // to fit 80 columns
	before, after := string(runes[start:at]), string(runes[at:end])
	if end-start > mostBefore+mostAfter {
		from := max(start, at-mostBefore)
		to := min(end, from+mostBefore+mostAfter)
		if before = string(runes[from:at]); from > start {
			before = "…" + before
		}
		if after = string(runes[at:to]); to < end {
			after += "…"
		}
	}
	visible := func(s string) string { return term.Escape(strings.ReplaceAll(s, "\t", " ")) }
	lead := fmt.Sprintf("line %d: %s", 1+strings.Count(string(runes[:start]), "\n"), visible(before))
	return []string{lead + visible(strings.TrimSuffix(after, "\r")), strings.Repeat(" ", term.Width(lead)) + "^"}
}
