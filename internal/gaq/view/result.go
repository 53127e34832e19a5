package view

import (
	"slices"

	"peekq/internal/result"
)

// WriteResult writes the views of the named queries as one result, levels first, with null
// where there is no cell. Several queries share the columns that have the same
// name, after one that names each row's query.
func WriteResult(out result.Writer, names []string, views []*View) error {
	var columns []result.Column
	placeOf := map[string]int{}
	add := func(more []result.Column) {
		for _, column := range more {
			if _, ok := placeOf[column.Name]; !ok {
				placeOf[column.Name], columns = len(columns), append(columns, column)
			}
		}
	}
	if len(views) > 1 {
		columns = append(columns, result.Column{Name: "query", Type: result.Text})
	}
	for _, v := range views {
		add(v.Levels)
	}
	for _, v := range views {
		add(v.Measures)
	}
	for taken := len(views) > 1; taken; {
		if _, taken = placeOf[columns[0].Name]; taken {
			columns[0].Name += "_"
		}
	}
	if err := out.Begin(columns); err != nil {
		return err
	}

	null := result.Cell("null")
	for i, v := range views {
		var places []int
		for _, column := range v.Columns() {
			places = append(places, placeOf[column.Name])
		}
		row, cells := slices.Repeat(result.Row{null}, len(columns)), make(result.Row, len(places))
		if len(views) > 1 {
			row[0] = result.AppendString(nil, names[i])
		}
		for _, id := range v.Sorted() {
			v.Row(id, cells)
			for j, cell := range cells {
				if row[places[j]] = cell; len(cell) == 0 {
					row[places[j]] = null
				}
			}
			if err := out.Row(row); err != nil {
				return err
			}
		}
	}
	return nil
}
