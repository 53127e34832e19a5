package suite

import (
	"peekq/internal/result"
	"peekq/internal/result/value"
)

// literal is a value that a suite expects. What it means depends on the column that it meets.
type literal struct {
	json result.Cell
	text []byte // as spelled, for a scalar other than null; else nil
}

// cell returns l as a cell of type t.
func (l literal) cell(t result.TypeID) result.Cell {
	switch class := value.ClassOf(t); {
	case class == value.Bool && (string(l.text) == "true" || string(l.text) == "false"): // a variable is text
		return l.text
	case l.text == nil || class == value.Bool || class == value.Numeric || class == value.JSON:
		return l.json
	default: // JSON has respelled True as true, and 007 as 7
		return result.AppendString(nil, l.text)
	}
}
