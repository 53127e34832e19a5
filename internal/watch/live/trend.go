package live

import (
	"bytes"
	"math"
	"slices"
	"time"

	"github.com/jedib0t/go-pretty/v6/text"

	"peekq/internal/output/grid"
	"peekq/internal/result"
	"peekq/internal/result/value"
)

const sparkWidth = 10

// trend is the recent past of a row. Every row that has changed has one, since
// any of them may come into sight, so it is kept to 64 bytes.
type trend struct {
	// earlier holds one measure's earlier values, newest first, less its
	// current one. As differences they keep their detail in a float32.
	earlier [sparkWidth - 1]float32
	count   int32
	// One bit per measure, as many as a window can show. Both mean a change without a direction.
	up, down uint64
	changed  time.Duration // since the screen started
}

func numberIn(cell result.Cell) (float64, bool) {
	if len(cell) == 0 {
		return 0, false
	}
	n, ok := value.Float(cell)
	return n, ok && !math.IsInf(n, 0)
}

// record takes in a change to the row's measures. A new row has nothing before.
func (t *trend) record(before, after result.Row, followed int, now time.Duration) {
	t.up, t.down, t.changed = 0, 0, now
	for i, cell := range after[:min(len(after), 64)] {
		var old result.Cell
		if before != nil {
			old = before[i]
		}
		if bytes.Equal(old, cell) {
			continue
		}
		from, wasNumber := numberIn(old)
		to, isNumber := numberIn(cell)
		numbers := wasNumber && isNumber
		if !numbers || to >= from {
			t.up |= 1 << i
		}
		if !numbers || to <= from {
			t.down |= 1 << i
		}
		if i == followed {
			t.shift(float32(from-to), numbers)
		}
	}
}

func (t *trend) shift(step float32, numbers bool) {
	if !numbers {
		t.count = 0
		return
	}
	for i := len(t.earlier) - 1; i > 0; i-- {
		t.earlier[i] = t.earlier[i-1] + step
	}
	t.earlier[0], t.count = step, min(t.count+1, int32(len(t.earlier)))
}

// glyphs are the characters for marks and sparklines.
type glyphs struct {
	up, down, changed, separator string
	ascii                        bool
}

func glyphsFor(ascii bool) glyphs {
	if ascii {
		return glyphs{"^", "v", "*", " | ", true}
	}
	return glyphs{"▲", "▼", "•", " · ", false}
}

// mark returns the sign beside a measure's cell, and the cell's colour if it has changed.
func (t *trend) mark(measure int, g glyphs) (string, grid.Color) {
	switch up, down := t.up>>measure&1 == 1, t.down>>measure&1 == 1; {
	case !up && !down:
		return " ", text.Reset
	case up && down:
		return g.changed, text.FgYellow
	case up:
		return g.up, text.FgGreen
	default:
		return g.down, text.FgRed
	}
}

// sparkline draws the measure from its oldest value to its current one.
func (t *trend) sparkline(g glyphs) string {
	points := append([]float32{0}, t.earlier[:t.count]...)
	low, high := float64(slices.Min(points)), float64(slices.Max(points))
	var line []rune
	for _, point := range slices.Backward(points) {
		height := (float64(point) - low) / (high - low)
		if math.IsNaN(height) { // all alike, or too far apart for a float32
			height = 0.4
		}
		line = append(line, grid.Bar(height, g.ascii))
	}
	return string(line)
}
