package demo

import (
	"context"
	_ "embed"
	"errors"
	"time"

	"github.com/ncruces/go-sqlite3"

	"peekq/internal/result"
	"peekq/internal/sqlstream"
	"peekq/internal/sqltext"
)

const (
	maxMemory     = 64 << 20 // of one database: its data, sorts and values
	maxValueBytes = 32 << 20
)

var (
	//go:embed data.sql
	dataSQL string
	//go:embed information_schema.sql
	informationSchemaSQL string
)

// database is a private copy of the data, which can only be read.
type database struct {
	*sqlite3.Conn
	schema  schema
	now     time.Time             // the start of the statement in hand
	failure *sqlstream.QueryError // of one of our functions, in that statement
}

func openDatabase() (*database, error) {
	conn, err := sqlite3.OpenContext(sqlite3.WithMaxMemory(context.Background(), maxMemory), ":memory:")
	if err != nil {
		return nil, err
	}
	db := &database{Conn: conn}
	db.Limit(sqlite3.LIMIT_LENGTH, maxValueBytes)
	if err := errors.Join(db.CreateCollation("instant", compareInstants), db.CreateCollation("jsonb", compareJSON),
		db.addFunctions(), db.change(dataSQL), db.readSchema()); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// change runs SQL of our own, which may write.
func (db *database) change(sql string) error {
	db.Limit(sqlite3.LIMIT_ATTACHED, 1)
	defer db.Limit(sqlite3.LIMIT_ATTACHED, 0)
	return errors.Join(db.SetAuthorizer(nil), db.Exec(sql), db.SetAuthorizer(allowReading))
}

func allowReading(action sqlite3.AuthorizerActionCode, _, _, _, _ string) sqlite3.AuthorizerReturnCode {
	switch action {
	case sqlite3.AUTH_SELECT, sqlite3.AUTH_READ, sqlite3.AUTH_FUNCTION, sqlite3.AUTH_RECURSIVE:
		return sqlite3.AUTH_OK
	default:
		return sqlite3.AUTH_DENY
	}
}

// schema has the type of each column of each table.
type schema map[string]map[string]result.TypeID

func (db *database) readSchema() error {
	tables, _, err := db.Prepare("SELECT name FROM sqlite_schema WHERE type = 'table'")
	if err != nil {
		return err
	}
	defer tables.Close()
	for db.schema = (schema{}); tables.Step(); {
		name := tables.ColumnText(0)
		all, _, err := db.Prepare("SELECT * FROM " + name)
		if err != nil {
			return err
		}
		db.schema[name] = map[string]result.TypeID{}
		for i := range all.ColumnCount() {
			db.schema[name][all.ColumnName(i)] = declaredType(all.ColumnDeclType(i))
		}
		_ = all.Close() // it never ran
	}
	return tables.Err()
}

// typesFor returns the columns of the tables that sql mentions. Where two share a name, int8 wins over int4.
func (s schema) typesFor(sql string) map[string]result.TypeID {
	types := map[string]result.TypeID{}
	for t := range sqltext.Tokens(sql) {
		for column, id := range s[t.Name()] {
			if types[column] != result.Int8 {
				types[column] = id
			}
		}
	}
	return types
}
