package editor

import (
	"fmt"
	"math"
	"strings"

	"peekq/internal/term"
)

// Style is a look, as the parameters of an SGR escape. Empty is plain.
type Style string

// The styles use the terminal's own sixteen colours, which suit its background.
const (
	Keyword  Style = "1;34"
	Literal  Style = "32"
	Number   Style = "36"
	Variable Style = "35"
	Faint    Style = "90"
	Selected Style = "7"

	promptStyle Style = "1"
	menuItem    Style = "97;100"
	menuNote    Style = "37;100"
)

// Span gives a style to the bytes from Start up to End.
type Span struct {
	Start, End int
	Style      Style
}

// Frame is what the editor shows: lines that fit the window, and the cursor's place among them.
type Frame struct {
	Lines       []string
	Row, Column int
}

// View draws the rows around the cursor, with the menu and a line of advice where there is room.
func (e *Editor) View() Frame {
	all := e.layOut()
	at := all.holding(e.cursor)
	menu, menuWidth := e.menuLines(e.height - 2)
	advice := e.advice(at, len(all), menu != nil)
	height := e.height
	if advice != "" {
		height--
	}
	// The menu lies over the rows below the cursor's, and needs them to be in the window.
	total := max(len(all), at+1+len(menu))
	e.top = scroll(scroll(e.top, at+len(menu), height, total), at, height, total)
	shown := all[e.top:min(e.top+height, len(all))]
	styles := e.styles(shown[0].start, shown[len(shown)-1].end())

	frame := Frame{Row: at - e.top, Column: all[at].columnOf(e.cursor)}
	menuColumn := max(min(all[at].columnOf(e.menu.From)-1, e.columns()-menuWidth), 0)
	for i := range min(height, total-e.top) {
		var r row
		if i < len(shown) {
			r = shown[i]
		}
		var line string
		if item := i - frame.Row - 1; 0 <= item && item < len(menu) {
			line = e.paint(r, styles, 0, menuColumn, true) + menu[item] + e.paint(r, styles, menuColumn+menuWidth, e.columns(), false)
		} else {
			line = e.paint(r, styles, 0, e.columns(), false)
		}
		frame.Lines = append(frame.Lines, line)
	}
	if e.top == 0 {
		frame.Lines[0] = e.styled(promptStyle, e.prompt()) + frame.Lines[0]
	}
	if rest := e.suggestion(); rest != "" && e.menu.chosen == 0 {
		rest = term.Escape(strings.NewReplacer("\n", " ", "\t", " ").Replace(rest))
		frame.Lines[frame.Row] += e.styled(Faint, term.Clip(rest, e.columns()-frame.Column))
	}
	if advice != "" {
		frame.Lines = append(frame.Lines, e.styled(Faint, term.Clip(term.Escape(advice), e.columns())))
	}
	return frame
}

// advice returns the text for the line under the statement, if it needs one.
func (e *Editor) advice(at, rows int, menu bool) string {
	switch {
	case e.height < 2:
		return ""
	case e.search != nil && e.search.failed:
		return "search (no match): " + e.search.query
	case e.search != nil:
		return "search: " + e.search.query
	case rows > e.height-1:
		return fmt.Sprintf("row %d of %d", at+1, rows)
	case !menu && strings.HasSuffix(e.text, "\n") && !e.language.Ready(e.text):
		return "Enter runs the statement once it ends in ;"
	}
	return ""
}

// Transcript returns the prompt and the whole text, to be left in the scrollback.
// Its long lines are the terminal's to wrap, so that they can be copied whole.
func (e *Editor) Transcript() string {
	e.search = nil
	styles, start := e.styles(0, len(e.text)), 0
	var lines []string
	for line := range strings.SplitSeq(strings.TrimRight(e.text, "\n"), "\n") {
		lines = append(lines, e.paint(row{text: line, start: start}, styles, 0, math.MaxInt, false))
		start += len(line) + 1
	}
	return e.styled(promptStyle, e.Prompt) + strings.Join(lines, "\r\n")
}

// spans are the styled parts of a text, in order. Asking for one offset drops those before it.
type spans []Span

func (s *spans) at(offset int) Style {
	for len(*s) > 0 && (*s)[0].End <= offset {
		*s = (*s)[1:]
	}
	if len(*s) == 0 || (*s)[0].Start > offset {
		return ""
	}
	return (*s)[0].Style
}

func (e *Editor) styles(from, to int) *spans {
	var found spans
	if e.search != nil {
		found = spans{e.search.match}
	} else if e.Color {
		for span := range e.language.Highlight(e.text, from) {
			if span.Start >= to {
				break
			}
			found = append(found, span)
		}
	}
	return &found
}

// paint draws the cells of r that lie between two columns, and with pad fills the rest with spaces.
func (e *Editor) paint(r row, styles *spans, from, to int, pad bool) string {
	var line, run strings.Builder
	var style Style
	column := max(from, r.indent)
	for c := range r.cells() {
		if c.column < from || c.column+c.width > to {
			continue
		}
		if next := styles.at(c.offset); next != style {
			line.WriteString(e.styled(style, run.String()))
			run.Reset()
			style = next
		}
		run.WriteString(strings.Repeat(" ", c.column-column) + c.shown) // from may cut a wide cell in two
		column = c.column + c.width
	}
	line.WriteString(e.styled(style, run.String()))
	if pad {
		line.WriteString(strings.Repeat(" ", to-column))
	}
	return line.String()
}

func (e *Editor) styled(style Style, text string) string {
	if !e.Color || style == "" || text == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[m"
}
