package output

import (
	"bytes"
	"context"
	"fmt"
	"unicode/utf8"

	"peekq/internal/term"

	"github.com/jedib0t/go-pretty/v6/text"
	"github.com/rivo/uniseg"
)

// terminalSink streams to a terminal, and erases rows that turn out to be void.
type terminalSink struct {
	stream        term.Stream
	status        *status
	trail         trail
	width, height int
	erasable      bool        // all that was written is on screen, and nothing else
	line, column  int         // of the cursor, from where the output began
	cursorMoved   func() bool // by somebody else
}

func newTerminalSink(ctx context.Context, stream term.Stream, status *status, alone bool) *terminalSink {
	s := &terminalSink{stream: stream, status: status, erasable: alone && stream.Interactive()}
	s.width, s.height = stream.Size()
	s.cursorMoved = term.WatchCursor(ctx, stream.File)
	return s
}

func (s *terminalSink) Write(p []byte) (n int, err error) {
	s.follow(p)
	s.status.hide(func() bool {
		n, err = s.trail.write(s.stream.File, p)
		return !s.trail.midLine
	})
	return n, err
}

// follow moves the cursor as the terminal will, until the first line scrolls away.
func (s *terminalSink) follow(p []byte) {
	const tabStop = 8
	for line := range bytes.Lines(p) {
		if !s.erasable {
			return
		}
		first := s.line
		doubt := 0 // how much wider a terminal may draw this line's emoji sequences
		for rest, state := text.StripEscape(string(line)), -1; rest != "" && s.erasable; {
			var cluster string
			var width int
			cluster, rest, width, state = uniseg.FirstGraphemeClusterInString(rest, state)
			switch {
			case cluster == "\n":
				s.line, s.column = s.line+1, 0
			case cluster == "\t":
				s.column = max(s.column, min((s.column/tabStop+1)*tabStop, s.width-1))
			case s.column+width > s.width:
				s.line, s.column = s.line+1, width
			default:
				s.column += width
			}
			if width == 2 {
				doubt += 2 * (utf8.RuneCountInString(cluster) - 1)
			}
			mayWrapOtherwise := doubt > 0 && cluster != "\n" && (s.line > first || s.column+doubt > s.width)
			s.erasable = s.line < s.height && !mayWrapOtherwise
		}
	}
}

func (s *terminalSink) void(reason string) {
	// A resize rewraps the lines, and the count is then worth nothing.
	if width, height := s.stream.Size(); !s.erasable || width != s.width || height != s.height || s.cursorMoved() {
		s.trail.finish(s.stream.File, "!! peekq: the rows above are void: "+reason+"\n")
		return
	}
	if s.line > 0 {
		fmt.Fprintf(s.stream.File, "\x1b[%dA", s.line)
	}
	if s.trail.bytes > 0 {
		fmt.Fprint(s.stream.File, "\r\x1b[J")
	}
}

func (s *terminalSink) commit() error { return nil }
func (s *terminalSink) close() error  { return nil }
