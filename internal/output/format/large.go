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

// AppendTo appends the text that Formatter.field would give.
func (c *largeCell) AppendTo(dst []byte) []byte {
	f := c.formatter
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
