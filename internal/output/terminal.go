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

// terminalDestination streams to a terminal, and erases rows that turn out to be void.
type terminalDestination struct {
	stream        term.Stream
	status        *status
	trail         trail
	width, height int
	alone         bool        // nobody else writes to the terminal during a result
	erasable      bool        // all that was written is on screen, and nothing else
	line, column  int         // of the cursor, from where the output began
	cursorMoved   func() bool // by somebody else
}

func newTerminalDestination(ctx context.Context, stream term.Stream, status *status, alone bool) *terminalDestination {
	d := &terminalDestination{stream: stream, status: status, alone: alone, cursorMoved: term.WatchCursor(ctx, stream.File)}
	d.keep()
	return d
}

// keep leaves what is on the screen for good: void erases only what comes after it.
func (d *terminalDestination) keep() {
	d.trail, d.line, d.column, d.erasable = trail{}, 0, 0, d.alone && d.stream.Interactive()
	d.width, d.height = d.stream.Size()
}

func (d *terminalDestination) Write(p []byte) (n int, err error) {
	d.follow(p)
	d.status.hide(func() bool {
		n, err = d.trail.write(d.stream.File, p)
		return !d.trail.midLine
	})
	return n, err
}

// follow moves the cursor as the terminal will, until the first line scrolls away.
func (d *terminalDestination) follow(p []byte) {
	const tabStop = 8
	for line := range bytes.Lines(p) {
		if !d.erasable {
			return
		}
		first := d.line
		doubt := 0 // how much wider a terminal may draw this line's emoji sequences
		for rest, state := text.StripEscape(string(line)), -1; rest != "" && d.erasable; {
			var cluster string
			var width int
			cluster, rest, width, state = uniseg.FirstGraphemeClusterInString(rest, state)
			switch {
			case cluster == "\n":
				d.line, d.column = d.line+1, 0
			case cluster == "\t":
				d.column = max(d.column, min((d.column/tabStop+1)*tabStop, d.width-1))
			case d.column+width > d.width:
				d.line, d.column = d.line+1, width
			default:
				d.column += width
			}
			if width == 2 {
				doubt += 2 * (utf8.RuneCountInString(cluster) - 1)
			}
			mayWrapOtherwise := doubt > 0 && cluster != "\n" && (d.line > first || d.column+doubt > d.width)
			d.erasable = d.line < d.height && !mayWrapOtherwise
		}
	}
}

func (d *terminalDestination) void(reason string) {
	// A resize rewraps the lines, and the count is then worth nothing.
	if width, height := d.stream.Size(); !d.erasable || width != d.width || height != d.height || d.cursorMoved() {
		d.trail.finish(d.stream.File, "!! peekq: the rows above are void: "+reason+"\n")
		return
	}
	if d.line > 0 {
		fmt.Fprintf(d.stream.File, "\x1b[%dA", d.line)
	}
	if d.trail.bytes > 0 {
		fmt.Fprint(d.stream.File, "\r\x1b[J")
	}
}

func (d *terminalDestination) commit() error { return nil }
func (d *terminalDestination) close() error  { return nil }
