package demo

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/ncruces/go-sqlite3"

	"peekq/internal/result"
	"peekq/internal/server"
	"peekq/internal/sqlstream"
)

// bind binds each $n by its name, because SQLite numbers placeholders in order of appearance.
func bind(stmt *sqlite3.Stmt, statement tokens, request sqlstream.Request) error {
	params, err := server.Elements(request.Params)
	if err != nil {
		return err
	}
	numbers := make([]int, stmt.BindCount())
	wanted := 0
	for i := range numbers {
		name := stmt.BindName(i + 1)
		digits, dollar := strings.CutPrefix(name, "$")
		numbers[i], err = strconv.Atoi(digits)
		switch {
		case strings.Contains(name, "::"):
			return server.Failure(server.CodeSyntax, "cannot read %s; %s", name, castAdvice)
		case !dollar || err != nil || numbers[i] < 1:
			return server.Failure(server.CodeSyntax, "want parameters written $1, $2 and so on, got %s", cmp.Or(name, "?"))
		}
		wanted = max(wanted, numbers[i])
	}
	if wanted != len(params) {
		return server.Failure(server.CodeParameterCount, "the request's parameters number %d, but the statement takes %d", len(params), wanted)
	}
	for i, number := range numbers {
		if err := bindValue(stmt, i+1, params[number-1], isRanked(statement, stmt.BindName(i+1))); err != nil {
			return translate(err, request.SQL)
		}
	}
	return nil
}

// isRanked reports whether a parameter stands beside <, <=, >, >= or in a BETWEEN.
// SQLite ranks all text above all numbers, so count(*) > '3' would never be true.
func isRanked(statement tokens, param string) bool {
	return statement.anywhere(func(level tokens, i int) bool {
		return level[i].Is(param) && (level.at(i-1).Is("<", "<=", ">", ">=", "between") || level.at(i+1).Is("<", "<=", ">", ">=") ||
			level.at(i-1).Is("and") && level.at(i-3).Is("between"))
	})
}

func bindValue(stmt *sqlite3.Stmt, index int, value result.Cell, ranked bool) error {
	text := value.String()
	if value.IsNumber() || ranked && value.IsString() && isDecimal(text) {
		if integer, err := strconv.ParseInt(text, 10, 64); err == nil {
			return stmt.BindInt64(index, integer)
		}
		// An integer too large for SQLite stays text, which keeps its digits.
		if float, err := strconv.ParseFloat(text, 64); err == nil && (ranked || strings.ContainsAny(text, ".eE")) {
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

// isDecimal reports whether text is a number as JSON writes them, which 007 is not.
func isDecimal(text string) bool {
	return jsontext.Value(text).Kind() == '0' && jsontext.Value(text).IsValid()
}
