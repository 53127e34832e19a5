package sqltext

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"peekq/internal/term"
)

// Position returns the position of the byte at offset as errors give it: in code points, from 1.
func Position(sql string, offset int) int64 { return int64(utf8.RuneCountInString(sql[:offset])) + 1 }

// Offset undoes Position. A position outside sql gives its start or its end.
func Offset(sql string, position int64) int {
	for offset := range sql {
		if position--; position <= 0 {
			return offset
		}
	}
	return len(sql)
}

// Caret shows the line of sql that holds a Position, and a caret under it. One past
// the end is where a missing word belongs; further out there is nothing to show.
func Caret(sql string, position int64) []string {
	runes := []rune(sql)
	if sql == "" || position < 1 || position > int64(len(runes))+1 {
		return nil
	}
	// At the very end, point after the last word rather than at an empty line.
	at := min(int(position)-1, len([]rune(strings.TrimRight(sql, " \t\r\n"))))
	isLineEnd := func(r rune) bool { return r == '\n' || r == '\r' }
	start := at
	for start > 0 && !isLineEnd(runes[start-1]) {
		start--
	}
	end := len(runes)
	if n := slices.IndexFunc(runes[at:], isLineEnd); n >= 0 {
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
	lead := fmt.Sprintf("line %d: %s", 1+lineEnds(string(runes[:start])), visible(before))
	return []string{lead + visible(after), strings.Repeat(" ", term.Width(lead)) + "^"}
}
