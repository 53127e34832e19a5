package grid

import "sort"

// Below these widths too little is left to read, and a Record does better.
const (
	minTextWidth = 8
	minNameWidth = 16
)

// MinOutlier is the width up to which a field always sizes its column.
const MinOutlier = 160

type column struct {
	right     bool
	minorType bool
	need      int // the widest field so far
	floor     int // the least that the column may be narrowed to
	preferred int // need plus room for later fields, once the column has been outgrown
	outlier   int // if not 0, fields wider than this are left out of need
	width     int // as drawn
	proposed  int // the result of plan, which Fit adopts
}

// IgnoreWiderThan keeps fields wider than width from sizing column i.
func (g *Grid) IgnoreWiderThan(i, width int) { g.columns[i].outlier = width }

func (c *column) isOutlier(width int) bool { return c.outlier > 0 && width > c.outlier }

// measure takes in a field that may be clipped to least.
func (c *column) measure(width, least int) {
	if !c.isOutlier(width) {
		c.need, c.floor = max(c.need, width), max(c.floor, min(width, least))
	}
}

func (c *column) measureField(field *Field) {
	least := minTextWidth
	if field.Whole {
		least = field.Width
	}
	c.measure(field.Width, least)
}

// Measure takes in a row, for the next Fit.
func (g *Grid) Measure(fields []Field) {
	for i := range fields {
		g.columns[i].measureField(&fields[i])
	}
}

// Fit sizes the columns for all rows measured so far, narrowing the widest text
// first. If it reports false, they cannot fit the window and nothing has changed.
func (g *Grid) Fit() bool {
	if !g.plan() {
		return false
	}
	for i := range g.columns {
		g.columns[i].width = g.columns[i].proposed
	}
	return true
}

// Width returns the width of every line, as of the last Fit.
func (g *Grid) Width() int {
	width := g.overhead()
	for i := range g.columns {
		width += g.columns[i].width
	}
	return width
}

// overhead is the width of the borders and padding.
func (g *Grid) overhead() int { return 3*len(g.columns) + 1 }

// plan proposes a width for each column, if they can fit.
func (g *Grid) plan() bool {
	if g.Window <= 0 {
		for i := range g.columns {
			c := &g.columns[i]
			c.proposed = max(c.need, min(c.preferred, c.outlier))
		}
		return true
	}
	room := g.Window - g.overhead()
	// level narrows every column to limit, or as near as it may go, and returns the room left.
	level := func(limit int) int {
		left := room
		for i := range g.columns {
			c := &g.columns[i]
			c.proposed = max(c.floor, min(c.need, limit))
			left -= c.proposed
		}
		return left
	}
	if level(0) < 0 {
		return false
	}
	limit := sort.Search(room, func(limit int) bool { return level(limit+1) < 0 })
	left := level(limit)
	for i := range g.columns {
		if c := &g.columns[i]; left > 0 && c.proposed == limit && c.need > limit {
			c.proposed++
			left--
		}
	}
	for i := range g.columns {
		c := &g.columns[i]
		spare := min(max(c.preferred-c.proposed, 0), left)
		c.proposed += spare
		left -= spare
	}
	return true
}

// MeasureLate takes in a row that comes after the header was drawn.
func (g *Grid) MeasureLate(fields []Field) {
	for i := range fields {
		field, c := &fields[i], &g.columns[i]
		need := c.need
		c.measureField(field)
		if field.Width <= c.width || c.isOutlier(field.Width) {
			continue
		}
		g.cramped = g.cramped || field.Whole
		if field.Width <= need {
			continue // one as wide has been clipped before
		}
		// What has grown once will grow again, and each time would cost a header.
		g.outgrown = true
		switch {
		case c.right:
			c.preferred = field.Width + 2
		case !field.Whole:
			c.preferred = field.Width + field.Width/2
		}
	}
}

// NeedsLayout reports whether the rows given to MeasureLate since it was last
// called are worth a new layout, and so a second header.
func (g *Grid) NeedsLayout() bool {
	cramped, outgrown := g.cramped, g.outgrown
	g.cramped, g.outgrown = false, false
	if cramped || !outgrown {
		return cramped
	}
	if !g.plan() {
		return true
	}
	gains, costs := false, false
	for i := range g.columns {
		c := &g.columns[i]
		if c.need > c.width && c.proposed > c.width {
			if c.proposed >= c.width+c.width/2 {
				return true
			}
			gains = true
		}
		costs = costs || c.proposed < min(c.width, c.need)
	}
	return gains && !costs
}
