package format

import "peekq/internal/result"

// NewUntypedGrid is NewGrid without the line of type names, for columns that
// are not PostgreSQL's. Their types still set their alignment.
func NewUntypedGrid(columns []result.Column, opts Options) *Grid {
	untyped := make([]result.Column, len(columns))
	for i, column := range columns {
		untyped[i].Name = column.Name
	}
	g := NewGrid(untyped, opts)
	for i, column := range columns {
		g.columns[i].right = alignsRight(column.Type)
	}
	return g
}
