package demo

import (
	"errors"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"peekq/internal/server"
	"peekq/internal/sqlstream"
	"peekq/internal/sqltext"
)

const (
	codeTypeMismatch = "42804"
	codeNoFunction   = "42883"
)

func notReadOnly() *sqlstream.QueryError {
	return server.Failure(server.CodeReadOnly, "the demo is read-only: it runs SELECT, VALUES, WITH and EXPLAIN")
}

// translate gives an error from SQLite the code that PostgreSQL has for the same mistake.
func translate(err error, sql string) *sqlstream.QueryError {
	message := strings.TrimPrefix(strings.TrimPrefix(err.Error(), "sqlite3: "), "SQL logic error: ")
	switch {
	case errors.Is(err, sqlite3.AUTH) || strings.Contains(message, "may not be modified"):
		return notReadOnly()
	case errors.Is(err, sqlite3.TOOBIG):
		return server.Failure("54000", "a value is over the demo's limit of %d MiB", maxValueBytes>>20)
	}
	failure := server.Failure(codeFor(message), "%s", message)
	if located, ok := errors.AsType[*sqlite3.Error](err); ok && located.SQL() != "" {
		failure.Position = sqltext.Position(sql, len(sql)-len(located.SQL()))
		if advice := dialectAdvice(sql, located.SQL(), failure.Code); advice != "" {
			failure.Message += "; " + advice
		}
	}
	if table, ok := strings.CutPrefix(message, "no such table: "); ok {
		failure.Message += "; the demo has measurements and sensors"
		// SQLite does not locate this one.
		if failure.Position == 0 && strings.Count(sql, table) == 1 {
			failure.Position = sqltext.Position(sql, strings.Index(sql, table))
		}
	} else if message == "incomplete input" {
		failure.Position = sqltext.Position(sql, len(strings.TrimRight(sql, " \t\r\n")))
	}
	return failure
}

func translatePanic(cause any) *sqlstream.QueryError {
	if err, ok := cause.(error); ok && strings.HasSuffix(err.Error(), "out of memory") {
		return server.Failure("53200", "the query needs more than the demo's %d MiB of memory", maxMemory>>20)
	}
	return server.Failure(server.CodeInternal, "the demo's database failed: %v", cause)
}

// codeFor goes by the message, because SQLite has one code for nearly every mistake.
func codeFor(message string) string {
	for _, kind := range [...]struct{ prefix, code string }{
		{"no such table", "42P01"},
		{"no such column", "42703"},
		{"no such function", codeNoFunction},
		{"wrong number of arguments", codeNoFunction},
		{"ambiguous column", "42702"},
		{"misuse of", "42803"},
		{"aggregate functions are not allowed", "42803"},
		{"integer overflow", "22003"},
		{"malformed JSON", "22P02"},
		{"bad JSON path", "22023"},
		{"datatype mismatch", codeTypeMismatch},
		{"near ", server.CodeSyntax},
		{"unrecognized token", server.CodeSyntax},
		{"incomplete input", server.CodeSyntax},
	} {
		if strings.HasPrefix(message, kind.prefix) {
			return kind.code
		}
	}
	return "42000"
}
