package chart

import (
	"iter"
	"math"
	"strconv"
	"strings"

	"peekq/internal/output/format"
	"peekq/internal/result"
	"peekq/internal/result/value"
	"peekq/internal/term"
)

// bar is one line of a bar chart or histogram.
type bar struct {
	label, amount string
	value         float64 // NaN for no bar
	series        int
}

// barChart draws a bar for each number in a row, labelled with the columns before the numbers.
type barChart struct {
	labels int // how many columns
	rows   result.Table
}

func (b *barChart) add(row result.Row) error { return b.rows.Row(row) }

func (b *barChart) title() string {
	return names(b.rows.Columns[b.labels:]) + " by " + names(b.rows.Columns[:b.labels])
}

func (b *barChart) draw(p *page) int {
	leftOut := drawBars(p, b.all, p.width/3)
	if numbers := b.rows.Columns[b.labels:]; len(numbers) > 1 {
		var entries []string
		for i, c := range numbers {
			entries = append(entries, p.legendEntry(p.fills[i], seriesColor(i), term.Escape(c.Name)))
		}
		p.flow(entries, "   ")
	}
	return leftOut
}

func (b *barChart) all(yield func(bar) bool) {
	var formatter format.Formatter
	parts := make([]string, b.labels)
	for _, row := range b.rows.All() {
		fields := formatter.Row(b.rows.Columns, row)
		for i := range parts {
			parts[i] = fields[i].String()
		}
		label := strings.Join(parts, ", ")
		for i, cell := range row[b.labels:] {
			if !yield(bar{label, amount(fields[b.labels+i].String(), cell), number(cell), i}) {
				return
			}
			label = ""
		}
	}
}

// amount shortens a long number, such as an average, and marks it with ~ if that loses digits.
func amount(text string, cell result.Cell) string {
	const longest, kept = 12, 6
	if len(text) <= longest {
		return text
	}
	v := number(cell)
	if math.IsNaN(v) {
		return term.Clip(text, longest)
	}
	short := strconv.FormatFloat(v, 'g', kept, 64)
	if math.Abs(v) >= 1e5 && math.Abs(v) < 1e11 {
		short = strconv.FormatFloat(v, 'f', 0, 64)
	}
	if value.Equal(result.Cell(short), cell, result.Numeric) {
		return short
	}
	return "~" + short
}

// drawBars writes the bars, each beside its label and amount, and then their axis.
// It returns how many have no bar, for want of a value.
func drawBars(p *page, bars iter.Seq[bar], mostLabelWidth int) (leftOut int) {
	const minRoom = 4
	var values extent
	labelWidth, amountWidth := 0, 0
	for b := range bars {
		values.add(b.value)
		labelWidth, amountWidth = max(labelWidth, term.Width(b.label)), max(amountWidth, term.Width(b.amount))
	}
	values = values.withZero()
	labelWidth = max(min(labelWidth, mostLabelWidth, p.width-amountWidth-3-minRoom), 0)
	start := labelWidth + 1 + amountWidth + 1
	room := p.width - start - 1 // on both sides of the line at zero
	perUnit := float64(room) / (values.high - values.low)
	if values.low < 0 && values.high > 0 { // each side is rounded up to whole columns
		perUnit = float64(room-1) / (values.high - values.low)
	}
	length := func(v float64) float64 { return math.Abs(v) * perUnit }
	columns := func(v float64) int { return int(math.Ceil(length(v) - 1e-9)) }
	zero := columns(values.low)
	if values.low < 0 {
		zero = max(zero, 1)
	}
	if values.high > 0 {
		zero = min(zero, room-1)
	}
	for b := range bars {
		var left, right string
		switch {
		case b.value < 0:
			left = p.bar(min(length(b.value), float64(zero)), b.series, true)
		case b.value > 0:
			right = p.bar(min(length(b.value), float64(room-zero)), b.series, false)
		case math.IsNaN(b.value):
			leftOut++
		}
		label, color := p.clip(b.label, labelWidth), seriesColor(b.series)
		p.line(label, spaces(labelWidth-term.Width(label)+1), alignRight(b.amount, amountWidth), spaces(1+zero-term.Width(left)),
			p.paint(left, color), p.paint(p.upright, faint), p.paint(right, color))
	}
	r := ruler{start: start, length: room + 1, hasZero: true, column: func(v float64) int {
		if v < 0 {
			return max(zero-columns(v), 0)
		}
		return min(zero+columns(v), room)
	}}
	r.draw(p, spaces(start), numberTicks(values, max(room/7, 4)))
	return leftOut
}

// bar returns a bar of the given length in columns. Only a value of zero has none.
func (p *page) bar(length float64, series int, leftwards bool) string {
	if !p.fine || series > 0 {
		return strings.Repeat(string(p.fills[series]), max(int(math.Round(length)), 1))
	}
	eighths := max(int(math.Round(length*8)), 1)
	whole := strings.Repeat("█", eighths/8)
	if leftwards { // Unicode has fewer blocks that keep to the right
		return [8]string{"", "▕", "▕", "▐", "▐", "▐", "█", "█"}[eighths%8] + whole
	}
	return whole + [8]string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}
