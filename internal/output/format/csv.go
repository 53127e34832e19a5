package format

import (
	"bytes"
	"slices"

	"peekq/internal/result"
	"peekq/internal/result/value"
	"peekq/internal/term"
)

// csvEncoder writes RFC 4180, with LF for CRLF.
type csvEncoder struct {
	records
	formulaGuard
	doubled, escaped []byte // scratch for a terminal
}

func (e *csvEncoder) Begin(columns []result.Column) error {
	return e.begin(columns, e.Row)
}

func (e *csvEncoder) Row(row result.Row) error {
	if len(row) == 1 && row[0].IsNull() {
		return e.out.Put(append(e.out.Bytes, "\"\"\n"...)) // readers skip a blank line
	}
	return e.line(row, ',', "", e.appendField)
}

func (e *csvEncoder) appendField(dst []byte, cell result.Cell, t result.TypeID) []byte {
	text := value.Text(cell, t, &e.scratch)
	// An unquoted \. ends the data for PostgreSQL's COPY.
	quote := len(text) == 0 || string(text) == `\.` || indexAny(text, ',', '"', '\n', '\r') >= 0 ||
		e.opts.Terminal && (term.IndexHidden(text) >= 0 || e.inHeader && hasOddSpace(text))
	if quote {
		dst = append(dst, '"')
	}
	if e.guards(text, t) {
		dst = append(dst, '\'')
	}
	if !quote {
		return e.out.appendPieces(dst, text, appendVerbatim)
	}
	return append(e.out.appendPieces(dst, text, e.appendQuoted), '"')
}

// appendQuoted appends text that stands between quotes.
func (e *csvEncoder) appendQuoted(dst, text []byte) []byte {
	if e.opts.Terminal {
		// Between quotes a backslash always begins an escape, and outside them never.
		e.doubled = appendDoubling(e.doubled[:0], text, '\\')
		e.escaped = e.appendEscaped(e.escaped[:0], e.doubled)
		text = e.escaped
	}
	return appendDoubling(dst, text, '"')
}

// appendDoubling appends text with every b written twice.
func appendDoubling(dst, text []byte, b byte) []byte {
	first := bytes.IndexByte(text, b)
	if first < 0 {
		return append(dst, text...)
	}
	dst, text = append(dst, text[:first]...), text[first:]
	n := len(dst)
	dst = slices.Grow(dst, 2*len(text))[:n+2*len(text)]
	for _, c := range text {
		// Writing both and keeping one avoids a branch that JSON would defeat.
		dst[n], dst[n+1] = c, c
		step := 1
		if c == b {
			step = 2
		}
		n += step
	}
	return dst[:n]
}
