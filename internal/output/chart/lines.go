package chart

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"

	"peekq/internal/fault"
	"peekq/internal/output/format"
	"peekq/internal/result"
	"peekq/internal/result/value"
	"peekq/internal/term"
)

// point is a place on a line. A y of NaN is a gap in it.
type point struct{ x, y float64 }

type series struct {
	name   string
	points chunked[point]
}

// lines draws each column after the first against the first.
type lines struct {
	columns []result.Column
	class   value.Class // of x
	series  []*series
	// groups is set if the second column names the series that the third belongs to.
	groups  map[string]*series
	x, y    extent
	leftOut int
}

func newLines(columns []result.Column, grouped bool) *lines {
	l := &lines{columns: columns, class: value.ClassOf(columns[0].Type)}
	if grouped {
		l.groups = map[string]*series{}
		return l
	}
	for _, c := range columns[1:] {
		l.series = append(l.series, &series{name: term.Escape(c.Name)})
	}
	return l
}

func (l *lines) title() string {
	if l.groups != nil {
		return names(l.columns[2:]) + " by " + names(l.columns[:1]) + ", for each " + names(l.columns[1:2])
	}
	return names(l.columns[1:]) + " by " + names(l.columns[:1])
}

func (l *lines) add(row result.Row) error {
	x := l.position(row[0])
	l.x.add(x)
	if l.groups == nil {
		for i, s := range l.series {
			l.addPoint(s, point{x, number(row[i+1])})
		}
		return nil
	}
	s := l.groups[string(row[1])]
	if s == nil {
		if len(l.series) == maxSeries {
			return fault.New(fault.Usage, "cannot draw a chart: column %q has more than the %d values that a chart tells apart", l.columns[1].Name, maxSeries).
				WithHint("keep fewer with WHERE, or cast the first column to text for bars")
		}
		s = &series{name: format.Show(row[1], l.columns[1].Type).String()}
		l.groups[string(row[1])], l.series = s, append(l.series, s)
	}
	l.addPoint(s, point{x, number(row[2])})
	return nil
}

func (l *lines) addPoint(s *series, p point) {
	if math.IsNaN(p.x) || math.IsNaN(p.y) {
		l.leftOut++
	}
	if !math.IsNaN(p.x) {
		l.y.add(p.y)
		s.points.add(p)
	}
}

// position returns the x of a cell, or NaN.
func (l *lines) position(cell result.Cell) float64 {
	read := value.Time
	switch l.class {
	case value.Numeric:
		return number(cell)
	case value.Clock:
		read = value.TimeOfDay
	}
	if t, ok := read(cell); ok {
		return seconds(t)
	}
	return math.NaN()
}

func (l *lines) draw(p *page) int {
	if l.y.count == 0 {
		return l.leftOut
	}
	if l.groups != nil { // so that the order of the rows does not decide the markers
		slices.SortFunc(l.series, func(a, b *series) int { return cmp.Compare(a.name, b.name) })
	}
	axis := newUpright(l.y, p.plotHeight(), p.width/2)
	c := newCanvas(p.width-axis.width-2, len(axis.labels), p.fine && len(l.series) == 1)
	dot := func(x float64) int {
		if l.x.flat() {
			return c.dotColumns() / 2
		}
		// A tick on a time axis may be a rounding error outside the extent.
		return int(math.Round(min(max((x-l.x.low)/(l.x.high-l.x.low), 0), 1) * float64(c.dotColumns()-1)))
	}
	for i, s := range l.series {
		c.trace(i, s.points, dot, axis.line)
	}
	for i, label := range axis.labels {
		mark := p.upright
		if label != "" {
			mark = p.yTick
		}
		p.line(alignRight(label, axis.width), " ", p.paint(mark, faint), c.line(p, i))
	}
	r := ruler{start: axis.width + 2, length: c.width, column: func(x float64) int { return dot(x) / c.dotsAcross }}
	r.draw(p, spaces(axis.width+1)+p.corner, l.ticks(max(c.width/8, 4)))
	if l.class != value.Numeric {
		p.note(l.period(), faint)
	}
	if len(l.series) > 1 {
		var entries []string
		for i, s := range l.series {
			entries = append(entries, p.legendEntry(p.markers[i], seriesColor(i), s.name))
		}
		if c.hasOverlap() {
			entries = append(entries, string(p.overlap)+" more than one")
		}
		p.flow(entries, "   ")
	}
	if c.repeats {
		p.note("where "+names(l.columns[:1])+" repeats, lines join the highest and the lowest values", faint)
	}
	return l.leftOut
}

func (l *lines) ticks(parts int) iter.Seq[[]tick] {
	switch {
	case l.x.flat():
		label := l.x.onlyValue()
		if l.class != value.Numeric {
			label = l.spell(l.x.low)
		}
		return slices.Values([][]tick{{{l.x.low, label}}})
	case l.class == value.Numeric:
		return numberTicks(l.x, parts)
	case l.columns[0].Type == result.Date:
		return timeTicks(l.x, parts, day, true)
	default:
		return timeTicks(l.x, parts, 0, l.class == value.Instant)
	}
}

// period says what the ticks of a time axis are too short for: the year, and the zone.
func (l *lines) period() string {
	text := l.spell(l.x.low)
	if l.x.low != l.x.high {
		text += " to " + l.spell(l.x.high)
	}
	if t := l.columns[0].Type; t == result.TimestampTZ || t == result.TimeTZ {
		text += " UTC"
	}
	return text
}

// spell returns an x that is a time.
func (l *lines) spell(x float64) string {
	const clock = "15:04:05.999999"
	t := moment(x)
	if l.class == value.Clock {
		if x == day.Seconds() {
			return "24:00:00"
		}
		return t.Format(clock)
	}
	year, era := yearOf(t)
	text := fmt.Sprintf("%04d", year) + t.Format("-01-02")
	if !t.Equal(t.Truncate(day)) {
		text += " " + t.Format(clock)
	}
	return text + era
}

// upright is a vertical axis. Its ticks are a whole number of lines apart, so that each label is true.
type upright struct {
	labels      []string // of each line, from the top; empty between ticks
	width       int      // of the widest
	top, bottom float64
}

func newUpright(e extent, height, mostWidth int) upright {
	if e.flat() {
		e = e.withZero()
	}
	mostParts := min((height-1)/2, 8)
	for s := range e.steps(mostParts) {
		first, last := s.floor(e.low), s.ceil(e.high)
		if int(last-first) > mostParts {
			continue
		}
		u, apart := upright{top: s.at(last), bottom: s.at(first)}, (height-1)/int(last-first)
		u.labels = make([]string, int(last-first)*apart+1)
		for n := first; n <= last; n++ {
			label := s.label(n, max(u.top, -u.bottom))
			u.labels[int(last-n)*apart], u.width = label, max(u.width, len(label))
		}
		if u.width <= mostWidth { // a longer step needs fewer digits
			return u
		}
	}
	panic("chart: the steps never end")
}

// line returns the height of y, in lines from the top.
func (u *upright) line(y float64) float64 {
	return (u.top - y) / (u.top - u.bottom) * float64(len(u.labels)-1)
}
