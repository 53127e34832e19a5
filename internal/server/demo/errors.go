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
	codeBadArgument  = "22023"
	codeUnsupported  = "0A000"
	codeNoFunction   = "42883"
)

func notReadOnly() *sqlstream.QueryError {
	return server.Failure(server.CodeReadOnly, "the demo is read-only: it runs SELECT, VALUES, WITH and EXPLAIN")
}

// describe gives an error from SQLite the code that PostgreSQL has for the same mistake.
func describe(err error) *sqlstream.QueryError {
	message := strings.TrimPrefix(strings.TrimPrefix(err.Error(), "sqlite3: "), "SQL logic error: ")
	switch {
	case errors.Is(err, sqlite3.AUTH) || strings.Contains(message, "may not be modified"):
		return notReadOnly()
	case errors.Is(err, sqlite3.TOOBIG):
		return server.Failure("54000", "a value is over the demo's limit of %d MiB", maxValueBytes>>20)
	}
	return server.Failure(codeFor(message), "%s", message)
}

// locate is describe for a statement that did not compile. It adds the position in sql, and advice.
func locate(err error, statement tokens, rendered *rendering, sql string) *sqlstream.QueryError {
	failure := describe(err)
	if located, ok := errors.AsType[*sqlite3.Error](err); ok && located.SQL() != "" {
		failure.Position = sqltext.Position(sql, rendered.source(located.SQL()))
	}
	switch table, noTable := strings.CutPrefix(failure.Message, "no such table: "); {
	case noTable:
		name := table[strings.LastIndexByte(table, '.')+1:]
		failure.Message = strings.Replace(failure.Message, ": main.", ": public.", 1)
		statement.anywhere(func(level tokens, i int) bool {
			if failure.Position == 0 && strings.EqualFold(level[i].Name(), name) && level.at(i-1).Is("from", "join", ",", ".") {
				failure.Position = sqltext.Position(sql, level[i].Offset) // SQLite does not locate this one
			}
			return false
		})
		server.AddHint(failure, "the demo has the tables measurements and sensors")
	case failure.Message == "incomplete input":
		failure.Position = sqltext.Position(sql, len(strings.TrimRight(sql, " \t\r\n")))
	case failure.Code == server.CodeSyntax || failure.Code == codeNoFunction:
		server.AddHint(failure, "the demo runs on SQLite, and knows only the common parts of PostgreSQL's dialect")
	}
	return failure
}

func describePanic(cause any) *sqlstream.QueryError {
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
		{"bad JSON path", codeBadArgument},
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
