package diff

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"peekq/internal/human"
	"peekq/internal/output/format"
	"peekq/internal/result"
	"peekq/internal/result/value"
	"peekq/internal/term"
)

// Report holds the differences of two results, in an order that depends on
// their values alone. It is not safe for concurrent use.
type Report struct {
	Partial bool // there may be more

	names     [2]string
	labels    [2]string // for each mention of a side but the first
	rows      [2]int64  // that each side has, or has sent before it was cut
	matcher   *matcher
	differing []int32 // the left row of each changed pair, and the rows with no partner
	changed   int64
	only      [2]int64
}

func newReport(sides [2]Side, m *matcher, differing []int32) *Report {
	r := &Report{matcher: m, differing: differing}
	for side := range sides {
		r.names[side], r.rows[side] = sides[side].Name, int64(m.sides[side].count)
		r.labels[side] = cmp.Or(sides[side].Label, sides[side].Name)
	}
	if r.labels[left] == r.labels[right] {
		r.labels = [2]string{"left", "right"}
	}
	for _, n := range differing {
		if m.isPaired(n) {
			r.changed++
		} else {
			r.only[m.sideOf(n)]++
		}
	}
	return r
}

// Same reports whether both sides were compared whole, and nothing differs.
func (r *Report) Same() bool { return !r.Partial && r.isEmpty() }

// NoRows reports whether neither side has a row.
func (r *Report) NoRows() bool { return r.rows == [2]int64{} }

func (r *Report) isEmpty() bool { return len(r.differing)+len(r.matcher.changes) == 0 }

// Counts sums up the differences: 1 column changed, 2 rows changed, 1 row only in beta.
func (r *Report) Counts() string {
	var parts []string
	add := func(n int64, noun, what string) {
		if n > 0 {
			parts = append(parts, human.Count(n, noun)+" "+what)
		}
	}
	add(int64(len(r.matcher.changes)), "column", "changed")
	add(r.changed, "row", "changed")
	for side, n := range r.only {
		add(n, "row", "only in "+r.labels[side])
	}
	if parts == nil {
		return "no difference"
	}
	return strings.Join(parts, ", ")
}

// Verdict is one line that names both sides and counts their differences.
func (r *Report) Verdict() string {
	both := r.names[left] + " and " + r.names[right]
	switch {
	case r.Partial:
		return both + " were compared in part only, with " + r.Counts() + " so far"
	case r.isEmpty():
		return both + " have the same " + human.Count(r.rows[left], "row")
	default:
		return both + " differ: " + r.Counts() + ", " + human.Count(r.rows[left]-r.changed-r.only[left], "row") + " the same"
	}
}

// changedCells yields each column in which a left row differs from its partner, with the two cells.
func (m *matcher) changedCells(l int32) iter.Seq2[int, [2]result.Cell] {
	return func(yield func(int, [2]result.Cell) bool) {
		a, b := m.get(l), m.get(m.partners[l])
		for i := m.keys; i < len(a); i++ {
			if !m.equal(i, a[i], b[i]) && !yield(i, [2]result.Cell{a[i], b[i]}) {
				return
			}
		}
	}
}

// Write gives the differences to w as a result: the columns first, then a row for
// each changed cell and each row on one side only. If exact, values are as they were sent.
func (r *Report) Write(w result.Writer, exact bool) error {
	m, null := r.matcher, result.Cell("null")
	err := w.Begin([]result.Column{
		{Name: "change", Type: result.Text}, {Name: "key", Type: result.JSON}, {Name: "column", Type: result.Text},
		{Name: "left", Type: result.JSON}, {Name: "right", Type: result.JSON},
	})
	row := make(result.Row, 5)
	write := func(cells ...result.Cell) {
		if copy(row, cells); err == nil {
			err = w.Row(row)
		}
	}
	for _, change := range m.changes {
		texts := result.TextsOrNulls(change.name, change.types[left], change.types[right])
		write(result.Cell(`"column"`), null, texts[0], texts[1], texts[2])
	}

	spell := value.AppendJSON
	if exact {
		spell = func(dst []byte, cell result.Cell, _ result.TypeID) []byte { return append(dst, cell...) }
	}
	names := m.quotedNames()
	object := func(dst []byte, side int, row result.Row) []byte {
		return appendObject(dst, names[:len(row)], func(dst []byte, i int) []byte { return spell(dst, row[i], m.columns[i].types[side]) })
	}
	key, values := slices.Clone(null), [2][]byte{}
	changed, only := result.Cell(`"changed"`), [2]result.Cell{result.Cell(`"left_only"`), result.Cell(`"right_only"`)}
	for _, n := range r.differing {
		if err != nil {
			break
		}
		side := m.sideOf(n)
		if m.keys > 0 {
			key = object(key[:0], side, m.get(n)[:m.keys])
		}
		if !m.isPaired(n) {
			values[side], values[1-side] = object(values[side][:0], side, m.get(n)), append(values[1-side][:0], null...)
			write(only[side], key, null, values[left], values[right])
			continue
		}
		for i, cells := range m.changedCells(n) {
			for side, cell := range cells {
				values[side] = spell(values[side][:0], cell, m.columns[i].types[side])
			}
			write(changed, key, names[i], values[left], values[right])
		}
	}
	return err
}

