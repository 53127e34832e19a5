// Package result holds what producers of rows and renderers share: columns,
// rows of raw JSON cells, and PostgreSQL's type ids.
package result

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// Column describes one column of a result.
type Column struct {
	Name string
	Type TypeID
	// OwnType is the name of a type that is not built in, such as an enum.
	// A stream has only its id, so this is empty unless a catalogue has told it.
	OwnType string
}

// TypeName returns the name of c's type, for a person to read. It is not escaped.
func (c Column) TypeName() string {
	if c.OwnType != "" {
		return c.OwnType
	}
	return c.Type.String()
}

// Row holds one cell per column. A producer reuses a row and the bytes behind
// it, so a consumer copies what it keeps.
type Row []Cell

// Clone returns a copy of r that shares no memory with it.
func (r Row) Clone() Row {
	clone := make(Row, len(r))
	for i, cell := range r {
		clone[i] = bytes.Clone(cell)
	}
	return clone
}

// Cell is the text of one valid JSON value, in UTF-8, without insignificant
// whitespace. Keeping the text means that no digit is ever lost to a float.
type Cell []byte

// IsNull reports whether c is SQL's NULL.
func (c Cell) IsNull() bool { return c[0] == 'n' }

// IsString reports whether c is a JSON string.
func (c Cell) IsString() bool { return c[0] == '"' }

// IsNumber reports whether c is a JSON number.
func (c Cell) IsNumber() bool { return c[0] == '-' || '0' <= c[0] && c[0] <= '9' }

// Text returns the content of a string, and the JSON text of any other value.
// The result is part of c unless the string has escapes; then it is decoded into
// *scratch, and valid until scratch is next used.
func (c Cell) Text(scratch *[]byte) []byte {
	if !c.IsString() {
		return c
	}
	if bytes.IndexByte(c, '\\') < 0 {
		return c[1 : len(c)-1]
	}
	*scratch = c.AppendText((*scratch)[:0])
	return *scratch
}

// AppendText appends the content of a string. Half a surrogate pair becomes U+FFFD.
func (c Cell) AppendText(dst []byte) []byte {
	// The cell is known to be valid, so the runs between simple escapes need no second look.
	start, text := len(dst), c[1:len(c)-1]
	for dst = slices.Grow(dst, len(text)); ; {
		i := bytes.IndexByte(text, '\\')
		if i < 0 {
			return append(dst, text...)
		}
		b := text[i+1]
		switch b {
		case 'n':
			b = '\n'
		case 't':
			b = '\t'
		case 'r':
			b = '\r'
		case 'u', 'b', 'f':
			dst, _ = jsontext.AppendUnquote(dst[:start], c) // its error only reports a replacement
			return dst
		}
		dst, text = append(append(dst, text[:i]...), b), text[i+2:]
	}
}

// String returns c's Text as a string.
func (c Cell) String() string { return string(c.Text(new([]byte))) }

// AppendString appends text as a JSON string. Bytes that are not UTF-8 become U+FFFD.
func AppendString[T ~string | ~[]byte](dst []byte, text T) []byte {
	dst, _ = jsontext.AppendQuote(dst, text) // its error only reports that replacement
	return dst
}
