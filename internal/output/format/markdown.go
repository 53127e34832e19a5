package format

import (
	"bytes"
	"strconv"
	"unicode"
	"unicode/utf8"

	"peekq/internal/result"
	"peekq/internal/result/value"
	"peekq/internal/term"
)

// markdownEncoder writes a GitHub Flavored Markdown table.
type markdownEncoder struct{ records }

func (e *markdownEncoder) Begin(columns []result.Column) error {
	if err := e.begin(columns, e.Row); err != nil || e.opts.NoHeader || len(columns) == 0 {
		return err
	}
	dst := e.out.Bytes
	for _, column := range columns {
		if alignsRight(column.Type) {
			dst = append(dst, "| ---: "...)
		} else {
			dst = append(dst, "| --- "...)
		}
	}
	return e.out.Put(append(dst, "|\n"...))
}

func (e *markdownEncoder) Row(row result.Row) error {
	if len(row) == 0 {
		return nil // Markdown has no table without columns
	}
	dst := e.out.Bytes
	for i, cell := range row {
		dst = append(dst, "| "...)
		switch {
		case cell.IsNull():
			dst = append(dst, "*NULL*"...)
		case isBare(cell):
			dst = append(dst, cell...)
		default:
			dst = e.appendText(dst, value.Text(cell, e.types[i], &e.scratch))
		}
		dst = append(dst, ' ')
	}
	return e.out.Put(append(dst, "|\n"...))
}

// markdownSpecial marks the bytes that appendRun has to look at.
var markdownSpecial = [256]bool{
	'|': true, '*': true, '`': true, '[': true, ']': true, '~': true, '$': true,
	'_': true, '\\': true, '<': true, '&': true, ':': true, '.': true,
}

// appendText appends text so that it renders as itself. It escapes only
// what could be syntax where it stands, because people read the source too.
func (e *markdownEncoder) appendText(dst, text []byte) []byte {
	for len(text) > 0 {
		run := text
		if i := term.IndexHidden(text); i >= 0 {
			run = text[:i]
		}
		dst, text = e.out.spillWithinRow(e.appendRun(dst, run)), text[len(run):]
		if len(text) > 0 {
			r, size := utf8.DecodeRune(text)
			dst, text = appendReference(dst, r), text[size:]
		}
	}
	return dst
}

// appendRun appends text that has no hidden characters.
func (e *markdownEncoder) appendRun(dst, text []byte) []byte {
	// A cell's edges are trimmed, so a space there has to be a reference.
	if r, size := utf8.DecodeRune(text); unicode.IsSpace(r) {
		dst, text = appendReference(dst, r), text[size:]
	}
	last, size := utf8.DecodeLastRune(text)
	if unicode.IsSpace(last) {
		text = text[:len(text)-size]
	}
	done := 0
	for i, b := range text {
		if !markdownSpecial[b] || !isSyntax(text, i) {
			continue
		}
		dst, done = e.out.appendPieces(dst, text[done:i], appendVerbatim), i+1
		switch b {
		case '<':
			dst = append(dst, "&lt;"...)
		case '&':
			dst = append(dst, "&amp;"...)
		default:
			dst = append(dst, '\\', b)
		}
	}
	dst = e.out.appendPieces(dst, text[done:], appendVerbatim)
	if unicode.IsSpace(last) {
		dst = appendReference(dst, last)
	}
	return dst
}

// isSyntax reports whether the special byte text[i] could have a meaning there.
func isSyntax(text []byte, i int) bool {
	before, after := text[:i], text[i+1:]
	switch text[i] {
	case '_': // not emphasis inside a word
		return i == 0 || !isAlphanumeric(text[i-1]) || len(after) == 0 || !isAlphanumeric(after[0])
	case '\\':
		return len(after) == 0 || !isAlphanumeric(after[0])
	case '&':
		name := 0
		for name < len(after) && (isAlphanumeric(after[name]) || after[name] == '#') {
			name++
		}
		return name < len(after) && after[name] == ';'
	case ':': // inside an automatic link, the other escapes would show
		return bytes.HasPrefix(after, []byte("//"))
	case '.':
		return bytes.HasSuffix(before, []byte("www"))
	default:
		return true
	}
}

func appendReference(dst []byte, r rune) []byte {
	if r == '\n' {
		return append(dst, "<br>"...)
	}
	return append(strconv.AppendInt(append(dst, "&#x"...), int64(r), 16), ';')
}
