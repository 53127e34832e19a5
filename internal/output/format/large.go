package format

import (
	"peekq/internal/result"
	"peekq/internal/result/value"
	"peekq/internal/term"
)

// A cell is large by its own size, or if its row has grown large before it.
const (
	largeCellBytes = 4 * maxSmallOutlier
	largeRowBytes  = 1 << 20
)

// largeCell is a cell that a table shows whole, though it is too large to size
// a column. It is spelled only when it is drawn, and then in pieces.
type largeCell struct {
	formatter *Formatter
	cell      result.Cell
	t         result.TypeID
}

// AppendTo appends the text that Formatter.showText would give.
func (c *largeCell) AppendTo(dst []byte) []byte {
	f := c.formatter
	// Text with a line break is shown in quotes, and so as it came if it has only the usual escapes.
	if c.t == result.Text && c.cell.IsString() && hasLineBreak(c.cell) && escapesOnly(c.cell, `\"ntr`) {
		return f.out.appendPieces(dst, c.cell, term.AppendEscaped)
	}
	text, isJSON := value.Spell(c.cell, c.t, &f.scratch)
	hidden := term.IndexHidden(text) >= 0
	switch {
	case !isJSON && (hidden || isMistakable(text, c.t, false)):
		return append(f.out.appendPieces(append(dst, '"'), text, f.appendQuoted), '"')
	case hidden:
		return f.out.appendPieces(dst, text, term.AppendEscaped)
	default:
		return f.out.appendPieces(dst, text, appendVerbatim)
	}
}
