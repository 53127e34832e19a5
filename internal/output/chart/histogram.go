package chart

import (
	"math"
	"slices"

	"peekq/internal/human"
	"peekq/internal/result"
)

// histogram counts the values of one column in bins with round edges.
type histogram struct {
	column  result.Column
	values  chunked[float64]
	extent  extent
	leftOut int
}

func (h *histogram) title() string { return "rows by " + names([]result.Column{h.column}) }

func (h *histogram) add(row result.Row) error {
	if v := number(row[0]); math.IsNaN(v) {
		h.leftOut++
	} else {
		h.values.add(v)
		h.extent.add(v)
	}
	return nil
}

func (h *histogram) draw(p *page) int {
	if h.extent.count > 0 {
		// Few values in many bins would show noise rather than a shape.
		most := min(p.plotHeight()+1, max(2*int(math.Sqrt(float64(h.extent.count))), 10))
		drawBars(p, slices.Values(h.bins(most)), p.width*2/3)
	}
	return h.leftOut
}

func (h *histogram) bins(most int) []bar {
	counted := func(label string, n int) bar {
		return bar{label: label, amount: human.Number(int64(n)), value: float64(n)}
	}
	e := h.extent
	if e.flat() {
		return []bar{counted(e.onlyValue(), e.count)}
	}
	var s step
	for s = range e.steps(most) {
		if int(s.floor(e.high)-s.floor(e.low)) < most {
			break
		}
	}
	var (
		edges  []float64
		labels []string
		width  int
	)
	first, last := s.floor(e.low), s.floor(e.high)+1
	for n := first; n <= last; n++ {
		label := s.label(n, max(-s.at(first), s.at(last)))
		edges, labels, width = append(edges, s.at(n)), append(labels, label), max(width, len(label))
	}
	counts := make([]int, len(edges)-1)
	perUnit := 1 / s.at(1)
	for v := range h.values.all {
		i := min(int((v-edges[0])*perUnit), len(counts)-1)
		for v < edges[i] { // rounding may have put it one bin out
			i--
		}
		for v >= edges[i+1] {
			i++
		}
		counts[i]++
	}
	bins := make([]bar, len(counts))
	for i, n := range counts {
		label := alignRight(labels[i], width)
		if e.fractional || s.at(1) > 1 {
			label += " to <" + labels[i+1]
		}
		bins[i] = counted(label, n)
	}
	return bins
}
