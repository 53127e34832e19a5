package server

import (
	"bytes"
	"slices"
	"strconv"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"peekq/internal/result"
)

// anyJSON admits what databases store as JSON: repeated names and lone surrogate escapes too.
func anyJSON() jsontext.Options {
	return json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// Elements splits a JSON array, such as a request's parameters. Nil has none.
func Elements(array []byte) (result.Row, error) {
	if array == nil {
		return nil, nil
	}
	var values []jsontext.Value
	err := json.Unmarshal(array, &values, anyJSON())
	cells := make(result.Row, len(values))
	for i, value := range values {
		cells[i] = result.Cell(value)
	}
	return cells, err
}

// AppendBytea appends bytes in the shape that node-postgres gives a bytea.
func AppendBytea(dst, data []byte) []byte {
	dst = append(dst, `{"type":"Buffer","data":[`...)
	numerals, end := byteNumerals(), len(dst)
	dst = slices.Grow(dst, 4*len(data))[:end+4*len(data)]
	for _, b := range data {
		// Writing four bytes and keeping some saves a branch that random data defeats.
		numeral := &numerals[b]
		*(*[4]byte)(dst[end:]) = numeral.text
		end += numeral.length
	}
	return append(bytes.TrimSuffix(dst[:end], []byte(",")), "]}"...)
}

// numeral is a byte in decimal, and a comma.
type numeral struct {
	text   [4]byte
	length int
}

var byteNumerals = sync.OnceValue(func() *[256]numeral {
	var numerals [256]numeral
	for b := range numerals {
		numerals[b].length = copy(numerals[b].text[:], strconv.Itoa(b)+",")
	}
	return &numerals
})

// AppendJSON appends a JSON document without its whitespace, keeping every digit
// and escape. What a client could not parse as a cell, being invalid or nested
// too deeply, is appended as a string.
func AppendJSON(dst, text []byte) []byte {
	if utf8.Valid(text) && !tooDeep(text) {
		if compact, err := jsontext.AppendFormat(dst, text, anyJSON(), jsontext.PreserveRawStrings(true)); err == nil {
			return compact
		}
	}
	return result.AppendString(dst, text)
}

// maxJSONDepth leaves room for the record and arrays around a document, below
// the 10,000 levels at which JSON parsers give up.
const maxJSONDepth = 9000

func tooDeep(text []byte) bool {
	if len(text) < 2*maxJSONDepth {
		return false
	}
	for dec := jsontext.NewDecoder(bytes.NewBuffer(text), anyJSON()); dec.StackDepth() <= maxJSONDepth; {
		if _, err := dec.ReadToken(); err != nil {
			return false
		}
	}
	return true
}

// Cells builds rows in one buffer that it reuses.
type Cells struct {
	Buffer []byte // append one JSON value to it, then call EndCell
	ends   []int
	row    result.Row
}

// EndCell closes a cell. Its error is ErrRowTooLarge once no frame can hold the row.
func (c *Cells) EndCell() error {
	if len(c.Buffer) > MaxFrameBytes {
		return ErrRowTooLarge
	}
	c.ends = append(c.ends, len(c.Buffer))
	return nil
}

// EndRow returns the cells so far, which are valid until the next one is begun.
func (c *Cells) EndRow() result.Row {
	c.row = c.row[:0]
	start := 0
	for _, end := range c.ends {
		c.row = append(c.row, c.Buffer[start:end])
		start = end
	}
	c.Buffer, c.ends = c.Buffer[:0], c.ends[:0]
	return c.row
}

// AppendNumber appends a number's digits as they are, and NaN or an infinity,
// which JSON has no number for, as a string.
func AppendNumber(dst, text []byte) []byte {
	if last := text[len(text)-1]; '0' <= last && last <= '9' {
		return append(dst, text...)
	}
	return result.AppendString(dst, text)
}
