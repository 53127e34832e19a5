package result

// Mixed is the type of a made-up column that holds values of several types. PostgreSQL calls it unknown.
const Mixed TypeID = 705

// TextColumns returns columns of text, for a result that peekq makes up itself.
func TextColumns(names ...string) []Column {
	columns := make([]Column, len(names))
	for i, name := range names {
		columns[i] = Column{Name: name, Type: Text}
	}
	return columns
}

// TextsOrNulls returns a row of strings, with NULL for each that is empty.
func TextsOrNulls(texts ...string) Row {
	row := make(Row, len(texts))
	for i, text := range texts {
		if row[i] = AppendString(nil, text); text == "" {
			row[i] = Cell("null")
		}
	}
	return row
}
