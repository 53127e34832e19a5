package suite

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"peekq/internal/result"
)

// literal is a value that a suite expects. What it means depends on the column that it meets.
type literal struct {
	json result.Cell
	text []byte // as spelled, for a scalar other than null; else nil
}

// reading is how the values of a column compare.
type reading uint8

const (
	asText   reading = iota // by spelling: 007 is not 7
	asNumber                // as exact decimals, quoted or not
	asTime                  // as instants
	asJSON                  // by structure: "7" is not 7, but 7.0 is
)

// readingOf returns the reading of a type's values, or of its elements if it is an array.
func readingOf(t result.TypeID) reading {
	if element, ok := t.Element(); ok {
		t = element
	}
	switch {
	case t.IsNumeric():
		return asNumber
	case t == result.Date || t == result.Timestamp || t == result.TimestampTZ:
		return asTime
	case t == result.JSON || t == result.JSONB || t == result.Bool:
		return asJSON
	default:
		return asText
	}
}

// keyer reduces the values of one column to keys that are equal when the values are.
type keyer struct {
	columnType   result.TypeID
	reading      reading
	key, scratch []byte
}

func newKeyer(t result.TypeID) *keyer { return &keyer{columnType: t, reading: readingOf(t)} }

// ofCell returns a key that is valid until k is next used.
func (k *keyer) ofCell(cell result.Cell) []byte {
	k.key = k.appendKey(k.key[:0], cell, k.reading)
	return k.key
}

// ofLiteral is ofCell for an expected value.
func (k *keyer) ofLiteral(value literal) []byte {
	switch text := string(value.text); {
	case k.reading == asText && value.text != nil: // JSON has respelled True as true
		return k.ofCell(result.AppendString(nil, text))
	case k.columnType == result.Bool && (text == "true" || text == "false"): // a variable is text
		return k.ofCell(value.text)
	default:
		return k.ofCell(value.json)
	}
}

func (k *keyer) appendKey(dst []byte, cell result.Cell, r reading) []byte {
	switch {
	case cell.IsNull():
		return append(dst, 'n')
	case cell[0] == '[' || cell[0] == '{':
		dec := jsontext.NewDecoder(bytes.NewBuffer(cell), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
		return k.appendNested(dst, dec, r)
	}
	text := cell.Text(&k.scratch)
	switch {
	case r == asNumber || r == asJSON && cell.IsNumber():
		if number, ok := parseDecimal(text); ok {
			return append(number.appendKey(dst), ';')
		}
	case r == asTime:
		if instant, ok := parseTime(text); ok {
			return binary.AppendVarint(binary.AppendVarint(append(dst, '@'), instant.Unix()), int64(instant.Nanosecond()))
		}
	}
	tag := byte('s')
	if r == asJSON && !cell.IsString() {
		tag = 'b'
	}
	return append(binary.AppendUvarint(append(dst, tag), uint64(len(text))), text...)
}

// appendNested appends the key of dec's next value. The order of an object's members does not count.
func (k *keyer) appendNested(dst []byte, dec *jsontext.Decoder, r reading) []byte {
	open := dec.PeekKind()
	if open != '[' && open != '{' {
		value, err := dec.ReadValue()
		if err != nil { // cells are valid JSON, so this is the decoder's limit on depth
			return dst
		}
		return k.appendKey(dst, result.Cell(value), r)
	}
	_, _ = dec.ReadToken()
	dst = append(dst, byte(open))
	var members [][]byte
	for next := dec.PeekKind(); next != ']' && next != '}' && next != 0; next = dec.PeekKind() {
		if open == '[' {
			dst = k.appendNested(dst, dec, r)
		} else {
			members = append(members, k.appendNested(k.appendNested(nil, dec, asJSON), dec, asJSON))
		}
	}
	_, _ = dec.ReadToken()
	slices.SortFunc(members, bytes.Compare)
	for _, member := range members {
		dst = append(dst, member...)
	}
	return append(dst, ')')
}

// parseTime reads a date or timestamp as ISO 8601, YAML or PostgreSQL spell it. Without a zone it is in UTC.
func parseTime(text []byte) (time.Time, bool) {
	var instant time.Time
	if instant.UnmarshalText(text) == nil {
		return instant, true
	}
	const longest = 64
	if len(text) < len(time.DateOnly) || len(text) > longest {
		return instant, false
	}
	spelled := strings.Replace(string(text), "T", " ", 1)
	for _, layout := range []string{
		time.DateOnly, time.DateTime, time.DateTime + "Z07", time.DateTime + "Z07:00", time.DateTime + "Z0700",
		time.DateTime + " Z07:00", "2006-01-02 15:04", "2006-01-02 15:04Z07:00",
	} {
		if instant, err := time.Parse(layout, spelled); err == nil {
			return instant, true
		}
	}
	return instant, false
}
