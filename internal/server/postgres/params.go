package postgres

import (
	"bytes"
	"math"
	"math/big"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"peekq/internal/result"
	"peekq/internal/result/value"
	"peekq/internal/server"
)

// encodeParams turns a JSON array into text parameters, as node-postgres does.
// A nil element is NULL.
func encodeParams(array []byte) ([][]byte, error) {
	values, err := server.Elements(array)
	params := make([][]byte, len(values))
	for i := 0; i < len(values) && err == nil; i++ {
		switch param := values[i]; {
		case param.IsNull():
		case param[0] == '[':
			params[i], err = arrayParam(param)
		default:
			params[i] = paramText(param)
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
func paramText(param result.Cell) []byte {
	text := param.Text(new([]byte))
	if !param.IsNumber() || !bytes.ContainsAny(text, ".eE") {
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

// arrayParam returns a JSON array as PostgreSQL's array literal.
func arrayParam(array result.Cell) ([]byte, error) {
	compact, err := jsontext.AppendFormat(nil, array, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true), jsontext.PreserveRawStrings(true))
	if err != nil {
		return nil, err
	}
	return value.AppendArrayLiteral(nil, compact, result.Text, func(dst []byte, element result.Cell, _ result.TypeID) []byte {
		return append(dst, paramText(element)...)
	}), nil
}
