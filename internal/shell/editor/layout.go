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

// cells yields the graphemes of r.
func (r row) cells() iter.Seq[cell] {
	return func(yield func(cell) bool) {
		for i, column := 0, r.indent; i < len(r.text); {
			c := firstCell(r.text[i:], column)
			if c.offset = r.start + i; !yield(c) {
				return
			}
			i, column = i+c.size, column+c.width
		}
	}
}

// firstCell turns a tab into spaces, and a control character into an escape.
func firstCell(text string, column int) cell {
	grapheme := firstGrapheme(text)
	c := cell{size: len(grapheme), column: column, shown: grapheme}
	if grapheme == "\t" {
		c.shown = "    "[:tabStop-column%tabStop]
	} else if term.IndexHidden([]byte(grapheme)) >= 0 {
		c.shown = term.Escape(grapheme)
	}
	c.width = term.Width(c.shown)
	return c
}

// fitting returns how many bytes of line fit between two columns. A row takes at least one grapheme.
func fitting(line string, column, columns int) int {
	for i := 0; i < len(line); {
		size, width := 1, 1
		// This runs over the whole text for each key, so plain ASCII gets a short cut.
		if line[i] < ' ' || line[i] > '~' || i+1 < len(line) && line[i+1] >= utf8.RuneSelf {
			c := firstCell(line[i:], column)
			size, width = c.size, c.width
		}
		if column+width > columns && column > 0 {
			return i
		}
		i, column = i+size, column+width
	}
	return len(line)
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
	laid := make(rows, 0, 1+strings.Count(e.text, "\n"))
	start, indent := 0, term.Width(e.prompt())
	for line := range strings.SplitSeq(e.text, "\n") {
		for wraps := true; wraps; indent = 0 {
			n := fitting(line, indent, e.columns())
			wraps = n < len(line)
			laid = append(laid, row{text: line[:n], start: start, indent: indent, wraps: wraps})
			line, start = line[n:], start+n
		}
		start++
	}
	return laid
}
