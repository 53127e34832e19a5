package demo

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"time"

	"github.com/ncruces/go-sqlite3"
)

const (
	maxMemory     = 64 << 20 // of one database: its data, sorts and values
	maxValueBytes = 32 << 20
)

//go:embed data.sql
var dataSQL string

// openDatabase returns a private copy of the data, which can then only be read.
func openDatabase() (*sqlite3.Conn, error) {
	db, err := sqlite3.OpenContext(sqlite3.WithMaxMemory(context.Background(), maxMemory), ":memory:")
	if err != nil {
		return nil, err
	}
	db.Limit(sqlite3.LIMIT_LENGTH, maxValueBytes)
	db.Limit(sqlite3.LIMIT_ATTACHED, 0)
	if err := errors.Join(db.CreateCollation("instant", compareInstants), db.Exec(dataSQL), db.SetAuthorizer(allowReading)); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func allowReading(action sqlite3.AuthorizerActionCode, _, _, _, _ string) sqlite3.AuthorizerReturnCode {
	switch action {
	case sqlite3.AUTH_SELECT, sqlite3.AUTH_READ, sqlite3.AUTH_FUNCTION, sqlite3.AUTH_RECURSIVE:
		return sqlite3.AUTH_OK
	default:
		return sqlite3.AUTH_DENY
	}
}

// instantLayout is how times are stored, and is also their shape on the wire.
const instantLayout = "2006-01-02T15:04:05.000Z"

// compareInstants orders times by their meaning. SQLite stores them as text, so
// it would otherwise find no row equal to '2026-03-01 12:00'.
func compareInstants(a, b []byte) int { return bytes.Compare(sortKey(a), sortKey(b)) }

func sortKey(text []byte) []byte {
	if len(text) == len(instantLayout) && text[10] == 'T' && text[len(text)-1] == 'Z' {
		return text[:len(text)-1]
	}
	for _, format := range []sqlite3.TimeFormat{
		sqlite3.TimeFormat1, sqlite3.TimeFormat2, sqlite3.TimeFormat3, sqlite3.TimeFormat5, sqlite3.TimeFormat6,
		"2006-01-02 15:04:05Z07", // as psql prints it
	} {
		if instant, err := format.Decode(string(text)); err == nil {
			// Digits past the millisecond stay, unless they are zeros.
			key := instant.UTC().AppendFormat(nil, "2006-01-02T15:04:05.000000000")
			return key[:max(len(instantLayout)-1, len(bytes.TrimRight(key, "0")))]
		}
	}
	return text
}

func isInstant(text []byte) bool {
	if len(text) != len(instantLayout) {
		return false
	}
	_, err := time.Parse(instantLayout, string(text))
	return err == nil
}
