package diff

import (
	"bytes"
	"cmp"
	"slices"
	"unicode/utf8"

	"github.com/jedib0t/go-pretty/v6/text"

	"peekq/internal/human"
	"peekq/internal/output/format"
	"peekq/internal/output/grid"
	"peekq/internal/result"
	"peekq/internal/result/value"
	"peekq/internal/term"
)

const (
	shownLines  = 100 // of changed cells, and again of rows on one side
	labelWidth  = 16  // the widest name that heads a side's column
	recordWidth = len("2006-01-02T15:04:05.000000Z")
)

func sideColor(side int) grid.Color { return [...]grid.Color{text.FgRed, text.FgGreen}[side] }

// view draws a report for a person.
type view struct {
	*Report
	opts   grid.Options
	labels [2]string
	out    []byte
}

// View draws the differences for a terminal, as up to three tables: the columns
// that differ, the changed cells with old beside new, and the rows on one side only.
func (r *Report) View(opts grid.Options) []byte {
	opts.NoTypes = true
	v := &view{Report: r, opts: opts, labels: [2]string{"left", "right"}}
	if max(term.Width(r.labels[left]), term.Width(r.labels[right])) <= labelWidth {
		v.labels = r.labels
	}
	var blocks [][]byte
	for _, draw := range []func(){v.columns, v.changedCells, v.loneRows} {
		v.out = nil
		if draw(); v.out != nil {
			blocks = append(blocks, v.out)
		}
	}
	return bytes.Join(blocks, []byte("\n"))
}

func signed(side int, text string) grid.Field {
	return grid.Label([...]string{"- ", "+ "}[side]+text, sideColor(side))
}

func (v *view) label(side int) grid.Field { return signed(side, v.labels[side]) }

func heading(name string) grid.Heading { return grid.Heading{Name: grid.Label(name, grid.NameColor)} }

// headings returns those of the first n compared columns.
func (v *view) headings(n int) []grid.Heading {
	columns := make([]result.Column, n)
	for i := range columns {
		columns[i] = v.matcher.columns[i].Column
	}
	headings := format.Headings(columns)
	for i := range headings {
		headings[i].Type = grid.Field{}
	}
	return headings
}

func (v *view) withSides(headings ...grid.Heading) []grid.Heading {
	return append(headings, heading("column"), grid.Heading{Name: v.label(left)}, grid.Heading{Name: v.label(right)})
}

func (v *view) columns() {
	var lines [][]grid.Field
	for _, change := range v.matcher.changes {
		line := []grid.Field{grid.Label(change.name, 0)}
		for side, name := range change.types {
			line = append(line, grid.Label(cmp.Or(name, "(missing)"), sideColor(side)))
		}
		lines = append(lines, line)
	}
	if headings := v.withSides(); !v.table(headings, lines) {
		v.records(headings, lines, "column")
	}
}

func (v *view) changedCells() {
	m, rest := v.matcher, v.changed
	var lines [][]grid.Field
	// In a narrow window each row is a record: its key, and a line for each old and each new value.
	var records [][]grid.Field
	recordHeadings := append(v.headings(m.keys), make([]grid.Heading, 2*len(m.columns))...)
	for _, n := range v.differing {
		if !m.isPaired(n) || len(lines) >= shownLines {
			continue
		}
		rest--
		key := v.fields(left, m.get(n)[:m.keys], 0)
		record := append(slices.Clone(key), make([]grid.Field, 2*len(m.columns))...)
		for i, cells := range m.changedCells(n) {
			name := format.ShowName(m.columns[i].Name)
			line := append(slices.Clone(key), name)
			cells, types := atFirstDifference(cells, m.columns[i].types, v.opts.Width/4)
			for side, cell := range cells {
				at := m.keys + 2*i + side
				recordHeadings[at].Name, record[at] = signed(side, name.String()), field(cell, types[side], sideColor(side))
				line = append(line, record[at])
			}
			lines = append(lines, line)
		}
		records = append(records, record)
	}
	if !v.table(v.withSides(v.headings(m.keys)...), lines) {
		v.println(v.label(left), v.label(right))
		v.records(recordHeadings, records, "changed")
	}
	v.more(rest)
}

