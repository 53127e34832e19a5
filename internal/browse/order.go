package browse

import (
	"context"

	"peekq/internal/result"
)

type direction int

const (
	unsorted direction = iota
	ascending
	descending
)

type sorting struct {
	column    int
	direction direction
}

// arrangement says which rows show, and in what order. Its zero value is all, as they came.
type arrangement struct {
	filter string
	sort   sorting
}

// order is the outcome of an arrangement. Nothing changes its rows once it is made.
type order struct {
	arrangement
	rows    []int32 // indexes into the table; unused for the zero arrangement
	covered int     // how many rows the table had
}

func (o *order) len(table *result.Table) int {
	if o.arrangement == (arrangement{}) {
		return table.Len()
	}
	return len(o.rows)
}

func (o *order) at(position int) int {
	if o.arrangement == (arrangement{}) {
		return position
	}
	return int(o.rows[position])
}

// cancelCheck is how many rows a job takes between two looks at its context.
const cancelCheck = 256

// arrange filters and sorts a table. The result is worthless if ctx has ended.
func arrange(ctx context.Context, table *result.Table, a arrangement) order {
	o := order{arrangement: a, covered: table.Len()}
	if a == (arrangement{}) {
		return o
	}
	o.rows = make([]int32, 0, table.Len())
	filter, cellBytes := newMatcher(a.filter), 0
	for i, row := range table.All() {
		if i%cancelCheck == 0 && ctx.Err() != nil {
			return o
		}
		if a.filter == "" || filter.inRow(row, table.Columns) {
			o.rows = append(o.rows, int32(i))
			if a.sort.direction != unsorted {
				cellBytes += len(row[a.sort.column])
			}
		}
	}
	if a.sort.direction != unsorted {
		sortRows(ctx, table, o.rows, a.sort, cellBytes)
	}
	return o
}
