package browse

import (
	"bytes"
	"slices"
	"strings"

	"peekq/internal/output/grid"
	"peekq/internal/result"
	"peekq/internal/result/value"
	"peekq/internal/term"
)

// readerMargin is the height of what is not the text: its title, a rule and the status.
const readerMargin = 2 + statusHeight

// reader shows one text to scroll through: a whole cell, or the help. It breaks
// the text into lines only as far as the user has come, since a cell may be megabytes.
type reader struct {
	title  string
	text   []byte
	isJSON bool // compact and valid
	top    int

	width     int // that the lines fit
	lines     []readerLine
	rest      []byte // of text, not yet in paragraph
	paragraph []byte // escaped, and not yet in lines
	indent    int    // of paragraph
	depth     int    // of JSON, at rest
}

type readerLine struct {
	text   []byte
	indent int
}

func cellReader(cell result.Cell, column result.Column) *reader {
	r := &reader{title: term.Escape(column.Name + " (" + column.TypeName() + ")")}
	if !cell.IsNull() {
		r.text, r.isJSON = value.Spell(cell, column.Type, new([]byte))
	}
	switch {
	case cell.IsNull():
		r.title += " is NULL"
	case len(r.text) == 0:
		r.title += " is empty"
	}
	return r
}

func (m *model) readerLines() []string {
	r, height := m.reader, max(m.height-readerMargin, 1)
	r.breakUpTo(max(r.top, 0)+height+1, max(m.width-1, 1))
	r.top = max(min(r.top, len(r.lines)-height), 0)
	shown := r.lines[r.top:min(r.top+height, len(r.lines))]
	g, more := m.glyphs(), ""
	if r.top > 0 {
		more += g.up
	}
	if r.top+height < len(r.lines) {
		more += g.down
	}
	rule := strings.Repeat(g.rule, max(m.width-term.Width(more), 0))
	lines := []string{m.paint(term.Clip(" "+r.title, m.width), grid.NameColor), m.paint(rule, grid.Faint) + more}
	for _, line := range shown {
		lines = append(lines, strings.Repeat(" ", 1+line.indent)+string(line.text))
	}
	return lines
}

// breakUpTo breaks the text until there are so many lines of the given width, or it ends.
func (r *reader) breakUpTo(lines, width int) {
	if width != r.width {
		r.width, r.lines, r.rest, r.paragraph, r.depth = width, nil, r.text, nil, 0
	}
	for len(r.lines) < lines && len(r.paragraph)+len(r.rest) > 0 {
		if len(r.paragraph) == 0 {
			if r.isJSON {
				r.nextOfJSON()
			} else {
				r.paragraph, r.rest, _ = bytes.Cut(r.rest, []byte("\n"))
			}
			if term.IndexHidden(r.paragraph) >= 0 {
				r.paragraph = term.AppendEscaped(nil, r.paragraph)
			}
		}
		var line []byte
		size := 0
		if len(r.paragraph) > 0 {
			line, size = grid.FirstLine(r.paragraph, width-r.indent)
		}
		r.lines, r.paragraph = append(r.lines, readerLine{line, r.indent}), r.paragraph[size:]
	}
}

// nextOfJSON takes the next line of indented JSON. An indenter from a library
// would write it all at once, and without bound: deep nesting squares its size.
func (r *reader) nextOfJSON() {
	isCloser := func(i int) bool { return i < len(r.rest) && (r.rest[i] == '}' || r.rest[i] == ']') }
	if isCloser(0) {
		r.depth--
	}
	r.indent = min(2*r.depth, r.width/2)
	end, colon, inString := 0, 0, false
scan:
	for ; end < len(r.rest); end++ {
		switch b := r.rest[end]; {
		case inString && b == '\\':
			end++
		case inString || b == '"':
			inString = inString != (b == '"')
		case b == ':':
			colon = end + 1
		case (b == '{' || b == '[') && isCloser(end+1): // empty, so it stays on this line
			end++
		case b == '{' || b == '[':
			r.depth++
			fallthrough
		case b == ',':
			end++
			break scan
		case end > 0 && isCloser(end):
			break scan
		}
	}
	if r.paragraph, r.rest = r.rest[:end], r.rest[end:]; colon > 0 {
		r.paragraph = slices.Concat(r.paragraph[:colon], []byte(" "), r.paragraph[colon:])
	}
}
