package demo

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"peekq/internal/result"
	"peekq/internal/server"
)

// bind binds each $n by its name, because SQLite numbers placeholders in order of appearance.
func bind(stmt *sqlite3.Stmt, params result.Row) error {
	var err error
	numbers := make([]int, stmt.BindCount())
	wanted := 0
	for i := range numbers {
		name := stmt.BindName(i + 1)
		digits, dollar := strings.CutPrefix(name, "$")
		numbers[i], err = strconv.Atoi(digits)
		if !dollar || err != nil || numbers[i] < 1 {
			return server.Failure(server.CodeSyntax, "want parameters written $1, $2 and so on, got %s", cmp.Or(name, "?"))
		}
		wanted = max(wanted, numbers[i])
	}
	if wanted != len(params) {
		return server.Failure(server.CodeParameterCount, "the request's parameters number %d, but the statement takes %d", len(params), wanted)
	}
	for i, number := range numbers {
		if err := bindValue(stmt, i+1, params[number-1]); err != nil {
			return describe(err)
		}
	}
	return nil
}

func bindValue(stmt *sqlite3.Stmt, index int, value result.Cell) error {
	text := value.String()
	if value.IsNumber() {
		if integer, err := strconv.ParseInt(text, 10, 64); err == nil {
			return stmt.BindInt64(index, integer)
		}
		// An integer too large for SQLite stays text, which keeps its digits.
		if float, err := strconv.ParseFloat(text, 64); err == nil && strings.ContainsAny(text, ".eE") {
			return stmt.BindFloat(index, float)
		}
	}
	switch string(value) {
	case "null":
		return stmt.BindNull(index)
	case "true", "false":
		return stmt.BindBool(index, text == "true")
	default:
		return stmt.BindText(index, text)
	}
}
