package editor

import (
	"iter"
	"sort"
	"strings"
	"unicode/utf8"

	"peekq/internal/term"
)

const (
	tabStop  = 4
	minWidth = 16 // holds half a prompt, or the widest grapheme
)

// columns leaves the window's last one to the cursor, so that no row makes the terminal wrap.
func (e *Editor) columns() int { return e.width - 1 }

// row is the part of a line that fits on one row of the screen.
type row struct {
	text   string // without the line break
	start  int    // its offset in the whole text
	indent int    // the columns that the prompt takes
	wraps  bool   // the line goes on in the next row
}

type rows []row

// cell is a grapheme as it is drawn.
type cell struct {
	offset, size  int
	column, width int
	shown         string
}

// cells yields the graphemes of r. Tabs become spaces, and control characters become escapes.
func (r row) cells() iter.Seq[cell] {
	return func(yield func(cell) bool) {
		for i, column := 0, r.indent; i < len(r.text); {
			grapheme := firstGrapheme(r.text[i:])
			c := cell{offset: r.start + i, size: len(grapheme), column: column, width: 1, shown: grapheme}
			switch {
			case grapheme == "\t":
				c.width = tabStop - column%tabStop
				c.shown = "    "[:c.width]
			case c.size > 1 || grapheme[0] < ' ' || grapheme[0] >= utf8.RuneSelf-1:
				c.shown = term.Escape(grapheme)
				c.width = term.Width(c.shown)
			}
			if !yield(c) {
				return
			}
			i, column = i+c.size, column+c.width
		}
	}
}

func (r row) end() int { return r.start + len(r.text) }

func (r row) columnOf(offset int) int {
	column := r.indent
	for c := range r.cells() {
		if c.offset >= offset {
			break
		}
		column += c.width
	}
	return column
}

// offsetAt returns the place in r that is nearest to a column.
func (r row) offsetAt(column int) int {
	for c := range r.cells() {
		if c.column+c.width > column || r.wraps && c.offset+c.size == r.end() {
			return c.offset
		}
	}
	return r.end()
}

// holding returns the index of the row that shows the cursor at offset.
func (rs rows) holding(offset int) int {
	return sort.Search(len(rs), func(i int) bool { return rs[i].start > offset }) - 1
}

// prompt leaves a third of a narrow window to the text.
func (e *Editor) prompt() string {
	name, found := strings.CutSuffix(e.Prompt, "> ")
	if name = term.Clip(name, e.columns()*2/3-2); found {
		name += "> "
	}
	return name
}

// layOut cuts the text into rows.
func (e *Editor) layOut() rows {
	var laid rows
	start, indent := 0, term.Width(e.prompt())
	for line := range strings.SplitSeq(e.text, "\n") {
		for wraps := true; wraps; indent = 0 {
			r := row{text: line, start: start, indent: indent}
			for c := range r.cells() {
				if c.column+c.width > e.columns() && c.column > 0 {
					r.text, r.wraps = line[:c.offset-start], true
					break
				}
			}
			laid, wraps = append(laid, r), r.wraps
			line, start = line[len(r.text):], r.end()
		}
		start++
	}
	return laid
}
