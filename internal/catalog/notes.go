package catalog

import (
	"fmt"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"peekq/internal/output/format"
	"peekq/internal/output/grid"
	"peekq/internal/term"
)

// section is a heading and its notes, under a result on a terminal. One without notes is left out.
type section struct {
	heading string
	notes   []note
}

// note is some text, which may have several lines, behind an optional label. Neither is escaped yet.
type note struct{ label, text string }

const indent = "  "

// labelWidth returns the width to which the labels of notes are padded. A long one may stick out.
func labelWidth(notes []note, windowWidth int) int {
	width := 0
	for _, n := range notes {
		width = max(width, term.Width(term.Escape(n.label)))
	}
	return min(width, windowWidth*2/5)
}

// layOut neither clips nor wraps, so that a definition can be copied whole.
func layOut(sections []section, style format.Options) []byte {
	var out []byte
	for _, s := range sections {
		if len(s.notes) == 0 {
			continue
		}
		heading := term.Escape(s.heading)
		if style.Color {
			heading = grid.NameColor.EscapeSeq() + heading + text.EscapeReset
		}
		out = fmt.Appendln(out, heading)
		width := labelWidth(s.notes, style.Width)
		for _, n := range s.notes {
			label := term.Escape(n.label)
			if label != "" {
				label += strings.Repeat(" ", max(width-term.Width(label), 0)) + indent
			}
			for line := range strings.Lines(n.text) {
				out = fmt.Appendln(out, indent+label+term.Escape(strings.TrimRight(line, "\r\n")))
				label = strings.Repeat(" ", term.Width(label))
			}
		}
	}
	return out
}
