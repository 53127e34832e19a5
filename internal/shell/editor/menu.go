package editor

import (
	"strings"

	"peekq/internal/term"
)

// Completions are the choices for the text from the offset From up to To, best first.
type Completions struct {
	From, To int
	Items    []Item
	Literal  bool // the cursor is in a string or the like, where Tab types a tab
}

// Item is one choice. Note says what it is.
type Item struct{ Text, Note string }

// menu offers completions. It changes the text only once the user has chosen.
type menu struct {
	Completions
	due    bool // the user has typed; the choices are worked out each time that they are drawn
	chosen int  // counts from 1; that item is in the text, as the last edit
	top    int  // the first item shown
}

const mostMenuRows = 8

// complete handles Tab while nothing is chosen.
func (e *Editor) complete() {
	indents := strings.TrimSpace(e.text[e.lineStart():e.cursor]) == "" && e.text != ""
	if !indents {
		e.menu = menu{Completions: e.language.Complete(e.text, e.cursor, true)}
	}
	if indents || e.menu.Literal {
		e.insert("\t")
	} else if len(e.menu.Items) > 0 {
		e.choose(+1)
	}
	if len(e.menu.Items) == 1 {
		e.menu = menu{}
	}
}

// pressInMenu reports whether key was the menu's.
func (e *Editor) pressInMenu(key Key) bool {
	open, chosen := len(e.menu.Items) > 0, e.menu.chosen > 0
	switch key.Name {
	case "tab":
		return chosen && e.choose(+1)
	case "down", "ctrl+n":
		// A menu that opened by itself must not trap a cursor on its way down the text.
		return (chosen || open && e.lineEnd() == len(e.text)) && e.choose(+1)
	case "up", "ctrl+p":
		return chosen && e.choose(-1)
	case "shift+tab":
		return open && e.choose(-1)
	case "esc", "ctrl+g":
		if chosen {
			e.undo()
		}
	case "enter", "ctrl+j":
		if chosen {
			e.menu = menu{}
		}
		return chosen
	}
	return false
}

// choose puts the next or the previous item in the text, and returns true.
func (e *Editor) choose(step int) bool {
	m := &e.menu
	if m.due = false; m.chosen > 0 {
		e.undo()
	}
	if m.chosen += step; m.chosen < 1 {
		m.chosen = len(m.Items)
	} else if m.chosen > len(m.Items) {
		m.chosen = 1
	}
	e.replace(m.From, m.To, m.Items[m.chosen-1].Text)
	return true
}

// menuLines draws at most height items, all of the same width.
func (e *Editor) menuLines(height int) (lines []string, width int) {
	m := &e.menu
	if m.due {
		m.Completions = e.language.Complete(e.text, e.cursor, false)
	}
	height = min(height, mostMenuRows, len(m.Items))
	if height < 1 {
		return nil, 0
	}
	m.top = scroll(m.top, max(m.chosen-1, 0), height, len(m.Items))
	items := m.Items[m.top:][:height]

	const margins = 4 // before, between and after the two columns
	textWidth, noteWidth := 0, 0
	for _, item := range items {
		textWidth = max(textWidth, term.Width(term.Escape(item.Text)))
		noteWidth = max(noteWidth, term.Width(term.Escape(item.Note)))
	}
	textWidth = min(textWidth, e.columns()-margins)
	noteWidth = min(noteWidth, e.columns()-margins-textWidth)
	for i, item := range items {
		lead, style, noteStyle := " ", menuItem, menuNote
		if m.top+i == m.chosen-1 {
			style, noteStyle = Selected, Selected
			if !e.Color {
				lead = ">"
			}
		}
		lines = append(lines, e.styled(style, lead+fit(item.Text, textWidth)+"  ")+e.styled(noteStyle, fit(item.Note, noteWidth)+" "))
	}
	return lines, textWidth + noteWidth + margins
}

// fit escapes text, and cuts or pads it to width.
func fit(text string, width int) string {
	text = term.Clip(term.Escape(text), width)
	return text + strings.Repeat(" ", width-term.Width(text))
}

// scroll moves a window of height rows, which starts at top, as little as it takes to show the row at.
func scroll(top, at, height, total int) int {
	return max(min(top, at, total-height), at-height+1, 0)
}
