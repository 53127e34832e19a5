package prompt

import (
	"fmt"

	"github.com/jedib0t/go-pretty/v6/text"

	"peekq/internal/shell/editor"
	"peekq/internal/term"
)

const (
	// While a frame is drawn the cursor is hidden, and nothing wraps even if the
	// terminal takes an emoji to be wider than peekq does.
	beginFrame = "\x1b[?25l\x1b[?7l"
	endFrame   = "\x1b[?7h\x1b[?25h"
	eraseLine  = "\x1b[2K"
	// Erasing from the screen's first cell would make tmux copy it all to the scrollback,
	// so this erases its own line, and the rest from the next cell on.
	eraseDown   = "\r" + eraseLine + "\x1b[C\x1b[J\r"
	clearScreen = "\x1b[H\x1b[2J"
	pasteOn     = "\x1b[?2004h"
	pasteOff    = "\x1b[?2004l"
)

// screen turns frames into the bytes that draw them below the earlier output.
// It only moves the cursor from where it left it, and so never has to ask the terminal.
type screen struct {
	shown editor.Frame
}

// draw writes only the lines that have changed.
func (s *screen) draw(frame editor.Frame) []byte {
	out := []byte(beginFrame)
	if len(frame.Lines) < len(s.shown.Lines) || s.shown.Lines == nil {
		out = append(out, s.erase()...)
	}
	out = moveUp(out, s.shown.Row)
	for i, line := range frame.Lines {
		if i > 0 {
			out = append(out, '\n')
		}
		if i >= len(s.shown.Lines) || line != s.shown.Lines[i] {
			out = append(append(out, "\r"+eraseLine...), line...)
		}
	}
	out = append(moveUp(out, len(frame.Lines)-1-frame.Row), '\r')
	if frame.Column > 0 {
		out = fmt.Appendf(out, "\x1b[%dC", frame.Column)
	}
	s.shown = frame
	return append(out, endFrame...)
}

// erase removes the frame, and leaves the cursor where that began.
func (s *screen) erase() []byte {
	out := append(moveUp(nil, s.shown.Row), eraseDown...)
	s.shown = editor.Frame{}
	return out
}

// rewrap follows a terminal that has wrapped the frame's lines to a new width, and erases them.
func (s *screen) rewrap(width int) []byte {
	row := s.shown.Column / width
	for _, line := range s.shown.Lines[:s.shown.Row] {
		row += 1 + max(term.Width(text.StripEscape(line))-1, 0)/width
	}
	s.shown.Row = row
	return s.erase()
}

func moveUp(out []byte, rows int) []byte {
	if rows > 0 {
		out = fmt.Appendf(out, "\x1b[%dA", rows)
	}
	return out
}
