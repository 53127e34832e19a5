package demo

import (
	"context"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"peekq/internal/result"
	"peekq/internal/server"
	"peekq/internal/sqlstream"
)

// Engine runs each query on a copy of the data that nothing else is using. It
// generates a copy only when a query finds none idle.
type Engine struct {
	idle chan *database
}

// NewEngine returns an engine that the caller closes.
func NewEngine() *Engine { return &Engine{idle: make(chan *database, maxQueries)} }

// Close frees the idle copies.
func (e *Engine) Close() {
	for len(e.idle) > 0 {
		_ = (<-e.idle).Close() // only memory is at stake
	}
}

// Open implements server.Engine. The demo has no replica.
func (e *Engine) Open(context.Context, sqlstream.DBRead) (server.Session, error) {
	select {
	case db := <-e.idle:
		return &session{engine: e, db: db}, nil
	default:
		db, err := openDatabase()
		if err != nil {
			return nil, err
		}
		return &session{engine: e, db: db}, nil
	}
}

type session struct {
	engine *Engine
	db     *database
	broken bool
}

func (*session) ServedBy() sqlstream.ServedBy { return sqlstream.Primary }

func (s *session) Close() {
	if !s.broken {
		select {
		case s.engine.idle <- s.db:
			return
		default:
		}
	}
	_ = s.db.Close() // only memory is at stake
}

func (s *session) Query(ctx context.Context, request sqlstream.Request, dst result.Writer) (err error) {
	// The library panics when SQLite runs out of memory or stack.
	defer func() {
		if cause := recover(); cause != nil {
			s.broken, err = true, translatePanic(cause)
		}
	}()
	s.db.SetInterrupt(ctx)
	s.db.read = nil
	stmt, err := prepare(s.db, request.SQL)
	if err != nil {
		return err
	}
	defer stmt.Close()
	statement := tokenize(request.SQL, s.db.typesRead())
	if err := checkDialect(statement, request.SQL); err != nil {
		return err
	}
	// The SQL was compiled as written first, so that its errors have the right positions.
	if sql := withInstants(statement, request.SQL); sql != request.SQL {
		if stmt, err = prepare(s.db, sql); err != nil {
			return err
		}
		defer stmt.Close()
	}
	if err := bind(stmt, statement, request); err != nil {
		return err
	}
	return stream(stmt, integerTypes(statement, stmt.ColumnCount()), request, dst)
}

// prepare compiles sql, which must be one statement that only reads.
func prepare(db *database, sql string) (*sqlite3.Stmt, error) {
	stmt, tail, err := db.Prepare(sql)
	if err != nil {
		return nil, translate(err, sql)
	}
	if stmt == nil {
		return nil, server.Failure(server.CodeSyntax, "the SQL holds no statement")
	}
	// Only comments and semicolons compile to nothing.
	second, _, err := db.Prepare(tail)
	switch {
	case second != nil || err != nil:
		_ = second.Close() // it never ran
		err = server.FailureAt(sql, len(sql)-len(strings.TrimLeft(tail, " \t\r\n")), server.CodeSyntax, "want one statement, got more")
	case !stmt.ReadOnly() || stmt.ColumnCount() == 0:
		err = notReadOnly()
	default:
		return stmt, nil
	}
	_ = stmt.Close() // it never ran
	return nil, err
}
