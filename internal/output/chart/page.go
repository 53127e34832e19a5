package chart

import (
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"peekq/internal/output/format"
	"peekq/internal/output/grid"
	"peekq/internal/term"
)

const (
	minWidth  = 20
	maxSeries = 8

	faint        = grid.Faint
	titleColor   = grid.NameColor
	warningColor = text.FgYellow
)

func seriesColor(i int) grid.Color {
	colors := [...]grid.Color{text.FgCyan, text.FgYellow, text.FgMagenta, text.FgGreen, text.FgBlue, text.FgRed}
	return colors[i%len(colors)]
}

// glyphs are the characters of a chart. Each series has its own, so that colour is never needed.
type glyphs struct {
	fine                                 bool // there are braille dots and eighths of a block
	markers, fills                       []rune
	overlap                              rune
	upright, level, yTick, xTick, corner string
	zeroTick                             string
}

func glyphsFor(ascii bool) glyphs {
	if ascii {
		return glyphs{false, []rune("*o+x=%@&"), []rune("#=+o*x%@"), '#', "|", "-", "+", "+", "+", "+"}
	}
	return glyphs{true, []rune("•o+x*=%@"), []rune("█░▓▒#=+o"), '#', "│", "─", "┤", "┬", "└", "┼"}
}

// page takes the lines of a chart.
type page struct {
	glyphs
	out           *format.Buffer
	width, height int
	color         bool
}

// plotHeight leaves lines for the title, the axis, the notes and the next prompt.
func (p *page) plotHeight() int { return min(max(p.height-7, 5), 21) }

func (p *page) line(parts ...string) {
	line := strings.TrimRight(strings.Join(parts, ""), " ")
	p.out.Bytes = p.out.Spill(append(append(p.out.Bytes, line...), '\n'))
}

func (p *page) paint(s string, color grid.Color) string {
	if !p.color || s == "" {
		return s
	}
	return color.EscapeSeq() + s + text.EscapeReset
}

// clip is term.Clip with a mark that the font has.
func (p *page) clip(s string, width int) string {
	const dots = ".."
	if p.fine || term.Width(s) <= width {
		return term.Clip(s, width)
	}
	size, _ := term.Prefix([]byte(s), max(width-len(dots), 0))
	return s[:size] + dots[:min(len(dots), max(width, 0))]
}

// flow writes items with gap between them, in as many lines as they need.
func (p *page) flow(items []string, gap string) {
	line, used := "", 0
	for _, item := range items {
		width := term.Width(text.StripEscape(item))
		switch {
		case used == 0:
			line, used = item, width
		case used+len(gap)+width <= p.width:
			line, used = line+gap+item, used+len(gap)+width
		default:
			p.line(line)
			line, used = item, width
		}
	}
	p.line(line)
}

// note writes a sentence. It is wrapped rather than cut, since it says what the chart lacks.
func (p *page) note(sentence string, color grid.Color) {
	words := strings.Fields(sentence)
	for i, word := range words {
		words[i] = p.paint(p.clip(word, p.width), color)
	}
	p.flow(words, " ")
}

// legendEntry names the glyph of a series.
func (p *page) legendEntry(glyph rune, color grid.Color, name string) string {
	return p.paint(string(glyph), color) + " " + p.clip(name, p.width-2)
}

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

func alignRight(s string, width int) string { return spaces(width-term.Width(s)) + s }
