package format

import (
	"bytes"

	"peekq/internal/result"
	"peekq/internal/term"
)

// tsvEncoder writes the text format of PostgreSQL's COPY.
type tsvEncoder struct{ records }

func (e *tsvEncoder) Begin(columns []result.Column) error {
	return e.begin(columns, e.Row)
}

func (e *tsvEncoder) Row(row result.Row) error {
	return e.line(row, '\t', `\N`, e.appendField)
}

func (e *tsvEncoder) appendField(dst, text []byte) []byte {
	special := indexAny(text, '\\', '\t', '\n', '\r')
	// A spreadsheet drops the quotes that open a field, and runs what they held.
	unquoted := text
	if len(text) > 0 && text[0] == '"' {
		unquoted = bytes.Trim(text, `"`)
	}
	beginsWithEscape := special == 0 || e.opts.Terminal && term.IndexHidden(text) == 0
	if !beginsWithEscape && e.guard(unquoted) {
		dst = append(dst, '\\')
	}
	for ; special >= 0; special = indexAny(text, '\\', '\t', '\n', '\r') {
		letter := byte('\\')
		switch text[special] {
		case '\t':
			letter = 't'
		case '\n':
			letter = 'n'
		case '\r':
			letter = 'r'
		}
		dst = append(e.appendRun(dst, text[:special]), '\\', letter)
		text = text[special+1:]
	}
	return e.appendRun(dst, text)
}

func (e *tsvEncoder) appendRun(dst, text []byte) []byte {
	if e.opts.Terminal {
		return term.AppendEscaped(dst, text)
	}
	return append(dst, text...)
}
