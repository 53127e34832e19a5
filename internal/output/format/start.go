package format

import (
	"bytes"

	"peekq/internal/output/grid"
	"peekq/internal/result"
	"peekq/internal/term"
)

// ShowStart is Show at a cost that does not grow with the cell, which may be
// megabytes: what lies far beyond a window of that width is clipped anyway.
func ShowStart(cell result.Cell, t result.TypeID, window int) grid.Field {
	const bytesPerColumn = 16
	if most := max(window*bytesPerColumn, 1024); len(cell) > most {
		return grid.Label(string(bytes.TrimPrefix(cell[:most], []byte(`"`)))+term.Ellipsis, 0)
	}
	return Show(cell, t)
}
