package demo

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"time"

	"peekq/internal/result"

	"github.com/ncruces/go-sqlite3"
)

const (
	maxMemory     = 64 << 20 // of one database: its data, sorts and values
	maxValueBytes = 32 << 20
)

//go:embed data.sql
var dataSQL string

// database is a private copy of the data, which can only be read.
type database struct {
	*sqlite3.Conn
	read []tableColumn // by the statement in hand
}

type tableColumn struct{ table, column string }

func openDatabase() (*database, error) {
	conn, err := sqlite3.OpenContext(sqlite3.WithMaxMemory(context.Background(), maxMemory), ":memory:")
	if err != nil {
		return nil, err
	}
	db := &database{Conn: conn}
	db.Limit(sqlite3.LIMIT_LENGTH, maxValueBytes)
	db.Limit(sqlite3.LIMIT_ATTACHED, 0)
	if err := errors.Join(db.CreateCollation("instant", compareInstants), db.Exec(dataSQL), db.SetAuthorizer(db.allowReading)); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func (db *database) allowReading(action sqlite3.AuthorizerActionCode, table, column, _, _ string) sqlite3.AuthorizerReturnCode {
	switch action {
	case sqlite3.AUTH_READ:
		db.read = append(db.read, tableColumn{table, column})
	case sqlite3.AUTH_SELECT, sqlite3.AUTH_FUNCTION, sqlite3.AUTH_RECURSIVE:
	default:
		return sqlite3.AUTH_DENY
	}
	return sqlite3.AUTH_OK
}

// typesRead returns the types of the columns read, by name. Where two tables share a name, int8 wins over int4.
func (db *database) typesRead() map[string]result.TypeID {
	types := map[string]result.TypeID{}
	for _, read := range db.read {
		declared, _, _, _, _, err := db.TableColumnMetadata("", read.table, read.column)
		if err == nil && types[read.column] != result.Int8 {
			types[read.column] = declaredType(declared)
		}
	}
	return types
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
