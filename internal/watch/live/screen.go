// Package live shows changing tables on a terminal, in place. It knows no
// protocol. Start at Start.
package live

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/jedib0t/go-pretty/v6/text"

	"peekq/internal/interrupt"
	"peekq/internal/output/format"
	"peekq/internal/term"
)

const (
	frameGap   = 50 * time.Millisecond // the least between two frames
	idleGap    = 200 * time.Millisecond
	repaintGap = time.Second // wipes out what others wrote, such as typed keys
	plainGap   = time.Second // between tables on a terminal that cannot redraw
)

// The tables live on the alternate screen, where a resize rewraps nothing and
// every line has a known place. A frame overwrites lines and never clears the
// screen, and terminals that know synchronised output show it at once.
const (
	enterAlternate = "\x1b[?1049h"
	leaveAlternate = "\x1b[?1049l"
	beginFrame     = "\x1b[?2026h\x1b[?25l\x1b[?7l" // synchronise, hide the cursor, do not wrap
	endFrame       = "\x1b[?7h\x1b[?25h\x1b[?2026l" // undone each time, in case the process is stopped or killed
	moveToLine     = "\x1b[%d;1H"
	eraseLineEnd   = "\x1b[K"
	eraseBelow     = "\x1b[J"
)

// Terminal is where a Screen draws.
type Terminal struct {
	Out   io.Writer
	File  *os.File // beneath Out, to ask which job has the terminal
	Size  func() (width, height int)
	Dumb  bool // no cursor movement: each changed view is printed below the last
	Style format.Options
}

// Screen redraws its tables from another goroutine, so that a slow terminal
// gets fewer frames and never holds up an update.
type Screen struct {
	terminal Terminal
	stop     context.CancelFunc
	stopped  chan struct{}

	mu      sync.Mutex
	tables  []*Table
	changed bool // since the last frame

	lines            [][]byte // on the terminal; nil until a frame is
	width, height    int
	drawn, repainted time.Time
}

// Start begins to draw. If writing fails it calls abort. The caller calls Close.
func Start(terminal Terminal, tables []*Table, abort func(error)) *Screen {
	ctx, stop := context.WithCancel(context.Background())
	s := &Screen{terminal: terminal, tables: tables, stop: stop, stopped: make(chan struct{}), drawn: time.Now()}
	s.width, s.height = terminal.Size()
	go func() {
		defer close(s.stopped)
		if err := s.run(ctx); err != nil {
			abort(err)
		}
	}()
	return s
}

func (s *Screen) run(ctx context.Context) (err error) {
	var drawing sync.Mutex
	defer term.OnSuspend(ctx, s.terminal.File, func(stop func()) {
		drawing.Lock()
		defer drawing.Unlock()
		// The shell gets its own screen back, and keeps it while the job is in the background.
		_ = s.print(s.leave(), nil) // the next frame meets the same error
		stop()
	})()
	for err == nil && interrupt.Sleep(ctx, frameGap) {
		drawing.Lock()
		if ctx.Err() == nil {
			err = s.tick(time.Now())
		}
		drawing.Unlock()
	}
	return err
}

// leave returns what ends the alternate screen, if that is in use. The next frame enters it again.
func (s *Screen) leave() []byte {
	if s.terminal.Dumb || s.lines == nil {
		return nil
	}
	s.lines = nil
	return []byte(leaveAlternate)
}

// Change calls f, which may change the tables and their sources, between two frames.
func (s *Screen) Change(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.changed = true
	f()
}

// frame leaves the window's last line free, for the prompt that follows the last view.
func (s *Screen) frame(now time.Time) [][]byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	style := s.terminal.Style
	style.Width, s.changed, s.drawn = s.width, false, now
	return frame(s.tables, max(1, s.height-1), style, now)
}

func (s *Screen) hasChanged() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.changed
}

func (s *Screen) tick(now time.Time) error {
	width, height := s.terminal.Size()
	resized := width != s.width || height != s.height
	s.width, s.height = width, height
	switch idle := now.Sub(s.drawn); {
	case s.terminal.Dumb && s.hasChanged() && (s.lines == nil || idle >= plainGap):
		s.lines = s.frame(now)
		return s.print(nil, s.lines)
	case !s.terminal.Dumb && (resized || s.hasChanged() || idle >= idleGap):
		return s.redraw(s.frame(now), resized || now.Sub(s.repainted) >= repaintGap)
	default:
		return nil
	}
}

func (s *Screen) redraw(lines [][]byte, everything bool) error {
	if !everything && slices.EqualFunc(lines, s.lines, bytes.Equal) {
		return nil
	}
	var out []byte
	if s.lines == nil {
		out = append(out, enterAlternate...)
	}
	if everything {
		s.repainted = s.drawn
	}
	out = append(out, beginFrame...)
	for i, line := range lines {
		if everything || i >= len(s.lines) || !bytes.Equal(line, s.lines[i]) {
			out = append(fmt.Appendf(out, moveToLine, i+1), line...)
			if term.Width(text.StripEscape(string(line))) < s.width { // else the cursor is on the last character, which would go too
				out = append(out, eraseLineEnd...)
			}
		}
	}
	if len(lines) < s.height {
		out = fmt.Appendf(out, moveToLine+eraseBelow, len(lines)+1)
	}
	s.lines = lines
	_, err := s.terminal.Out.Write(append(out, endFrame...))
	return err
}

func (s *Screen) print(out []byte, lines [][]byte) error {
	for _, line := range lines {
		out = append(append(out, line...), '\n')
	}
	_, err := s.terminal.Out.Write(out)
	return err
}

// Close stops drawing, and leaves the last view, if there was one, as ordinary output.
func (s *Screen) Close() error {
	s.stop()
	<-s.stopped
	if s.terminal.Dumb && !s.changed {
		return nil
	}
	out := s.leave()
	if !slices.ContainsFunc(s.tables, func(t *Table) bool { return !t.updated.IsZero() }) {
		return s.print(out, nil)
	}
	s.width, s.height = s.terminal.Size()
	return s.print(out, s.frame(time.Now()))
}
