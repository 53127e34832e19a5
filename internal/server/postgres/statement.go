package postgres

import (
	"errors"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"peekq/internal/server"
	"peekq/internal/sqlstream"
	"peekq/internal/sqltext"
)

func notReadOnly() error {
	return server.Failure(server.CodeReadOnly, "the server is read-only: it runs SELECT, VALUES, TABLE, WITH, SHOW and EXPLAIN, and none that writes")
}

// changesMode spots set_config('transaction_read_only', NULL, …). Before version
// 16 that makes a transaction read-write, and no rollback undoes a setval after it.
// A query can disguise every name, so against malice only the role's privileges help.
func changesMode(request sqlstream.Request) bool {
	text := strings.ToLower(request.SQL + string(request.Params))
	mentions := func(name string) bool { return strings.Contains(text, name) }
	return mentions("set_config") && (mentions("transaction_read_only") || mentions("setval") || mentions("nextval"))
}

// refuseStatement returns the error for SQL that is not a query.
func (s *session) refuseStatement(sql string) error {
	// Parsing runs nothing, and tells a typing mistake from a forbidden statement.
	if err := s.send(&pgproto3.Parse{Query: sql}, &pgproto3.Sync{}); err != nil {
		return err
	}
	err := s.await(nil)
	if reported, ok := errors.AsType[*pgconn.PgError](err); err != nil && (!ok || reported.Code == server.CodeSyntax) {
		return err
	}
	if len(sqltext.Split(sql)) == 0 {
		return server.Failure(server.CodeSyntax, "the SQL holds no statement")
	}
	return notReadOnly()
}
