package chart

import (
	"math"
	"math/bits"
	"slices"
	"strings"
)

// canvas is the area that lines are drawn in. A braille character has two dots
// by four but only one look, so several series get a marker for each cell instead.
type canvas struct {
	width, height        int
	dotsAcross, dotsDown int // in a cell
	cells                []canvasCell
	repeats              bool // a line forks, since an x has more than one value
}

type canvasCell struct {
	dots   uint8 // as braille numbers them
	series uint8 // a bit for each that is here
	alone  bool  // it holds a point that no line joins, which one dot would hardly show
}

func newCanvas(width, height int, braille bool) *canvas {
	c := &canvas{width: width, height: height, dotsAcross: 1, dotsDown: 1, cells: make([]canvasCell, width*height)}
	if braille {
		c.dotsAcross, c.dotsDown = 2, 4
	}
	return c
}

func (c *canvas) dotColumns() int { return c.width * c.dotsAcross }

// span is all that shows of the points that share a column of dots: where the
// line comes in and goes out, and its extremes. So a spike is never averaged
// away, and the points need no sorting.
type span struct {
	used        bool
	first, last edge
	y           extent
}

// edge holds the values at one x. There are none in a gap, and several if the x repeats.
type edge struct {
	x float64
	y extent
}

func (e *edge) repeats() bool { return e.y.low != e.y.high }

func (s *span) add(p point) {
	if !s.used || p.x < s.first.x {
		s.first = edge{x: p.x}
	}
	if !s.used || p.x > s.last.x {
		s.last = edge{x: p.x}
	}
	if p.x == s.first.x {
		s.first.y.add(p.y)
	}
	if p.x == s.last.x {
		s.last.y.add(p.y)
	}
	s.used = true
	s.y.add(p.y)
}

// trace draws a series. Column gives the dot column of an x, and line the height of a y in lines.
func (c *canvas) trace(series int, points chunked[point], column func(x float64) int, line func(y float64) float64) {
	spans := make([]span, c.dotColumns())
	for p := range points.all {
		spans[column(p.x)].add(p)
	}
	row := func(y float64) float64 { return (line(y)+0.5)*float64(c.dotsDown) - 0.5 }
	previous := -1
	joined := make([]bool, len(spans))
	for x, s := range spans {
		if !s.used {
			continue
		}
		if s.y.count > 0 {
			c.stroke(series, x, row(s.y.high), row(s.y.low))
		}
		if previous >= 0 && spans[previous].last.y.count > 0 && s.first.y.count > 0 {
			// Where an x repeats, any single line between its values would make up a trend.
			from, to := spans[previous].last, s.first
			c.join(series, previous, row(from.y.low), x, row(to.y.low))
			c.join(series, previous, row(from.y.high), x, row(to.y.high))
			c.repeats = c.repeats || from.repeats() || to.repeats()
			joined[previous], joined[x] = true, true
		}
		previous = x
	}
	for x, s := range spans {
		if s.y.count > 0 && s.y.low == s.y.high && !joined[x] {
			c.cell(x, int(math.Round(row(s.y.low)))).alone = true
		}
	}
}

// join draws a straight line without holes, from one column of dots to a later one.
func (c *canvas) join(series, x0 int, y0 float64, x1 int, y1 float64) {
	slope := (y1 - y0) / float64(x1-x0)
	if math.Abs(slope) <= 1 {
		for x := x0 + 1; x < x1; x++ {
			y := y0 + slope*float64(x-x0)
			c.stroke(series, x, y, y)
		}
		return
	}
	for y := math.Round(min(y0, y1)) + 1; y < math.Round(max(y0, y1)); y++ {
		c.stroke(series, x0+int(math.Round((y-y0)/slope)), y, y)
	}
}

// stroke sets the dots of one column, from top down to bottom.
func (c *canvas) stroke(series, x int, top, bottom float64) {
	braille := [2][4]uint8{{0x01, 0x02, 0x04, 0x40}, {0x08, 0x10, 0x20, 0x80}}
	for y := int(math.Round(top)); y <= int(math.Round(bottom)); y++ {
		cell := c.cell(x, y)
		cell.dots |= braille[x%c.dotsAcross][y%c.dotsDown]
		cell.series |= 1 << series
	}
}

func (c *canvas) cell(x, y int) *canvasCell { return &c.cells[y/c.dotsDown*c.width+x/c.dotsAcross] }

func (c *canvas) hasOverlap() bool { return slices.ContainsFunc(c.cells, canvasCell.overlaps) }

func (c canvasCell) overlaps() bool { return bits.OnesCount8(c.series) > 1 }

// line returns the ith line of the drawing.
func (c *canvas) line(p *page, i int) string {
	var line strings.Builder
	for cells := c.cells[i*c.width:][:c.width]; len(cells) > 0; {
		first, run := cells[0], []rune(nil) // cells of one colour
		series := bits.TrailingZeros8(first.series)
		for ; len(cells) > 0 && cells[0].series == first.series; cells = cells[1:] {
			switch cell := cells[0]; {
			case cell.series == 0:
				run = append(run, ' ')
			case cell.overlaps():
				run = append(run, p.overlap)
			case c.dotsDown == 1 || cell.alone && bits.OnesCount8(cell.dots) == 1:
				run = append(run, p.markers[series])
			default:
				run = append(run, '\u2800'+rune(cell.dots))
			}
		}
		if first.series == 0 || first.overlaps() {
			line.WriteString(string(run))
		} else {
			line.WriteString(p.paint(string(run), seriesColor(series)))
		}
	}
	return line.String()
}
