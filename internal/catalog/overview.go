package catalog

import (
	"bytes"
	"cmp"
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
	least  int  // if set, it is clipped down to this width to keep its place in the row
	joined bool // it stays beside the strip before it, if the two fit on a line at all
	items  bool // its fields are lists of shares, as in "a (60%), b (40%)", which wrap between items
	fields []grid.Field
}

const (
	leastRoom   = 24 // for a field under its row: a time with its zone is never broken
	borderWidth = 3  // the bar and the spaces that each strip adds in a box
	indent      = "  "
	gap         = "  " // between strips, outside a box
)

// add appends plain text, which is escaped.
func (s *strip) add(text string, color grid.Color) {
	s.fields = append(s.fields, grid.Label(text, color))
}

func (s *strip) isBlank() bool {
	return !slices.ContainsFunc(s.fields, func(f grid.Field) bool { return f.Width > 0 })
}

// widths returns the least width that the strip can take, and the one that clips nothing.
func (s *strip) widths() (least, whole int) {
	for _, f := range s.fields {
		whole = max(whole, f.Width)
	}
	return max(min(whole, cmp.Or(s.least, whole)), len(s.name)), max(whole, len(s.name))
}

// widthOf returns the least width of strips that are so far apart.
func widthOf(strips []*strip, apart int) int {
	total := -apart
	for _, s := range strips {
		least, _ := s.widths()
		total += apart + least
	}
	return total
}

// table draws names with the other strips beside it, in a box if they all fit in one.
func (o *overview) table(names *strip, others ...*strip) {
	const sides = len("|  |")
	switch strips := append([]*strip{names}, slices.DeleteFunc(others, (*strip).isBlank)...); {
	case len(names.fields) == 0:
	case o.Width == 0 || sides+widthOf(strips, borderWidth) <= o.Width:
		o.box(strips)
	default:
		o.folded(strips)
	}
}

func (o *overview) box(strips []*strip) {
	var headings []grid.Heading
	for _, s := range strips {
		headings = append(headings, grid.Heading{Name: grid.Label(s.name, grid.NameColor), Right: s.right})
	}
	g := grid.New(headings, o.Options)
	rows := make([][]grid.Field, len(strips[0].fields))
	for i := range rows {
		for _, s := range strips {
			field := s.fields[i]
			field.Whole = s.least == 0
			rows[i] = append(rows[i], field)
		}
		g.Measure(rows[i])
	}
	g.Fit() // table has seen that they do
	o.text = g.AppendHeader(o.text)
	for _, row := range rows {
		o.text = g.AppendRow(o.text, row)
	}
	o.text = g.AppendBottom(o.text)
}

// folded draws a table without borders. The strips that do not fit go under
// each row, behind their names, so that all about one row stays together.
func (o *overview) folded(strips []*strip) {
	count := len(strips)
	for count > 1 && (widthOf(strips[:count], len(gap)) > o.Width || count < len(strips) && strips[count].joined) {
		count--
	}
	beside, under := strips[:count], strips[count:]
	widths, spare := make([]int, count), max(o.Width-widthOf(beside, len(gap)), 0)
	for i, s := range beside {
		least, whole := s.widths()
		widths[i] = min(whole, least+spare)
		spare -= widths[i] - least
	}
	margin := len(indent)
	cramped := slices.ContainsFunc(under, func(s *strip) bool { return widths[0]+len(gap)+len(s.name)+1+leastRoom > o.Width })
	if widths[0] <= o.Width/4 && !cramped { // then the names have their column to themselves
		margin = widths[0] + len(gap)
	}

	if !o.NoHeader {
		o.row(beside, widths, func(s *strip) grid.Field { return grid.Label(s.name, grid.Faint) })
	}
	for i := range strips[0].fields {
		strips[0].fields[i].Color = grid.NameColor
		o.row(beside, widths, func(s *strip) grid.Field { return s.fields[i] })
		o.labelled(slices.DeleteFunc(slices.Clone(under), func(s *strip) bool { return s.fields[i].Width == 0 }), i, margin)
	}
}

// row adds a line with one field of each strip.
func (o *overview) row(strips []*strip, widths []int, pick func(*strip) grid.Field) {
	cells := make([]string, len(strips))
	for i, s := range strips {
		field := pick(s)
		text := term.Clip(field.String(), widths[i])
		if padding := strings.Repeat(" ", widths[i]-term.Width(text)); s.right {
			cells[i] = padding + o.paint(text, field.Color)
		} else {
			cells[i] = o.paint(text, field.Color) + padding
		}
	}
	o.text = fmt.Appendln(o.text, strings.TrimRight(strings.Join(cells, gap), " "))
}

// labelled adds the fields of row i, each behind its strip's name, in as many lines as they take.
func (o *overview) labelled(strips []*strip, i, margin int) {
	width := func(s *strip) int { return len(s.name) + 1 + s.fields[i].Width }
	for len(strips) > 0 {
		count, used := 1, margin+width(strips[0])
		for ; count < len(strips) && used+len(gap)+width(strips[count]) <= o.Width; count++ {
			used += len(gap) + width(strips[count])
		}
		if 1 < count && count < len(strips) && strips[count].joined {
			count--
		}
		var items []string
		for _, s := range strips[:count] {
			start := margin + len(s.name) + 1
			lines := wrap(s.fields[i].Text, max(o.Width-start, leastRoom), s.items) // more than one only if it is alone
			for n := range lines {
				lines[n] = o.paint(lines[n], s.fields[i].Color)
			}
			items = append(items, o.paint(s.name, grid.Faint)+" "+strings.Join(lines, "\n"+strings.Repeat(" ", start)))
		}
		o.text, strips = fmt.Appendln(o.text, strings.Repeat(" ", margin)+strings.Join(items, gap)), strips[count:]
	}
}

// wrap breaks text between words, or if it can between items.
func wrap(text []byte, room int, items bool) (lines []string) {
	const itemEnd = "%),"
	for len(text) > 0 {
		line, size := grid.FirstLine(text, room)
		if end := bytes.LastIndex(line, []byte(itemEnd)); items && end >= 0 && size < len(text) {
			size = end + len(itemEnd)
			line = line[:size]
		}
		lines, text = append(lines, strings.TrimRight(string(line), " ")), bytes.TrimLeft(text[size:], " ")
	}
	return lines
}

// paragraph adds prose, which is escaped and wrapped, behind a margin.
func (o *overview) paragraph(margin, prose string, color grid.Color) {
	for line := range strings.Lines(prose) {
		lines := []string{term.Escape(strings.TrimRight(line, "\r\n"))}
		if o.Width > 0 && lines[0] != "" {
			lines = wrap([]byte(lines[0]), max(o.Width-len(margin), leastRoom), false)
		}
		o.text = fmt.Appendln(o.text, margin+o.paint(strings.Join(lines, "\n"+margin), color))
	}
}

func (o *overview) paint(escaped string, color grid.Color) string {
	if !o.Color || color == 0 || escaped == "" {
		return escaped
	}
	return color.EscapeSeq() + escaped + text.EscapeReset
}

// heading escapes a line break too, since that can only be part of a name.
func (o *overview) heading(line string) { o.paragraph("", term.Escape(line), grid.NameColor) }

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
