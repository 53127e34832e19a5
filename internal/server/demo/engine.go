package demo

import (
	"cmp"
	"context"
	"strings"
	"time"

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
			s.broken, err = true, describePanic(cause)
		}
	}()
	params, err := server.Elements(request.Params)
	if err != nil {
		return err
	}
	tr := translator{sql: request.SQL, params: params, named: map[string]result.TypeID{}}
	statement := tr.translate(tokenize(request.SQL, s.db.schema), true)
	if tr.err != nil {
		return tr.err
	}
	s.db.now, s.db.failure = time.Now(), nil
	// It is made on demand, since most statements would only pay for it.
	if statement.anywhere(func(level tokens, i int) bool { return level[i].Name() == "information_schema" }) {
		defer func() { s.broken = s.db.change("DETACH information_schema") != nil }()
		if err := s.db.change(informationSchemaSQL); err != nil {
			return err
		}
	}
	s.db.SetInterrupt(ctx)
	defer s.db.SetInterrupt(context.Background())
	stmt, err := s.db.prepare(statement, request.SQL)
	if err != nil {
		return err
	}
	defer stmt.Close()
	if err := bind(stmt, params); err != nil {
		return err
	}
	if err := stream(stmt, expectedTypes(statement, stmt.ColumnCount()), request.Limit, dst); err != nil || stmt.Err() == nil {
		return err
	}
	return cmp.Or(s.db.failure, describe(stmt.Err()))
}

// prepare compiles the translation of sql, which must be one statement that only reads.
func (db *database) prepare(statement tokens, sql string) (*sqlite3.Stmt, error) {
	var rendered rendering
	rendered.add(statement)
	stmt, tail, err := db.Prepare(rendered.String())
	if err != nil {
		return nil, locate(err, statement, &rendered, sql)
	}
	switch {
	case stmt == nil:
		return nil, server.Failure(server.CodeSyntax, "the SQL holds no statement")
	case strings.Trim(tail, " ;") != "":
		err = server.FailureAt(sql, rendered.source(tail), server.CodeSyntax, "want one statement, got more")
	case !stmt.ReadOnly() || stmt.ColumnCount() == 0:
		err = notReadOnly()
	default:
		return stmt, nil
	}
	_ = stmt.Close() // it never ran
	return nil, err
}