func (v *view) loneRows() {
	m := v.matcher
	var lines [][]grid.Field
	for _, n := range v.differing {
		if side := m.sideOf(n); !m.isPaired(n) && len(lines) < shownLines {
			lines = append(lines, append([]grid.Field{v.label(side)}, v.fields(side, m.get(n), sideColor(side))...))
		}
	}
	if headings := append([]grid.Heading{heading("only in")}, v.headings(len(m.columns))...); !v.table(headings, lines) {
		v.records(headings, lines, "row")
	}
	v.more(v.only[left] + v.only[right] - int64(len(lines)))
}

func (v *view) fields(side int, row result.Row, color grid.Color) []grid.Field {
	fields := make([]grid.Field, len(row))
	for i, cell := range row {
		fields[i] = field(cell, v.matcher.columns[i].types[side], color)
	}
	return fields
}

// field shows a cell as a table does, and in color unless that is 0.
func field(cell result.Cell, t result.TypeID, color grid.Color) grid.Field {
	const widest = 400 // so that one huge cell cannot fill the window
	f := format.Show(cell, t)
	if f.Width > widest {
		f = grid.Label(term.Clip(f.String(), widest), f.Color)
	}
	f.Color = cmp.Or(color, f.Color)
	return f
}

// table draws lines as a grid, unless none fits the window.
func (v *view) table(headings []grid.Heading, lines [][]grid.Field) (fits bool) {
	if lines == nil {
		return true
	}
	g := grid.New(headings, v.opts)
	for _, line := range lines {
		g.Measure(line)
	}
	if !g.Fit() {
		return false
	}
	v.out = g.AppendHeader(v.out)
	for _, line := range lines {
		v.out = g.AppendRow(v.out, line)
	}
	v.out = g.AppendBottom(v.out)
	return true
}

// records draws each line's fields one under another, and skips those that are unset.
func (v *view) records(headings []grid.Heading, lines [][]grid.Field, title string) {
	record := grid.NewRecord(headings, recordWidth, v.opts)
	for _, line := range lines {
		v.out = record.AppendRule(v.out, []byte(title))
		for i := range line {
			if line[i].Text != nil {
				v.out = record.AppendField(v.out, i, &line[i])
			}
		}
	}
}

func (v *view) more(rows int64) {
	if rows > 0 {
		v.println(grid.Label("and "+human.Count(rows, "more row")+"; --browse or --format shows all", grid.Faint))
	}
}

func (v *view) println(fields ...grid.Field) {
	painter := grid.NewRecord(nil, 0, v.opts)
	for i, f := range fields {
		if i > 0 {
			v.out = append(v.out, "   "...)
		}
		v.out = painter.Paint(v.out, f.Text, f.Color)
	}
	v.out = append(v.out, '\n')
}

// atFirstDifference drops what two long values begin with, if their first width
// characters would otherwise show little or nothing of how they differ.
func atFirstDifference(cells [2]result.Cell, types [2]result.TypeID, width int) ([2]result.Cell, [2]result.TypeID) {
	context := max(6, width/3) // characters that are kept before the difference
	var texts [2][]byte
	for side, cell := range cells {
		if cell.IsNull() || format.Show(cell, types[side]).Whole {
			return cells, types
		}
		texts[side] = value.Text(cell, types[side], new([]byte))
	}
	a, b := texts[left], texts[right]
	shared := 0
	for shared < min(len(a), len(b)) && a[shared] == b[shared] {
		shared++
	}
	if bytes.Equal(a, b) || max(term.Measure(a), term.Measure(b)) <= width || term.Measure(a[:shared]) <= 2*context {
		return cells, types
	}
	start := term.Head(a, utf8.RuneCount(a[:shared])-context)
	for side := range cells {
		cells[side], types[side] = result.AppendString(nil, term.Ellipsis+string(texts[side][start:])), result.Text
	}
	return cells, types
}
