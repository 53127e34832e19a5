package postgres

import (
	"bytes"
	"math"
	"math/big"
	"strconv"

	"peekq/internal/result"
	"peekq/internal/server"
)

// encodeParams turns a JSON array into text parameters, as node-postgres does.
// A nil element is NULL.
func encodeParams(array []byte) ([][]byte, error) {
	values, err := server.Elements(array)
	params := make([][]byte, len(values))
	for i := 0; i < len(values) && err == nil; i++ {
		switch value := values[i]; {
		case value.IsNull():
		case value[0] == '[':
			params[i], err = appendArrayParam(nil, value)
		default:
			params[i] = paramText(value)
		}
	}
	return params, err
}

// mayHoldArrayNull reports whether the parameters have an inner array and a null.
func mayHoldArrayNull(params []byte) bool {
	return bytes.Contains(params, []byte("null")) && bytes.Count(params, []byte("[")) > 1
}

// paramText keeps a number's digits, but writes a whole 1.0 or 1e3 as JavaScript
// does, since PostgreSQL takes neither for an integer.
func paramText(value result.Cell) []byte {
	text := value.Text(new([]byte))
	if !value.IsNumber() || !bytes.ContainsAny(text, ".eE") {
		return text
	}
	if string(bytes.TrimRight(text, "0")) == "0." {
		return []byte("0")
	}
	// The float rules out exponents that exact arithmetic would take long over.
	if f, _ := strconv.ParseFloat(string(text), 64); 1 <= math.Abs(f) && math.Abs(f) <= math.MaxInt64 {
		if exact, ok := new(big.Rat).SetString(string(text)); ok && exact.IsInt() {
			return exact.Num().Append(nil, 10)
		}
	}
	return text
}

// appendArrayParam appends a JSON array as PostgreSQL's array literal.
func appendArrayParam(dst []byte, array result.Cell) ([]byte, error) {
	elements, err := server.Elements(array)
	dst = append(dst, '{')
	for i := 0; i < len(elements) && err == nil; i++ {
		if i > 0 {
			dst = append(dst, ',')
		}
		switch element := elements[i]; {
		case element.IsNull():
			dst = append(dst, "NULL"...)
		case element[0] == '[':
			dst, err = appendArrayParam(dst, element)
		default:
			dst = append(dst, '"')
			for _, c := range paramText(element) {
				if c == '"' || c == '\\' {
					dst = append(dst, '\\')
				}
				dst = append(dst, c)
			}
			dst = append(dst, '"')
		}
	}
	return append(dst, '}'), err
}
