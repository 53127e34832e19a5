package browse

import (
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/jedib0t/go-pretty/v6/text"

	"peekq/internal/output/grid"
	"peekq/internal/term"
)

const statusHeight = 2

// glyphs are the characters that are not data.
type glyphs struct{ bar, rule, cross, up, down, moreLeft, moreRight, separator string }

func (m *model) glyphs() glyphs {
	if m.style.ASCII {
		return glyphs{"|", "-", "+", "^", "v", "<", ">", " | "}
	}
	return glyphs{"│", "─", "┼", "▲", "▼", "‹", "›", " · "}
}

// headerHeight is that of the names, the types and a rule. A low window has only the names.
func (m *model) headerHeight() int {
	if m.height < 10 {
		return 1
	}
	return 3
}

func (m *model) bodyHeight() int { return max(m.height-m.headerHeight()-statusHeight, 1) }

func (m *model) View() tea.View {
	var lines []string
	if m.reader != nil {
		lines = m.readerLines()
	} else {
		lines = m.sheetLines()
	}
	lines = append(lines, make([]string, m.height)...)[:max(m.height-statusHeight, 0)]
	bottom := m.bottomLine()
	lines = append(lines, m.statusLine(), bottom)
	view := tea.NewView(strings.Join(lines[:m.height], "\n"))
	view.AltScreen, view.MouseMode = true, tea.MouseModeCellMotion
	if m.prompt != nil {
		view.Cursor = tea.NewCursor(term.Width(bottom), m.height-1)
	}
	return view
}

// paint gives s a colour, if colours are on, and attributes, which the cursor needs even without.
func (m *model) paint(s string, color grid.Color, attributes ...text.Color) string {
	if m.style.Color && color != text.Reset {
		attributes = append(attributes, color)
	}
	if len(attributes) == 0 {
		return s
	}
	var painted strings.Builder
	for _, attribute := range attributes {
		painted.WriteString(attribute.EscapeSeq())
	}
	return painted.String() + s + text.EscapeReset
}

func (m *model) sheetLines() []string {
	s, g := m.sheet(), m.glyphs()
	l := newLayout(s, m.width, m.bodyHeight())
	l.place()
	bar := m.paint(g.bar, grid.Faint)
	line := func(cell func(slot) string) string {
		cells := make([]string, len(s.slots))
		for i, slot := range s.slots {
			cells[i] = cell(slot)
		}
		return strings.Join(cells, bar)
	}
	lines := []string{line(m.nameCell)}
	if m.headerHeight() > 1 {
		lines = append(lines, line(m.typeCell), m.rule())
	}
	sought := newMatcher(m.sought)
	for i := range l.rows {
		lines = append(lines, line(func(slot slot) string {
			field := l.fields[slot.column][i]
			var attributes []text.Color
			if s.top+i == s.row && slot.position == s.column {
				attributes = append(attributes, text.ReverseVideo)
			} else if s.top+i == s.row { // so that the eye can follow the row across a wide window
				attributes = append(attributes, text.Bold)
			}
			// Only the part that shows, since a whole cell may be megabytes.
			if m.sought != "" && sought.inText(field.Text) {
				field.Color, attributes = text.FgGreen, append(attributes, text.Underline)
			}
			if s.state == void {
				field.Color, attributes = grid.Faint, append(attributes, text.CrossedOut)
			}
			return m.paint(slot.pad(field), field.Color, attributes...)
		}))
	}
	return lines
}

func (m *model) nameCell(slot slot) string {
	s, name, mark := m.sheet(), slot.Name, m.glyphs().up
	if by := s.order.sort; by.direction != unsorted && by.column == slot.index {
		if by.direction == descending {
			mark = m.glyphs().down
		}
		name = grid.Label(term.Clip(name.String(), slot.width-2)+" "+mark, name.Color)
	}
	if slot.position == s.column {
		return m.paint(slot.pad(name), name.Color, text.Underline)
	}
	return m.paint(slot.pad(name), name.Color)
}

func (m *model) typeCell(slot slot) string {
	if slot.MinorType && slot.Type.Width > slot.width {
		return slot.pad(grid.Field{})
	}
	return m.paint(slot.pad(slot.Type), slot.Type.Color)
}

// pad fits a field to the slot, with a space on each side.
func (s slot) pad(field grid.Field) string {
	content, width := field.String(), field.Width
	if width > s.width {
		content = term.Clip(content, s.width)
		width = term.Width(content)
	}
	if gap := strings.Repeat(" ", s.width-width); s.Right {
		content = gap + content
	} else {
		content += gap
	}
	return " " + content + " "
}

// rule returns the line under the header, which also points to columns that are off the screen.
func (m *model) rule() string {
	s, g := m.sheet(), m.glyphs()
	parts := make([]string, len(s.slots))
	for i, slot := range s.slots {
		start, end := g.rule, g.rule
		if i == 1 && slot.position > 1 {
			start = g.moreLeft
		}
		if i == len(s.slots)-1 && slot.position < len(s.shown)-1 {
			end = g.moreRight
		}
		parts[i] = start + strings.Repeat(g.rule, slot.width) + end
	}
	return m.paint(strings.Join(parts, g.cross), grid.Faint)
}
