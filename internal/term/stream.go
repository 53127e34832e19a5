// Package term knows the process's streams: whether one is a terminal, its size,
// signals and job control. It also makes text safe to show, and measures it.
package term

import (
	"context"
	"io"
	"os"
	"time"

	"peekq/internal/fault"
	"peekq/internal/interrupt"

	"github.com/mattn/go-isatty"
	xterm "golang.org/x/term"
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
	width, height, err := xterm.GetSize(int(s.File.Fd()))
	if err != nil || width < 1 || height < 1 {
		return 80, 24
	}
	return width, height
}

// Reader returns a reader of s that fails with ctx's cause once ctx ends. It
// leaves no read behind, which would take the keys that are typed next.
func (s Stream) Reader(ctx context.Context) io.Reader {
	return interrupt.Reader(ctx, patientFile{ctx, s.File})
}

// patientFile starts a read only once there is something to read.
type patientFile struct {
	ctx  context.Context
	file *os.File
}

func (f patientFile) Read(p []byte) (int, error) {
	if awaitInput(f.ctx, f.file); f.ctx.Err() != nil {
		return 0, context.Cause(f.ctx)
	}
	return f.file.Read(p)
}

// IsRegular reports whether s is an ordinary file, rather than a pipe or a device.
func (s Stream) IsRegular() bool {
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

// watchDelay puts off watching a pipe or the cursor. Watching takes a thread,
// which a preview that is over by then can do without.
const watchDelay = 35 * time.Millisecond

// PipeClosed returns the error for an output whose reader has left.
func PipeClosed() error { return fault.New(fault.PipeClosed, "the reader closed the pipe") }
