package browse

import (
	"bytes"
	"io"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"

	"peekq/internal/human"
	"peekq/internal/result/value"
	"peekq/internal/term"
)

const help = `arrows, hjkl  move; so does the mouse
space, b      next and previous page
Ctrl-D, U     half a page
g, G          first and last row
0, $          first and last column
/             find text
n, N          next and previous match
&             keep the rows with a text
s             sort: up, down, or not
-, +          hide a column; show all
Esc           undo find, filter, sort
Enter         show the whole cell
y             copy the cell
Tab           the next result
?             this help
q             leave

Find and filter ignore case unless the text has a capital. Hold Shift to select text with the mouse.`

// far is a distance that reaches any end, and cannot overflow a position.
const far = math.MaxInt32 / 2

// prompt is the line where the user types a text to find or to filter by.
type prompt struct{ sign, text string }

func (m *model) press(msg tea.KeyPressMsg) tea.Cmd {
	key := msg.String()
	switch {
	case key == "ctrl+z":
		return tea.Exec(suspension{}, nil)
	case m.prompt != nil:
		return m.edit(msg)
	case key == "ctrl+c":
		m.interrupted = true
		return tea.Quit
	case key == "y":
		return m.copyCell()
	case m.reader == nil:
		return m.pressOnSheet(key)
	case key == "q" || key == "esc" || key == "enter" || key == "?":
		m.reader = nil
	default:
		m.reader.top += verticalMove(key, m.height-readerMargin)
	}
	return nil
}

// verticalMove returns how many lines down a key goes.
func verticalMove(key string, page int) int {
	switch key {
	case "down", "j":
		return 1
	case "up", "k":
		return -1
	case "pgdown", "space", "f", "ctrl+f":
		return page
	case "pgup", "b", "ctrl+b":
		return -page
	case "ctrl+d":
		return (page + 1) / 2
	case "ctrl+u":
		return -(page + 1) / 2
	case "end", "G":
		return far
	case "home", "g":
		return -far
	default:
		return 0
	}
}

func (m *model) pressOnSheet(key string) tea.Cmd {
	s := m.sheet()
	switch key {
	case "q":
		return tea.Quit
	case "down", "j", "up", "k":
		s.row += verticalMove(key, 0)
	case "right", "l":
		s.column++
	case "left", "h":
		s.column--
	case "0", "^":
		s.column = 0
	case "$":
		s.column = far
	case "/":
		m.prompt = &prompt{sign: key}
	case "&":
		m.prompt = &prompt{sign: key, text: s.wanted.filter}
	case "n":
		return m.find(1)
	case "N":
		return m.find(-1)
	case "s":
		s.cycleSort()
	case "-":
		m.stopJob() // a search under way counts the columns that show
		if !s.hide() {
			m.message = "the last column cannot be hidden"
		}
	case "+", "=":
		m.stopJob()
		s.unhide()
	case "esc":
		m.undo()
	case "enter":
		if cell, column := s.current(); cell != nil {
			m.reader = cellReader(cell, column)
		}
	case "?":
		m.reader = &reader{title: "keys", text: []byte(help)}
	case "tab":
		m.current = (m.current + 1) % len(m.sheets)
	case "shift+tab":
		m.current = (m.current + len(m.sheets) - 1) % len(m.sheets)
	default:
		s.scroll(verticalMove(key, m.bodyHeight()))
	}
	return nil
}

// undo ends the search, or else the filter, or else the sort.
func (m *model) undo() {
	m.stopJob()
	s := m.sheet()
	switch {
	case m.sought != "":
		m.sought = ""
	case s.wanted.filter != "":
		s.wanted.filter = ""
	default:
		s.wanted.sort = sorting{}
	}
	if s.wanted == (arrangement{}) && s.rowCount() > 0 { // the cursor stays with its row, now among its neighbours
		s.row, s.order = s.order.at(s.row), order{}
	}
}

func (m *model) edit(key tea.KeyPressMsg) tea.Cmd {
	p := m.prompt
	switch key.String() {
	case "enter":
		m.prompt = nil
		switch s := m.sheet(); {
		case p.sign == "&":
			s.wanted.filter, s.row = p.text, 0
		case p.text == "":
			return m.find(1)
		default:
			m.sought = p.text
			return m.find(0)
		}
	case "esc", "ctrl+c":
		m.prompt = nil
	case "backspace", "ctrl+h":
		_, size := utf8.DecodeLastRuneInString(p.text)
		if p.text = p.text[:len(p.text)-size]; size == 0 {
			m.prompt = nil
		}
	case "ctrl+w":
		p.text = p.text[:strings.LastIndexByte(strings.TrimRight(p.text, " "), ' ')+1]
	case "ctrl+u":
		p.text = ""
	default:
		p.text += key.Text
	}
	return nil
}

// copyCell asks the terminal to set the clipboard (OSC 52), which also works over SSH.
func (m *model) copyCell() tea.Cmd {
	const mostBytes = 512 << 10 // tmux drops a sequence of 1 MiB in silence
	cell, column := m.sheet().current()
	switch {
	case cell == nil:
		return nil
	case m.sheet().state == void:
		m.message = "not copied: the rows are void"
		return nil
	case cell.IsNull():
		m.message = "not copied: the cell is NULL"
		return nil
	}
	text := value.Text(cell, column.Type, new([]byte))
	if len(text) > mostBytes {
		m.message = "not copied: a terminal takes at most " + human.Bytes(mostBytes)
		return nil
	}
	m.message = "copied " + human.Count(int64(utf8.RuneCount(text)), "character")
	safe := escapeControls(text)
	if len(safe) != len(text) {
		m.message += ", with control characters as escapes"
	}
	return tea.SetClipboard(string(safe))
}

// escapeControls keeps white space, but nothing that could drive the terminal that text is pasted into.
func escapeControls(text []byte) (safe []byte) {
	for {
		i := bytes.IndexFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\r' && r != '\t' })
		if i < 0 {
			return append(safe, text...)
		}
		_, size := utf8.DecodeRune(text[i:])
		safe, text = term.AppendEscaped(append(safe, text[:i]...), text[i:i+size]), text[i+size:]
	}
}

func (m *model) wheel(mouse tea.Mouse) {
	const linesPerNotch = 3
	step := 1
	if mouse.Button == tea.MouseWheelUp || mouse.Button == tea.MouseWheelLeft {
		step = -1
	}
	switch sideways := mouse.Button == tea.MouseWheelLeft || mouse.Button == tea.MouseWheelRight || mouse.Mod.Contains(tea.ModShift); {
	case m.reader == nil && sideways:
		m.sheet().column += step
	case m.reader == nil:
		m.sheet().scroll(step * linesPerNotch)
	case !sideways:
		m.reader.top += step * linesPerNotch
	}
}

func (m *model) click(mouse tea.Mouse) {
	s, line := m.sheet(), mouse.Y-m.headerHeight()
	if m.reader != nil || line >= m.bodyHeight() {
		return
	}
	if line >= 0 {
		s.row = s.top + line
	}
	for _, slot := range s.slots {
		if mouse.X >= slot.x {
			s.column = slot.position
		}
	}
}

// suspension is Ctrl-Z as a tea.ExecCommand. Bubble Tea's own would hang where no shell can resume the process.
type suspension struct{}

func (suspension) Run() error          { term.Suspend(); return nil }
func (suspension) SetStdin(io.Reader)  {}
func (suspension) SetStdout(io.Writer) {}
func (suspension) SetStderr(io.Writer) {}
