package demo

import (
	"bytes"
	"context"
	_ "embed"
	"errors"

	values "peekq/internal/result/value"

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
	if !hasInstantLayout(text) {
		instant, ok := values.ParseTime(text)
		if !ok {
			return text
		}
		text = values.AppendTime(nil, instant)
	}
	return text[:len(text)-1] // without the Z, more digits sort later
}

func hasInstantLayout(text []byte) bool {
	return len(text) == len(instantLayout) && text[10] == 'T' && text[len(text)-1] == 'Z'
}

func isInstant(text []byte) bool {
	_, ok := values.ParseTime(text)
	return ok && hasInstantLayout(text)
}
