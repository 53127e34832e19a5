package plan

import (
	"bytes"
	"strconv"
)

// span is a part of a plan's text. Its zero value is a part that the plan lacks.
type span struct{ start, end int }

// node is a line such as
//
//	->  Seq Scan on t  (cost=0.00..35.50 rows=2550 width=4) (actual time=0.01..0.02 rows=3 loops=1)
type node struct {
	name, cost, estimate, time, actual span

	indent                    int
	totalCost, childrenCost   float64
	elapsed, childrenElapsed  float64 // in milliseconds, over all loops
	estimatedRows, actualRows float64 // in one loop
	childrenMisjudging        float64
	loops                     float64
	processes                 float64 // that run its loops side by side
	stopsEarly                bool    // a Limit above it may have had enough before it ended

	gathers, limits, readsAll bool // what it does with its children
}

// own returns the time or the cost of n without that of its children.
func (n *node) own(timed bool) float64 {
	if timed {
		return max(n.elapsed-n.childrenElapsed, 0)
	}
	return max(n.totalCost-n.childrenCost, 0)
}

// misjudging returns the factor by which the estimate of n's rows was wrong.
func (n *node) misjudging() float64 {
	estimated, actual := max(n.estimatedRows, 1), max(n.actualRows, 1) // no estimate is below 1
	if n.estimate.end == 0 || n.actual.end == 0 || n.stopsEarly && actual < estimated {
		return 0
	}
	return max(estimated/actual, actual/estimated)
}

// parse returns the nodes of a plan in its text format. Another format has none.
func parse(plan []byte) (nodes []*node) {
	var ancestors []*node
	offset := 0
	for line := range bytes.Lines(plan) {
		n := parseNode(plan, span{offset, offset + len(line)})
		if offset += len(line); n == nil {
			continue
		}
		for len(ancestors) > 0 && ancestors[len(ancestors)-1].indent >= n.indent {
			ancestors = ancestors[:len(ancestors)-1]
		}
		if len(ancestors) > 0 {
			ancestors[len(ancestors)-1].adopt(n)
		}
		ancestors, nodes = append(ancestors, n), append(nodes, n)
	}
	return nodes
}

// blame ranks a wrong estimate. One that only passes on a child's comes after those where an error begins.
func (n *node) blame() float64 {
	if n.misjudging() < 2*n.childrenMisjudging {
		return min(n.misjudging(), leastMisjudging)
	}
	return n.misjudging()
}

func (n *node) adopt(child *node) {
	child.processes = n.processes
	if n.gathers {
		child.processes = max(child.loops/max(n.loops, 1), 1)
	}
	child.elapsed /= child.processes
	child.stopsEarly = n.limits || n.stopsEarly && !n.readsAll
	n.childrenElapsed += child.elapsed
	n.childrenCost += child.totalCost
	n.childrenMisjudging = max(n.childrenMisjudging, child.misjudging())
}

// parseNode returns nil for a line that is no node, such as a filter.
func parseNode(plan []byte, line span) *node {
	text := plan[line.start:line.end]
	name, isChild := bytes.CutPrefix(bytes.TrimLeft(text, " "), []byte("->  "))
	if !isChild && text[0] == ' ' {
		return nil
	}
	n := &node{indent: len(text) - len(name), processes: 1}
	// The figures are read from the right, since a table's name may hold anything.
	rest := span{line.start + n.indent, line.end}
	if actual, ok := cutLast(plan, &rest, " (actual "); ok {
		_, n.loops = figure(plan, actual, "loops=")
		n.actual, n.actualRows = figure(plan, actual, "rows=")
		n.time, n.elapsed = figure(plan, actual, "time=")
		n.elapsed *= n.loops
	}
	if planned, ok := cutLast(plan, &rest, "  (cost="); ok {
		n.estimate, n.estimatedRows = figure(plan, planned, "rows=")
		n.cost, n.totalCost = figure(plan, planned, "cost=")
	}
	if !isChild && rest.end == line.end {
		return nil
	}
	n.name = rest
	is := func(kind string) bool { return bytes.HasPrefix(name, []byte(kind)) }
	n.gathers, n.limits, n.readsAll = is("Gather"), is("Limit"), is("Sort") || is("Hash  ") || is("HashAggregate") || is("Aggregate")
	return n
}

// cutLast ends within before the last opening in it, and returns what it cut off.
func cutLast(plan []byte, within *span, opening string) (cut span, found bool) {
	i := bytes.LastIndex(plan[within.start:within.end], []byte(opening))
	if i < 0 {
		return span{}, false
	}
	cut, within.end = span{within.start + i, within.end}, within.start+i
	return cut, true
}

// figure finds a label with its number, as in rows=3. Of a range such as cost=0.00..35.50 it reads the end.
func figure(plan []byte, within span, label string) (span, float64) {
	before, after, found := bytes.Cut(plan[within.start:within.end], []byte(label))
	if !found {
		return span{}, 0
	}
	digits := after[:len(after)-len(bytes.TrimLeft(after, "0123456789."))]
	start := within.start + len(before)
	at := span{start, start + len(label) + len(digits)}
	if _, last, isRange := bytes.Cut(digits, []byte("..")); isRange {
		digits = last
	}
	number, _ := strconv.ParseFloat(string(digits), 64) // what is no number counts as 0
	return at, number
}
