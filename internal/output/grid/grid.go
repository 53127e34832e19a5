package grid

import (
	"slices"

	"peekq/internal/term"
)

// Grid lays out and draws a table of at least one column: Measure the rows,
// Fit, then append the header, the rows and the bottom. Every line ends in LF.
type Grid struct {
	style
	Window       int // as Options.Width; a change counts from the next Fit
	noHeader     bool
	columns      []column
	names, types []Field
	gap          []byte // a border between spaces
	outgrown     bool   // a late field is the widest of its column, and too wide for it
	cramped      bool   // a late field that may not be clipped is too wide
}

// New returns a grid that has measured only its header.
func New(headings []Heading, opts Options) *Grid {
	g := &Grid{style: newStyle(opts), Window: opts.Width, noHeader: opts.NoHeader}
	g.gap = appendSpaces(append(appendSpaces(nil, gapPadding), g.bar()...), gapPadding)
	for _, h := range headings {
		g.names = append(g.names, h.Name)
		c := column{right: h.Right, minorType: h.MinorType, need: 1, floor: 1}
		switch {
		case g.noHeader:
		case g.Window > 0:
			c.measure(h.Name.Width, minNameWidth)
		default: // a huge name must not pad every row either
			c.measure(min(h.Name.Width, MinOutlier), minNameWidth)
		}
		if opts.showsTypes(headings) && !g.noHeader {
			g.types = append(g.types, h.Type)
			if !h.MinorType {
				c.measure(h.Type.Width, minTextWidth)
			}
		}
		g.columns = append(g.columns, c)
	}
	return g
}

// AppendHeader appends the top border, the header and the border under it.
func (g *Grid) AppendHeader(dst []byte) []byte {
	dst = g.AppendTop(dst)
	if g.noHeader {
		return dst
	}
	return g.appendRule(dst, g.box.LeftSeparator, g.box.MiddleSeparator, g.box.RightSeparator)
}

// AppendTop is AppendHeader without the border under it.
func (g *Grid) AppendTop(dst []byte) []byte {
	dst = g.appendRule(dst, g.box.TopLeft, g.box.TopSeparator, g.box.TopRight)
	if !g.noHeader {
		dst = g.AppendRow(dst, g.names)
	}
	if g.types != nil {
		types := slices.Clone(g.types)
		for i, c := range g.columns {
			if c.minorType && types[i].Width > c.width {
				types[i] = Field{}
			}
		}
		dst = g.AppendRow(dst, types)
	}
	return dst
}

// AppendBottom appends the bottom border.
func (g *Grid) AppendBottom(dst []byte) []byte {
	return g.appendRule(dst, g.box.BottomLeft, g.box.BottomSeparator, g.box.BottomRight)
}

func (g *Grid) appendRule(dst []byte, left, middle, right string) []byte {
	dst = append(g.open(dst, Faint), left...)
	for i := range g.columns {
		if i > 0 {
			dst = append(dst, middle...)
		}
		dst = g.line(dst, g.columns[i].width+2)
	}
	return append(g.close(append(dst, right...), Faint), '\n')
}

// AppendRow appends one line. A field wider than its column is clipped and
// marked; if there is no window, it pushes the rest of its line aside instead.
func (g *Grid) AppendRow(dst []byte, fields []Field) []byte {
	pending := 0 // the spaces that end the cell before
	for i := range fields {
		field, column := &fields[i], &g.columns[i]
		text, width := field.Text, field.Width
		clipped := width > column.width && g.Window > 0
		if clipped {
			size, kept := term.Prefix(text, column.width-1)
			text, width = text[:size], kept+1
		}
		before, after := 1, 1+max(column.width-width, 0)
		if column.right {
			before, after = after, before
		}
		switch dst, pending = g.appendGap(dst, pending, before), after; {
		case field.Source != nil:
			dst = field.Source.AppendTo(dst)
		case g.color:
			dst = g.Paint(dst, text, field.Color)
		default:
			dst = append(dst, text...)
		}
		if clipped {
			dst = g.Paint(dst, ellipsis, QuotedColor)
		}
	}
	return append(g.appendGap(dst, pending, 0), '\n')
}

// gapPadding is how many spaces Grid.gap has on each side of its border.
const gapPadding = 64

// appendGap appends a border with spaces on each side, in one copy if it can.
func (g *Grid) appendGap(dst []byte, left, right int) []byte {
	if max(left, right) <= gapPadding {
		return append(dst, g.gap[gapPadding-left:len(g.gap)-gapPadding+right]...)
	}
	return appendSpaces(append(appendSpaces(dst, left), g.gap[gapPadding:len(g.gap)-gapPadding]...), right)
}
