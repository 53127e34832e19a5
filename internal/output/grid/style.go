package grid

import (
	"math"
	"strconv"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
)

// Color is one of go-pretty's basic colours or attributes, such as
// text.FgGreen. The zero value leaves text as it is.
type Color = text.Color

// Only attributes and basic colours, which follow the terminal's theme.
const (
	Faint       = text.Faint
	NameColor   = text.Bold
	NumberColor = text.FgCyan
	QuotedColor = text.FgYellow
)

// style draws the pieces of a Grid or Record.
type style struct {
	box   *table.BoxStyle
	color bool
}

func newStyle(opts Options) style {
	if opts.ASCII {
		return style{&table.StyleBoxDefault, opts.Color}
	}
	return style{&table.StyleBoxRounded, opts.Color}
}

// open and close surround coloured text. go-pretty's own Sprint would allocate,
// and consult the environment.
func (s style) open(dst []byte, color Color) []byte {
	if !s.color || color == text.Reset {
		return dst
	}
	return append(strconv.AppendInt(append(dst, text.EscapeStart...), int64(color), 10), text.EscapeStop...)
}

func (s style) close(dst []byte, color Color) []byte {
	if !s.color || color == text.Reset {
		return dst
	}
	return append(dst, text.EscapeReset...)
}

// Paint appends content, in color if colours are on.
func (s style) Paint(dst, content []byte, color Color) []byte {
	return s.close(append(s.open(dst, color), content...), color)
}

// bar returns the vertical border.
func (s style) bar() []byte { return s.Paint(nil, []byte(s.box.MiddleVertical), Faint) }

// line appends n columns of horizontal border.
func (s style) line(dst []byte, n int) []byte {
	if n <= 0 {
		return dst
	}
	start, end := len(dst), len(dst)+n*len(s.box.MiddleHorizontal)
	for dst = append(dst, s.box.MiddleHorizontal...); len(dst) < end; {
		dst = append(dst, dst[start:min(len(dst), start+end-len(dst))]...) // doubles it
	}
	return dst
}

// appendSpaces appends n spaces, if n is positive.
func appendSpaces(dst []byte, n int) []byte {
	const spaces = "                                                                "
	for ; n > 0; n -= len(spaces) {
		dst = append(dst, spaces[:min(n, len(spaces))]...)
	}
	return dst
}

// Bar returns the character of a sparkline for a height from 0 to 1.
func Bar(height float64, ascii bool) rune {
	bars := []rune("▁▂▃▄▅▆▇█")
	if ascii {
		bars = []rune("_.-=*#")
	}
	return bars[int(math.Round(height*float64(len(bars)-1)))]
}