// quotedNames returns each column's name as a JSON string.
func (l *layout) quotedNames() []result.Cell {
	names := make([]result.Cell, len(l.columns))
	for i, c := range l.columns {
		names[i] = result.AppendString(nil, c.Name)
	}
	return names
}

func appendObject(dst []byte, names []result.Cell, appendValue func(dst []byte, i int) []byte) []byte {
	dst = append(dst, '{')
	for i, name := range names {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendValue(append(append(dst, name...), ':'), i)
	}
	return append(dst, '}')
}

// The bounds of a line in Lines.
const (
	mostCells = 8
	cellWidth = 60
)

func unredacted(text string) string { return text }

// Lines words the first few differences, a line for each. Text from a server
// goes through redact before it is cut short, and is safe on a terminal.
func (r *Report) Lines(most int, redact func(string) string) []string {
	m := r.matcher
	var lines []string
	for _, change := range m.changes[:min(most, len(m.changes))] {
		var places []string
		for side, name := range change.types {
			if name == "" {
				name = "missing"
			}
			places = append(places, name+" in "+r.labels[side])
		}
		lines = append(lines, "column "+briefName(change.name, redact)+": "+strings.Join(places, ", "))
	}
	for _, n := range r.differing[:min(most-len(lines), len(r.differing))] {
		if side := m.sideOf(n); !m.isPaired(n) {
			lines = append(lines, "only in "+r.labels[side]+": "+m.describe(side, m.get(n), redact))
			continue
		}
		key := m.describe(left, m.get(n)[:m.keys], redact)
		var parts []string
		for i, cells := range m.changedCells(n) {
			if len(parts) == mostCells {
				parts = append(parts, term.Ellipsis)
				break
			}
			c := m.columns[i]
			cells, types := atFirstDifference(redactCells(cells, redact), c.types, cellWidth)
			parts = append(parts, fmt.Sprintf("%s is %s in %s, %s in %s", briefName(c.Name, redact),
				brief(cells[left], types[left], redact), r.labels[left], brief(cells[right], types[right], redact), r.labels[right]))
		}
		lines = append(lines, key+": "+strings.Join(parts, "; "))
	}
	return lines
}

// redactCells comes before a cut, which could leave part of a secret.
func redactCells(cells [2]result.Cell, redact func(string) string) [2]result.Cell {
	for side, cell := range cells {
		if text := cell.String(); redact(text) != text {
			cells[side] = result.AppendString(nil, redact(text))
		}
	}
	return cells
}

// describe words the first cells of a row: id=7, note=NULL.
func (l *layout) describe(side int, row result.Row, redact func(string) string) string {
	var parts []string
	for i, cell := range row[:min(len(row), mostCells)] {
		parts = append(parts, briefName(l.columns[i].Name, redact)+"="+brief(cell, l.columns[i].types[side], redact))
	}
	if len(row) > mostCells {
		parts = append(parts, term.Ellipsis)
	}
	return strings.Join(parts, ", ")
}

func brief(cell result.Cell, t result.TypeID, redact func(string) string) string {
	return term.Clip(redact(format.Show(cell, t).String()), cellWidth)
}

func briefName(name string, redact func(string) string) string {
	return term.Clip(format.ShowName(redact(name)).String(), cellWidth)
}
