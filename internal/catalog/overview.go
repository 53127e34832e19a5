package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"peekq/internal/output/grid"
	"peekq/internal/term"
)

// overview is a command's result laid out for a terminal. An ordinary table this
// wide would turn into vertical records, a screenful for every three rows.
type overview struct {
	grid.Options
	text []byte
}

// strip is one column of an overview's table. One that is blank throughout is left out.
type strip struct {
	name   string
	right  bool // it is aligned to the right
	least  int  // if set, it is clipped down to this width before it moves to the next table
	joined bool // it stays beside the strip before it, if the two fit at all
	fields []grid.Field
}

const (
	borderWidth = 3 // the bar and the spaces that each strip adds
	indent      = "  "
)

// add appends plain text, which is escaped.
func (s *strip) add(text string, color grid.Color) {
	s.fields = append(s.fields, grid.Label(text, color))
}

func (s *strip) isBlank() bool {
	return !slices.ContainsFunc(s.fields, func(f grid.Field) bool { return f.Width > 0 })
}

// widthOf returns the least width of a table of strips.
func widthOf(strips ...*strip) int {
	total := 1
	for _, s := range strips {
		width := 0
		for _, f := range s.fields {
			width = max(width, f.Width)
		}
		if s.least > 0 {
			width = min(width, s.least)
		}
		total += borderWidth + max(width, len(s.name))
	}
	return total
}

func (o *overview) fits(strips ...*strip) bool { return o.Width == 0 || widthOf(strips...) <= o.Width }

// table draws names with the other strips beside it. Those that do not fit go on
// in further tables, or as a list if one is too wide even alone.
func (o *overview) table(names *strip, others ...*strip) {
	others = slices.DeleteFunc(others, (*strip).isBlank)
	for first := true; len(names.fields) > 0 && (first || len(others) > 0); first = false {
		count := 0
		for count < len(others) && o.fits(append([]*strip{names}, others[:count+1]...)...) {
			count++
		}
		if 1 < count && count < len(others) && others[count].joined && o.fits(names, others[count-1], others[count]) {
			count--
		}
		if count > 0 || first {
			o.grid(append([]*strip{names}, others[:count]...), first)
			others = others[count:]
			continue
		}
		var notes []note
		for i, f := range others[0].fields {
			if f.Width > 0 {
				notes = append(notes, note{names.fields[i].String(), f.String()})
			}
		}
		o.list(others[0].name, notes)
		others = others[1:]
	}
}

// grid draws one table. Unless everyRow is set, it leaves out rows that would have only a name.
func (o *overview) grid(strips []*strip, everyRow bool) {
	var headings []grid.Heading
	for _, s := range strips {
		headings = append(headings, grid.Heading{Name: grid.Label(s.name, grid.NameColor), Right: s.right})
	}
	g := grid.New(headings, o.Options)
	var rows [][]grid.Field
	for i := range strips[0].fields {
		row := make([]grid.Field, len(strips))
		for j, s := range strips {
			row[j] = s.fields[i]
			row[j].Whole = s.least == 0 && len(strips) > 1
		}
		if everyRow || slices.ContainsFunc(row[1:], func(f grid.Field) bool { return f.Width > 0 }) {
			g.Measure(row)
			rows = append(rows, row)
		}
	}
	if !g.Fit() { // the window is narrower than any table, so let it wrap
		g.Window = 0
		g.Fit()
	}
	o.text = g.AppendHeader(o.text)
	for _, row := range rows {
		o.text = g.AppendRow(o.text, row)
	}
	o.text = g.AppendBottom(o.text)
}

// heading adds one line, which is escaped.
func (o *overview) heading(line string) {
	if line = term.Escape(line); o.Color {
		line = grid.NameColor.EscapeSeq() + line + text.EscapeReset
	}
	o.text = fmt.Appendln(o.text, line)
}

// note is some text, which may have several lines, behind an optional label.
type note struct{ label, text string }

// list adds notes, if there are any, under a heading. It neither clips nor wraps them, so that a definition can be copied whole.
func (o *overview) list(heading string, notes []note) {
	if len(notes) == 0 {
		return
	}
	o.heading(heading)
	width := 0
	for _, n := range notes {
		if label := term.Width(term.Escape(n.label)); o.Width == 0 || label <= o.Width/2 { // a longer one sticks out
			width = max(width, label)
		}
	}
	for _, n := range notes {
		label := term.Escape(n.label)
		if label != "" {
			label += strings.Repeat(" ", max(width-term.Width(label), 0)) + indent
		}
		if label != "" && o.Width > 0 && term.Width(indent+label+n.text) > o.Width {
			o.text, label = fmt.Appendln(o.text, indent+strings.TrimRight(label, " ")), indent
		}
		for line := range strings.Lines(n.text) {
			o.text = fmt.Appendln(o.text, indent+label+term.Escape(strings.TrimRight(line, "\r\n")))
			label = strings.Repeat(" ", term.Width(label))
		}
	}
}

// shortType spells the longest names of types by their aliases.
func shortType(name string) string {
	if strings.HasPrefix(name, "time") {
		name = strings.Replace(name, " without time zone", "", 1)
		if before, after, zoned := strings.Cut(name, " with time zone"); zoned {
			precision := strings.TrimLeft(before, "timesap")
			return strings.TrimSuffix(before, precision) + "tz" + precision + after
		}
	} else if rest, ok := strings.CutPrefix(name, "character varying"); ok {
		return "varchar" + rest
	}
	return name
}

// oneLine joins the lines of a comment.
func oneLine(comment string) string { return strings.Join(strings.Fields(comment), " ") }
