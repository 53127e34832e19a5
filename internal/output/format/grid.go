package format

import (
	"slices"

	"peekq/internal/result"
	"peekq/internal/term"
)

// Grid lays out and draws a table of at least one column: Measure the rows,
// Fit, then append the header, the rows and the bottom. Every line ends in LF.
type Grid struct {
	style
	window       int
	noHeader     bool
	columns      []gridColumn
	names, types []Field
	border       []byte
	outgrown     bool // a late field is the widest of its column, and too wide for it
	cramped      bool // a late field that may not be clipped is too wide
}

// NewGrid returns a grid that has measured only its header. The header has a
// line of type names unless every column's type is 0.
func NewGrid(columns []result.Column, opts Options) *Grid {
	return newGrid(columns, opts, hasTypes(columns))
}

// NewUntypedGrid is NewGrid without the line of type names, for columns that
// are not PostgreSQL's. Their types still set their alignment.
func NewUntypedGrid(columns []result.Column, opts Options) *Grid {
	return newGrid(columns, opts, false)
}

func newGrid(columns []result.Column, opts Options, typed bool) *Grid {
	g := &Grid{style: newStyle(opts), window: opts.Width, noHeader: opts.NoHeader}
	g.border = g.bar()
	for _, column := range columns {
		name := nameField(column)
		g.names = append(g.names, name)
		c := gridColumn{right: alignsRight(column.Type), need: 1, floor: 1}
		switch {
		case g.noHeader:
		case g.window > 0:
			c.measure(name.Width, minNameWidth)
		default: // a huge name must not pad every row either
			c.measure(min(name.Width, minOutlier), minNameWidth)
		}
		if typed && !g.noHeader {
			g.types = append(g.types, typeField(column))
			c.measure(g.types[len(g.types)-1].Width, minTextWidth)
		}
		g.columns = append(g.columns, c)
	}
	return g
}

func hasTypes(columns []result.Column) bool {
	return slices.ContainsFunc(columns, func(c result.Column) bool { return c.Type != 0 })
}

func nameField(column result.Column) Field {
	field := Show(result.AppendString(nil, column.Name), result.Text)
	field.Color = nameColor
	return field
}

func typeField(column result.Column) Field { return Label(column.Type.String(), faint) }

// AppendHeader appends the top border, the header and the border under it.
func (g *Grid) AppendHeader(dst []byte) []byte {
	dst = g.appendTop(dst)
	if g.noHeader {
		return dst
	}
	return g.appendRule(dst, g.box.LeftSeparator, g.box.MiddleSeparator, g.box.RightSeparator)
}

func (g *Grid) appendTop(dst []byte) []byte {
	dst = g.appendRule(dst, g.box.TopLeft, g.box.TopSeparator, g.box.TopRight)
	if !g.noHeader {
		dst = g.AppendRow(dst, g.names)
	}
	if g.types != nil {
		dst = g.AppendRow(dst, g.types)
	}
	return dst
}

// AppendBottom appends the bottom border.
func (g *Grid) AppendBottom(dst []byte) []byte {
	return g.appendRule(dst, g.box.BottomLeft, g.box.BottomSeparator, g.box.BottomRight)
}

func (g *Grid) appendRule(dst []byte, left, middle, right string) []byte {
	dst = append(g.open(dst, faint), left...)
	for i := range g.columns {
		if i > 0 {
			dst = append(dst, middle...)
		}
		dst = g.line(dst, g.columns[i].width+2)
	}
	return append(g.close(append(dst, right...), faint), '\n')
}

// AppendRow appends one line. A field wider than its column is clipped and
// marked; if there is no window, it pushes the rest of its line aside instead.
func (g *Grid) AppendRow(dst []byte, fields []Field) []byte {
	for i := range fields {
		field, column := &fields[i], &g.columns[i]
		text, width := field.Text, field.Width
		clipped := width > column.width && g.window > 0
		if clipped {
			size, kept := term.Prefix(text, column.width-1)
			text, width = text[:size], kept+1
		}
		before, after := 1, 1+max(column.width-width, 0)
		if column.right {
			before, after = after, before
		}
		dst = appendSpaces(append(dst, g.border...), before)
		dst = g.paint(dst, text, field.Color)
		if clipped {
			dst = g.paint(dst, ellipsis, quotedColor)
		}
		dst = appendSpaces(dst, after)
	}
	return append(append(dst, g.border...), '\n')
}
