package cli

import "peekq/internal/result"

// textColumns and textsOrNulls build the results that peekq makes up itself, such as a list of profiles.
func textColumns(names ...string) []result.Column {
	columns := make([]result.Column, len(names))
	for i, name := range names {
		columns[i] = result.Column{Name: name, Type: result.Text}
	}
	return columns
}

func textsOrNulls(texts ...string) result.Row {
	row := make(result.Row, len(texts))
	for i, text := range texts {
		if row[i] = result.AppendString(nil, text); text == "" {
			row[i] = result.Cell("null")
		}
	}
	return row
}
