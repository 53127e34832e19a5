package demo

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/ncruces/go-sqlite3"

	"peekq/internal/result"
	"peekq/internal/server"
	"peekq/internal/sqlstream"
)

// bind binds each $n by its name, because SQLite numbers placeholders in order of appearance.
func bind(stmt *sqlite3.Stmt, request sqlstream.Request) error {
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
	ranked := rankedParams(request)
	for i, number := range numbers {
		if err := bindValue(stmt, i+1, params[number-1], ranked[strconv.Itoa(number)]); err != nil {
			return translate(err, request.SQL)
		}
	}
	return nil
}

// rankedParams finds the parameters that stand beside <, <=, >, >= or in a BETWEEN.
// SQLite ranks all text above all numbers, so count(*) > '3' would never be true.
func rankedParams(request sqlstream.Request) map[string]bool {
	if request.Params == nil {
		return nil
	}
	pattern := regexp.MustCompile(`(?i)(?:<=?|[^-<>]>=?)\s*\$(\d+)|\$(\d+)\s*(?:<[^>]|>)|between\s+(?:\$(\d+)|\S+)(?:\s+and\s+\$(\d+))?`)
	ranked := map[string]bool{}
	for _, match := range pattern.FindAllStringSubmatch(request.SQL, -1) {
		for _, number := range match[1:] {
			ranked[number] = true
		}
	}
	return ranked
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
