package sqltext

import (
	"strings"
	"unicode"
)

// Name returns the name that a Word or a QuotedName stands for: in lower case, or
// without its quotes. It is empty for other tokens, and for a name in U&"…".
func (t Token) Name() string {
	switch {
	case t.Kind == Word:
		return lower(t.Text)
	case t.Kind != QuotedName || t.Text[0] != '"':
		return ""
	case t.Unclosed:
		return strings.ReplaceAll(t.Text[1:], `""`, `"`)
	default:
		return strings.ReplaceAll(t.Text[1:len(t.Text)-1], `""`, `"`)
	}
}

// lower changes only ASCII letters, as PostgreSQL does with a name in UTF-8.
func lower(word string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r | 0x20
		}
		return r
	}, word)
}

// QuoteName returns name in quotes, which is safe in SQL whatever it holds.
func QuoteName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// QuoteNameIfNeeded returns name as a person would type it, and as PostgreSQL's quote_ident does.
// Unlike quote_ident, it leaves out the quotes around letters that are not ASCII.
func QuoteNameIfNeeded(name string) string {
	plain := name != "" && !isDigit(name[0]) && !strings.ContainsFunc(name, func(r rune) bool {
		return r != '_' && !unicode.IsDigit(r) && (!unicode.IsLetter(r) || unicode.IsUpper(r))
	})
	if plain && keywords()[name] <= unreserved {
		return name
	}
	return QuoteName(name)
}

// ParseName reads names joined by dots, such as sales."Order Lines".id, as SQL
// does. It returns nil for any other text.
func ParseName(text string) []string {
	var parts []string
	wantName := true
	for t := range Tokens(text) {
		switch {
		case wantName && t.Name() != "" && !t.Unclosed:
			parts = append(parts, t.Name())
		case wantName || t.Text != ".":
			return nil
		}
		wantName = !wantName
	}
	if wantName {
		return nil
	}
	return parts
}

// TableName names a table. Without a Schema, the search path decides.
type TableName struct{ Schema, Name string }

// ParseTableName reads a table's name as SQL does: Film is film, and sales."Order Lines"
// keeps its case. It reports false for anything else, such as a statement. A reserved
// word needs no quotes here, since a table named order or user is common.
func ParseTableName(text string) (TableName, bool) {
	switch parts := ParseName(strings.TrimRight(text, "; \t\r\n")); len(parts) {
	case 1:
		return TableName{Name: parts[0]}, !FirstWord(text).Is("select")
	case 2:
		return TableName{Schema: parts[0], Name: parts[1]}, true
	default:
		return TableName{}, false
	}
}

// String returns the name as SQL.
func (n TableName) String() string {
	if n.Schema == "" {
		return QuoteNameIfNeeded(n.Name)
	}
	return QuoteNameIfNeeded(n.Schema) + "." + QuoteNameIfNeeded(n.Name)
}
