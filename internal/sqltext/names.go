package sqltext

import "strings"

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
