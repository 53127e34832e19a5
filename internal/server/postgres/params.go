package postgres

import (
	"peekq/internal/result"
	"peekq/internal/server"
)

// encodeParams turns a JSON array into text parameters, as node-postgres does.
// Numbers keep their digits. A nil element is NULL.
func encodeParams(array []byte) ([][]byte, error) {
	values, err := server.Elements(array)
	params := make([][]byte, len(values))
	for i := 0; i < len(values) && err == nil; i++ {
		switch value := values[i]; {
		case value.IsNull():
		case value[0] == '[':
			params[i], err = appendArrayParam(nil, value)
		default:
			params[i] = value.Text(new([]byte))
		}
	}
	return params, err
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
			for _, c := range element.Text(new([]byte)) {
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
