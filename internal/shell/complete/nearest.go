package complete

import (
	"slices"
	"strings"

	"peekq/internal/human"
	"peekq/internal/sqltext"
)

// placeAt returns the name or string that begins at offset, and its place. Of a.b.c, the name is c.
func (x *Index) placeAt(text string, offset int) (name sqltext.Token, p place, ok bool) {
	dotted := true
	for t := range sqltext.Tokens(text[offset:]) {
		if dotted {
			name = t
		} else if !t.Is(".") {
			break
		}
		dotted = !dotted
	}
	cursor := offset + name.End()
	if name.Kind == sqltext.String {
		cursor-- // only an open string can be completed
	}
	s, ok := locate(text, cursor)
	if !ok || name.Name() == "" && name.Kind != sqltext.String {
		return name, p, false
	}
	return name, x.placeOf(s), true
}

// Nearest returns the table, column or enum's label that the unknown one at offset probably meant, or "".
func (x *Index) Nearest(text string, offset int) string {
	name, p, ok := x.placeAt(text, offset)
	if !ok {
		return ""
	}
	if name.Kind == sqltext.String {
		return nearest(name.Text, name.Text, p.labels())
	}
	for _, label := range p.labels() {
		if label.key == "'"+strings.ToLower(name.Name())+"'" {
			return label.Text
		}
	}
	return nearest(name.Name(), name.Text, slices.DeleteFunc(slices.Concat(p.candidates()...), func(c candidate) bool { return !c.loose }))
}

// NearestFunction returns the function that the call which text begins with probably meant, or "".
func (x *Index) NearestFunction(text string) string {
	name := sqltext.FirstWord(text).Name()
	if name == "" || !strings.HasPrefix(strings.TrimSpace(text[min(len(name), len(text)):]), "(") {
		return "" // an operator, or a name with its schema
	}
	return nearest(name, name, slices.Concat(x.functions, words(operandWords, "", false)))
}

// Meanings returns the columns that the ambiguous name at offset could be, each with its table.
func (x *Index) Meanings(text string, offset int) (columns []string) {
	if name, p, ok := x.placeAt(text, offset); ok {
		for _, c := range p.ownColumns() {
			if c.key == strings.ToLower(name.Name()) && strings.Contains(c.Text, ".") {
				columns = append(columns, c.Text)
			}
		}
	}
	return columns
}

// nearest returns the candidate that is nearest to name, unless that is just what was written.
func nearest(name, written string, candidates []candidate) string {
	keys := make([]string, len(candidates))
	for i, c := range candidates {
		keys[i] = c.key
	}
	if i := slices.Index(keys, human.Nearest(name, keys)); i >= 0 && candidates[i].Text != written {
		return candidates[i].Text
	}
	return ""
}
