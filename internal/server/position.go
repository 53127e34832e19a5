package server

import (
	"strings"
	"unicode/utf8"

	"peekq/internal/sqlstream"
)

// Position returns an error's position for the byte at offset in sql.
func Position(sql string, offset int) int64 {
	return int64(utf8.RuneCountInString(sql[:offset])) + 1
}

func checkNUL(sql string) *sqlstream.QueryError {
	offset := strings.IndexByte(sql, 0)
	if offset < 0 {
		return nil
	}
	failure := Failure(CodeBadCharacter, "the SQL has a NUL character in it")
	failure.Position = Position(sql, offset)
	return failure
}
