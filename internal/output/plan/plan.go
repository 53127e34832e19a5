// Package plan colours the text of PostgreSQL's EXPLAIN, so that the eye finds
// the nodes that took the time and the row estimates that misled the planner.
package plan

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/jedib0t/go-pretty/v6/text"

	"peekq/internal/result"
)

// A node is marked only if it stands out, and only the worst few are.
const (
	mostMarks       = 3
	leastShare      = 0.1 // of the whole plan's time
	leastMisjudging = 10  // the factor between estimated and actual rows
)

const (
	slowColor      = text.FgRed
	misjudgedColor = text.FgYellow
)

// Is reports whether columns are those of EXPLAIN, in any of its formats.
func Is(columns []result.Column) bool { return len(columns) == 1 && columns[0].Name == "QUERY PLAN" }

// mark colours a part of a plan's text.
type mark struct {
	span
	color text.Color
}

// AppendColored appends the lines of a plan with their colours, and then what
// those mean. A plan that was not run has no times, so its costs stand in for them.
func AppendColored(dst, plan []byte) []byte {
	nodes := parse(plan)
	var (
		marks []mark
		total float64
		timed = len(nodes) > 0 && nodes[0].time.end > 0
	)
	for _, n := range nodes {
		total += n.own(timed)
	}
	var slow []*node
	if len(nodes) > 1 { // a lone node cannot stand out
		slow = worst(nodes, leastShare*total, func(n *node) float64 { return n.own(timed) })
	}
	for _, n := range slow {
		figure := n.cost
		if timed {
			figure = n.time
		}
		marks = append(marks, mark{n.name, slowColor}, mark{figure, slowColor})
	}
	misjudged := worst(nodes, leastMisjudging, (*node).blame)
	for _, n := range misjudged {
		marks = append(marks, mark{n.estimate, misjudgedColor}, mark{n.actual, misjudgedColor})
	}

	slices.SortFunc(marks, func(a, b mark) int { return a.start - b.start })
	done := 0
	for _, m := range marks {
		dst, done = paint(append(dst, plan[done:m.start]...), plan[m.start:m.end], m.color), m.end
	}
	dst = append(dst, plan[done:]...)

	var legend [][]byte
	if len(slow) > 0 && timed {
		legend = append(legend, paint(nil, []byte("slowest nodes"), slowColor))
	} else if len(slow) > 0 {
		legend = append(legend, paint(nil, []byte("costliest nodes, by estimate"), slowColor))
	}
	if len(misjudged) > 0 {
		legend = append(legend, paint(nil, []byte("worst row estimates"), misjudgedColor))
	}
	if legend != nil {
		dst = append(append(append(dst, "Colours: "...), bytes.Join(legend, []byte("; "))...), '\n')
	}
	return dst
}

// worst returns the few nodes with the highest scores, of those that reach least.
func worst(nodes []*node, least float64, score func(*node) float64) []*node {
	nodes = slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool { return !(score(n) >= least && score(n) > 0) })
	slices.SortStableFunc(nodes, func(a, b *node) int { return cmp.Compare(score(b), score(a)) })
	return nodes[:min(len(nodes), mostMarks)]
}

func paint(dst, content []byte, color text.Color) []byte {
	return append(append(append(dst, color.EscapeSeq()...), content...), text.EscapeReset...)
}
