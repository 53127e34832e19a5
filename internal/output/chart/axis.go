package chart

import (
	"fmt"
	"iter"
	"math"
	"strconv"
	"strings"

	"peekq/internal/human"
)

// extent is the range of some values. Its zero value has none.
type extent struct {
	low, high  float64
	count      int
	fractional bool // not all are integers
}

// add takes in v, unless it is NaN.
func (e *extent) add(v float64) {
	if math.IsNaN(v) {
		return
	}
	if e.count == 0 || v < e.low {
		e.low = v
	}
	if e.count == 0 || v > e.high {
		e.high = v
	}
	e.count++
	e.fractional = e.fractional || v != math.Trunc(v)
}

func (e extent) magnitude() float64 { return max(-e.low, e.high) }

// flat reports whether the values are too close together for ticks between them.
func (e extent) flat() bool { return e.high-e.low <= max(e.magnitude()*1e-14, 1e-290) }

// onlyValue spells the value of a flat extent, with ~ if it may stand for others that a float cannot tell from it.
func (e extent) onlyValue() string {
	const digits = 15 // that a float always keeps
	text := strconv.FormatFloat(e.low, 'g', digits, 64)
	if back, _ := strconv.ParseFloat(text, 64); back != e.low || back != e.high || e.magnitude() >= 1e15 {
		return "~" + text
	}
	return text
}

// withZero returns e stretched to include zero, and never flat.
func (e extent) withZero() extent {
	if e.add(0); e.flat() {
		e.high = 1
	}
	return e
}

// step is a round distance between ticks: digit × 10^power, where digit is 1, 2 or 5.
type step struct{ digit, power int }

// steps yields the round steps that divide e into at most about parts, from the smallest up.
func (e extent) steps(parts int) iter.Seq[step] {
	least := (e.high - e.low) / float64(parts)
	if !e.fractional {
		least = max(least, 1)
	}
	return func(yield func(step) bool) {
		for power := int(math.Floor(math.Log10(least))); ; power++ {
			for _, digit := range [...]int{1, 2, 5} {
				if s := (step{digit, power}); s.at(1) >= least && !yield(s) {
					return
				}
			}
		}
	}
}

// at returns the nth multiple. It goes by way of decimal text, so that three steps of 0.1 equal the 0.3 in a cell.
func (s step) at(n int64) float64 {
	v, _ := strconv.ParseFloat(fmt.Sprintf("%de%d", n*int64(s.digit), s.power), 64)
	return v
}

// floor returns the number of the last multiple that is not above v.
func (s step) floor(v float64) int64 {
	n := int64(math.Round(v / s.at(1)))
	for s.at(n) > v {
		n--
	}
	return n
}

func (s step) ceil(v float64) int64 { return -s.floor(-v) }

// label spells the nth multiple, in the same way for all that are within magnitude.
func (s step) label(n int64, magnitude float64) string {
	v := s.at(n)
	switch {
	case n == 0:
		return "0"
	case magnitude >= 1e15 || magnitude < 1e-5:
		return strconv.FormatFloat(v, 'e', -1, 64)
	}
	if thousands := int(math.Log10(magnitude)+1e-9) / 3; magnitude >= 1e4 && s.power >= max(3*thousands-2, 3) {
		return strconv.FormatFloat(step{s.digit, s.power - 3*thousands}.at(n), 'f', -1, 64) + " kMBTQ"[thousands:thousands+1]
	}
	digits := strconv.FormatFloat(math.Abs(v), 'f', max(-s.power, 0), 64)
	if whole, _, _ := strings.Cut(digits, "."); magnitude >= 1e4 { // so that a year has no comma
		digits = human.Number(int64(math.Abs(v))) + digits[len(whole):]
	}
	if v < 0 {
		return "-" + digits
	}
	return digits
}

// tick is a labelled place on an axis. Its label is ASCII.
type tick struct {
	value float64
	label string
}

// numberTicks yields ways to mark e with at most about parts ticks, ever more sparsely.
func numberTicks(e extent, parts int) iter.Seq[[]tick] {
	return func(yield func([]tick) bool) {
		for s := range e.steps(parts) {
			var ticks []tick
			for n, last := s.ceil(e.low), s.floor(e.high); n <= last; n++ {
				ticks = append(ticks, tick{s.at(n), s.label(n, e.magnitude())})
			}
			if !yield(ticks) {
				return
			}
		}
	}
}

// ruler is a horizontal axis.
type ruler struct {
	start, length int                 // in columns of the page
	column        func(v float64) int // of a value, from start
	hasZero       bool                // a line comes down to the tick at zero
}

// draw writes the axis after margin, with the first set of ticks whose labels stand clear of each other.
func (r ruler) draw(p *page, margin string, choices iter.Seq[[]tick]) {
	for ticks := range choices {
		labels, fit := r.labels(ticks, p.width)
		if !fit && len(ticks) > 1 {
			continue
		}
		line := make([]string, r.length)
		for i := range line {
			line[i] = p.level
		}
		for _, t := range ticks {
			if line[r.column(t.value)] = p.xTick; r.hasZero && t.value == 0 {
				line[r.column(0)] = p.zeroTick
			}
		}
		p.line(p.paint(margin+strings.Join(line, ""), faint))
		p.line(labels)
		return
	}
}

// labels centres each label under its tick, or as near as the page allows.
func (r ruler) labels(ticks []tick, width int) (line string, fit bool) {
	const gap = 3
	for _, t := range ticks {
		start := max(min(r.start+r.column(t.value)-len(t.label)/2, width-len(t.label)), 0)
		if line != "" && start < len(line)+gap || len(t.label) > width {
			return "", false
		}
		line += spaces(start-len(line)) + t.label
	}
	return line, true
}
