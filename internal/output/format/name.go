package format

import (
	"bytes"
	"fmt"
	"slices"
	"unicode"
	"unicode/utf8"

	"peekq/internal/output/grid"
	"peekq/internal/result"
	"peekq/internal/term"
)

// Headings returns the header of a table of columns. It has no type names if every type is 0.
func Headings(columns []result.Column) []grid.Heading {
	typed := slices.ContainsFunc(columns, func(c result.Column) bool { return c.Type != 0 })
	headings := make([]grid.Heading, len(columns))
	for i, column := range columns {
		h := &headings[i]
		h.Name, h.Right = ShowName(column.Name), alignsRight(column.Type)
		h.Name.Color = grid.NameColor
		if typed {
			h.Type, h.MinorType = showType(column), !column.Type.IsBuiltin()
		}
	}
	return headings
}

func showType(column result.Column) grid.Field {
	return grid.Label(term.Escape(column.TypeName()), grid.Faint)
}

// ShowName is Show for a column's name. A name has to be typed again, so a space
// that only looks like the ordinary one is an escape too: "unit\u00a0price".
func ShowName(name string) grid.Field {
	quoted := result.AppendString(nil, name)
	if !hasOddSpace(quoted) {
		return Show(quoted, result.Text)
	}
	text := appendEscapedName(nil, quoted)
	return grid.Field{Text: text, Width: term.Measure(text), Quoted: true, Color: grid.QuotedColor}
}

func isOddSpace(r rune) bool { return r != ' ' && unicode.Is(unicode.Zs, r) }

func hasOddSpace(name []byte) bool { return bytes.ContainsFunc(name, isOddSpace) }

// appendEscapedName is term.AppendEscaped, which also escapes odd spaces.
func appendEscapedName(dst, name []byte) []byte {
	for {
		i := bytes.IndexFunc(name, isOddSpace)
		if i < 0 {
			return term.AppendEscaped(dst, name)
		}
		r, size := utf8.DecodeRune(name[i:])
		dst, name = fmt.Appendf(term.AppendEscaped(dst, name[:i]), `\u%04x`, r), name[i+size:]
	}
}
