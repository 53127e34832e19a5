package format

import (
	"bytes"
	"strconv"
	"sync"
	"unicode"
	"unicode/utf8"

	"peekq/internal/result"
	"peekq/internal/result/value"
	"peekq/internal/term"
)

// markdownEncoder writes a GitHub Flavored Markdown table.
type markdownEncoder struct {
	records
	separator
}

func (e *markdownEncoder) Begin(columns []result.Column) error {
	e.separate(e.out, e.opts)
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
			dst = appendShort(dst, cell)
		default:
			dst = e.appendText(dst, value.Text(cell, e.types[i], &e.scratch))
		}
		dst = append(dst, ' ')
	}
	return e.out.Put(append(dst, "|\n"...))
}

const alwaysSyntax, needsALook = 1, 2

// markdownSpecial marks the bytes that appendText has to look at: those of the
// syntax, and each that a hidden character or a no-break space can begin with.
var markdownSpecial = sync.OnceValue(func() *[256]uint8 {
	var special [256]uint8
	for _, b := range []byte("|*`[]~$") {
		special[b] = alwaysSyntax
	}
	for _, b := range []byte("_\\<&:.\x7f\xc2\xd8\xe2\xef") {
		special[b] = needsALook
	}
	for b := range ' ' {
		special[b] = needsALook
	}
	return &special
})

// skipOrdinary returns the index of the first special byte from i on, or the length of text.
func skipOrdinary(special *[256]uint8, text []byte, i int) int {
	for ; i+4 <= len(text); i += 4 {
		if four := text[i : i+4]; special[four[0]]|special[four[1]]|special[four[2]]|special[four[3]] != 0 {
			break
		}
	}
	for i < len(text) && special[text[i]] == 0 {
		i++
	}
	return i
}

// appendText appends text so that it renders as itself. It escapes only
// what could be syntax where it stands, because people read the source too.
func (e *markdownEncoder) appendText(dst, text []byte) []byte {
	// A cell's edges are trimmed, so a space there has to be a reference.
	if first, size := utf8.DecodeRune(text); unicode.IsSpace(first) {
		dst, text = appendReference(dst, first), text[size:]
	}
	last, size := utf8.DecodeLastRune(text)
	if unicode.IsSpace(last) {
		text = text[:len(text)-size]
	}
	special, done := markdownSpecial(), 0
	for i := skipOrdinary(special, text, 0); i < len(text); i = skipOrdinary(special, text, i+size) {
		size = 1
		switch short := i-done < pieceBytes; { // JSON is full of the first, and prose of the others
		case short && special[text[i]] == alwaysSyntax:
			dst, done = e.out.spillWithinRow(append(appendShort(dst, text[done:i]), '\\', text[i])), i+1
			continue
		case short && text[i] == '\n':
			dst, done = e.out.spillWithinRow(appendReference(appendShort(dst, text[done:i]), '\n')), i+1
			continue
		case text[i] == '.' && (i == 0 || text[i-1] != 'w'):
			continue
		}
		var r rune
		r, size = utf8.DecodeRune(text[i:])
		hidden := term.Hidden(r) || e.inHeader && isOddSpace(r)
		if !hidden && (size > 1 || !isSyntax(text, i)) {
			continue
		}
		dst, done = e.out.appendPieces(dst, text[done:i], appendShort), i+size
		switch {
		case hidden:
			dst = appendReference(dst, r)
		case r == '<':
			dst = append(dst, "&lt;"...)
		case r == '&':
			dst = append(dst, "&amp;"...)
		default:
			dst = append(dst, '\\', text[i])
		}
	}
	if dst = e.out.appendPieces(dst, text[done:], appendShort); unicode.IsSpace(last) {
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
