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

// Caret shows the line of sql that holds a Position, and a caret under it, in width columns.
// One past the end is where a missing word belongs; further out there is nothing to show.
func Caret(sql string, position int64, width int) []string {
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

	visible := func(part []rune) string { return term.Escape(strings.ReplaceAll(string(part), "\t", " ")) }
	label, before, after := fmt.Sprintf("line %d: ", 1+lineEnds(string(runes[:start]))), visible(runes[start:at]), visible(runes[at:end])
	// A line that wrapped would part the caret from its word. The text after the caret may keep a third of the room.
	room := width - len(label)
	if excess := term.Width(before) + max(1, min(term.Width(after), room/3)) - room; excess > 0 {
		cut, _ := term.Prefix([]byte(before), excess+2) // one column for the mark, and one for half a wide character
		before = term.Ellipsis + before[cut:]
	}
	lead := term.Width(label + before)
	return []string{label + before + term.Clip(after, width-lead), strings.Repeat(" ", lead) + "^"}
}
