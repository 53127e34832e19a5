package browse

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/jedib0t/go-pretty/v6/text"

	"peekq/internal/human"
	"peekq/internal/output/grid"
	"peekq/internal/term"
)

// statusLine says first what the rows are worth, since a narrow window cuts its end.
func (m *model) statusLine() string {
	s := m.sheet()
	rows := human.Count(int64(s.table.Len()), "row")
	var parts []string
	color := text.Reset
	switch s.state {
	case provisional:
		parts, color = append(parts, "PROVISIONAL: "+rows+" so far"), text.FgYellow
	case complete:
		parts = append(parts, rows)
	case truncated:
		parts, color = append(parts, "TRUNCATED at "+rows), text.FgYellow
	case void:
		parts, color = append(parts, "VOID: "+m.failure), text.FgRed
	}
	if len(m.sheets) > 1 {
		parts = append(parts, fmt.Sprintf("result %d of %d (Tab)", m.current+1, len(m.sheets)))
	}
	switch last := m.sheets[len(m.sheets)-1]; {
	case m.failure != "" && s.state != void:
		parts, color = append(parts, "then: "+m.failure), text.FgRed
	case last.state == provisional && last != s:
		parts = append(parts, "more is arriving")
	}
	if s.rowCount() > 0 {
		parts = append(parts, "row "+human.Number(int64(s.row+1)))
	}
	if len(s.shown) > 0 {
		parts = append(parts, fmt.Sprintf("column %d of %d", s.shown[s.column].index+1, len(s.columns)))
	}
	if hidden := len(s.columns) - len(s.shown); hidden > 0 {
		parts = append(parts, fmt.Sprintf("%d hidden (+)", hidden))
	}
	line := term.Clip(" "+strings.Join(parts, m.glyphs().separator), m.width)
	return m.paint(line+strings.Repeat(" ", m.width-term.Width(line)), color, text.ReverseVideo)
}

// bottomLine is the prompt, or else the most pressing thing to say.
func (m *model) bottomLine() string {
	if m.prompt != nil {
		typed := term.Escape(m.prompt.text)
		// Keep the end, where the cursor is.
		typed = typed[max(len(typed)-m.width*utf8.UTFMax, 0):]
		for typed != "" && (!utf8.RuneStart(typed[0]) || term.Width(typed) > m.width-2) {
			typed = typed[1:]
		}
		return m.prompt.sign + typed
	}
	s := m.sheet()
	line, color := "", text.Reset
	switch {
	case m.message != "":
		line = m.message
	case m.reader != nil:
		line, color = "q goes back", grid.Faint
	case m.job != nil && m.job.search != nil:
		line = "searching" + term.Ellipsis
	case s.order.arrangement != s.wanted:
		line = "working" + term.Ellipsis
	case s.wanted == arrangement{}:
		line, color = "? help"+m.glyphs().separator+"q leave", grid.Faint
	case s.state != complete || s.outdated():
		line, color = "covers only these "+human.Count(int64(s.order.covered), "row")+": "+s.describeOrder(), text.FgYellow
	default:
		line = s.describeOrder()
	}
	return m.paint(term.Clip(" "+term.Escape(line), m.width), color)
}

func (s *sheet) describeOrder() string {
	var parts []string
	if s.order.filter != "" {
		parts = append(parts, fmt.Sprintf(`%s with "%s"`, human.Count(int64(s.rowCount()), "row"), s.order.filter))
	}
	switch by := s.order.sort; by.direction {
	case ascending:
		parts = append(parts, "sorted by "+s.columns[by.column].Name.String())
	case descending:
		parts = append(parts, "sorted by "+s.columns[by.column].Name.String()+", descending")
	}
	return strings.Join(parts, ", ")
}
