package server

import (
	"slices"
	"strconv"

	"peekq/internal/result"
)

// uniqueNames numbers the repeats of a column's name, which SQL allows and v1
// does not: count, count_2. A name that the query gave only once never changes.
type uniqueNames struct{ result.Writer }

func (u uniqueNames) Begin(columns []result.Column) error {
	columns = slices.Clone(columns)
	taken := make(map[string]bool, len(columns))
	for _, column := range columns {
		taken[column.Name] = true
	}
	lastNumber := make(map[string]int, len(columns))
	for i, column := range columns {
		if lastNumber[column.Name]++; lastNumber[column.Name] == 1 {
			continue
		}
		numbered := func() string { return column.Name + "_" + strconv.Itoa(lastNumber[column.Name]) }
		for taken[numbered()] {
			lastNumber[column.Name]++
		}
		columns[i].Name, taken[numbered()] = numbered(), true
	}
	return u.Writer.Begin(columns)
}
