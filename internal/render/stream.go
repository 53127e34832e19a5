package render

import (
	"os"

	"github.com/mattn/go-isatty"
	"golang.org/x/term"
)

// Stream is an open file, and what it can show.
type Stream struct {
	File     *os.File
	Terminal bool
	Dumb     bool // takes no colour and no cursor movement
}

// NewStream looks at f. Dumb is what TERM says, should f be a terminal.
func NewStream(f *os.File, dumb bool) Stream {
	s := Stream{File: f, Dumb: dumb}
	if conn, err := f.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { s.Terminal = isatty.IsTerminal(fd) || isatty.IsCygwinTerminal(fd) })
	}
	if s.Terminal && !enableEscapes(f) {
		s.Dumb = true
	}
	return s
}

// Interactive reports whether the cursor can be moved.
func (s Stream) Interactive() bool { return s.Terminal && !s.Dumb }

// Size returns the window's size now: zero if s is no terminal, 80 by 24 if it does not say.
func (s Stream) Size() (width, height int) {
	if !s.Terminal {
		return 0, 0
	}
	width, height, err := term.GetSize(int(s.File.Fd()))
	if err != nil || width < 1 || height < 1 {
		return 80, 24
	}
	return width, height
}

func (s Stream) isRegular() bool {
	info, err := s.File.Stat()
	return err == nil && info.Mode().IsRegular()
}

// ColorMode is a value of --color.
type ColorMode string

// The values of ColorMode.
const (
	ColorAuto   ColorMode = "auto"
	ColorAlways ColorMode = "always"
	ColorNever  ColorMode = "never"
)

// On reports whether text for s gets colour.
func (m ColorMode) On(s Stream) bool { return m == ColorAlways || m == ColorAuto && s.Interactive() }
