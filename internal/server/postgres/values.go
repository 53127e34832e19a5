package postgres

import (
	"bytes"
	"encoding/hex"
	"strconv"

	"peekq/internal/result"
	"peekq/internal/result/value"
	"peekq/internal/server"
	"peekq/internal/sqlstream"
)

// orString falls back on PostgreSQL's own spelling for what convert does not
// recognise: an infinity, or a style that the query itself has set.
func orString(convert func(dst, text []byte) ([]byte, bool)) encoder {
	return func(dst, text []byte) []byte {
		if converted, ok := convert(dst, text); ok {
			return converted
		}
		return result.AppendString(dst, text)
	}
}

func appendInstant(dst, text []byte) ([]byte, bool) {
	instant, ok := value.ParseTime(text)
	return append(value.AppendTime(append(dst, '"'), instant), '"'), ok
}

func appendInterval(dst, text []byte) ([]byte, bool) {
	interval, ok := value.ParseInterval(text)
	return interval.AppendJSON(dst), ok
}

func appendBool(dst, text []byte) []byte { return strconv.AppendBool(dst, text[0] == 't') }

// appendPlain appends a string that needs no escapes.
func appendPlain(dst, text []byte) []byte { return append(append(append(dst, '"'), text...), '"') }

func appendBytea(dst, text []byte) ([]byte, bool) {
	digits, ok := bytes.CutPrefix(text, []byte(`\x`))
	data, err := hex.AppendDecode(make([]byte, 0, 64), digits)
	if !ok || err != nil {
		return nil, false
	}
	return server.AppendBytea(dst, data), true
}

var geometryKeys = [...]string{`{"x":`, `,"y":`, `,"radius":`}

// appendGeometry converts a point, (1,2), or a circle, <(1,2),3>.
func appendGeometry(dst, text []byte) []byte {
	keys := geometryKeys[:]
	for number := range bytes.SplitSeq(text, []byte(",")) {
		dst, keys = server.AppendNumber(append(dst, keys[0]...), bytes.Trim(number, "<()>")), keys[1:]
	}
	return append(dst, '}')
}

// arrayEncoder converts an array of any dimensions, such as {{1,NULL},{"a b",c}}.
type arrayEncoder struct {
	element   encoder
	delimiter byte
	ofJSON    bool
	unquoted  []byte
}

func (a *arrayEncoder) encode(dst, text []byte) []byte {
	if a.ofJSON && bytes.HasPrefix(text, []byte("{{")) {
		return sqlstream.AppendString(dst, text) // as JSON, a second dimension would pass for documents that are arrays
	}
	// JSON has no place for the bounds that precede an array not counted from 1.
	for text = text[max(0, bytes.IndexByte(text, '{')):]; len(text) > 0; {
		length := 1
		switch text[0] {
		case '{':
			dst = append(dst, '[')
		case '}':
			dst = append(dst, ']')
		case a.delimiter:
			dst = append(dst, ',')
		case '"':
			length = a.unquote(text)
			dst = a.element(dst, a.unquoted)
		default:
			for length < len(text) && text[length] != a.delimiter && text[length] != '}' {
				length++
			}
			if string(text[:length]) == "NULL" {
				dst = append(dst, "null"...)
			} else {
				dst = a.element(dst, text[:length])
			}
		}
		text = text[length:]
	}
	return dst
}

// unquote reads the quoted element that text begins with, and returns its length there.
func (a *arrayEncoder) unquote(text []byte) int {
	a.unquoted = a.unquoted[:0]
	i := 1
	for ; i < len(text)-1 && text[i] != '"'; i++ {
		if text[i] == '\\' {
			i++
		}
		a.unquoted = append(a.unquoted, text[i])
	}
	return min(i+1, len(text))
}
