package format

import (
	"bytes"

	"peekq/internal/result"
	"peekq/internal/result/value"
	"peekq/internal/term"
)

// tsvEncoder writes the text format of PostgreSQL's COPY.
type tsvEncoder struct {
	records
	formulaGuard
}

func (e *tsvEncoder) Begin(columns []result.Column) error {
	return e.begin(columns, e.Row)
}

func (e *tsvEncoder) Row(row result.Row) error {
	return e.line(row, '\t', `\N`, e.appendField)
}

func (e *tsvEncoder) appendField(dst []byte, cell result.Cell, t result.TypeID) []byte {
	// JSON and COPY have the same escapes for a backslash and for white space.
	if cell.IsString() && t == result.Text && beginsSimply(cell[1]) && !e.opts.Terminal && escapesOnly(cell, `\ntr`) {
		return e.out.appendPieces(dst, cell[1:len(cell)-1], appendVerbatim)
	}
	text := value.Literal(cell, t, &e.scratch)
	// A spreadsheet drops the quotes that open a field, and runs what they held.
	if len(text) > 0 && !isAlphanumeric(text[0]) && !e.beginsWithEscape(text) && e.guards(trimQuotes(text), t) {
		dst = append(dst, '\\')
	}
	return e.out.appendPieces(dst, text, e.appendText)
}

func trimQuotes(text []byte) []byte {
	if text[0] == '"' {
		return bytes.Trim(text, `"`)
	}
	return text
}

func (e *tsvEncoder) beginsWithEscape(text []byte) bool {
	return indexAny(text[:1], '\\', '\t', '\n', '\r') == 0 || e.opts.Terminal && term.IndexHidden(text) == 0
}

func (e *tsvEncoder) appendText(dst, text []byte) []byte {
	for {
		special := indexAny(text, '\\', '\t', '\n', '\r')
		if special < 0 {
			return e.appendEscaped(dst, text)
		}
		letter := byte('\\')
		switch text[special] {
		case '\t':
			letter = 't'
		case '\n':
			letter = 'n'
		case '\r':
			letter = 'r'
		}
		dst, text = append(e.appendEscaped(dst, text[:special]), '\\', letter), text[special+1:]
	}
}
