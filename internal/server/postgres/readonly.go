package postgres

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"peekq/internal/fault"
	"peekq/internal/server"
	"peekq/internal/sqlstream"
	"peekq/internal/sqltext"
)

func notReadOnly() error {
	return server.Failure(server.CodeReadOnly, "the server is read-only: it runs SELECT, VALUES, TABLE, WITH, SHOW and EXPLAIN, and none that writes")
}

// changesMode spots set_config('transaction_read_only', NULL, …). Before version
// 16 that makes a transaction read-write, and no rollback undoes a setval after it.
// A query can disguise every name, so against malice only checkRole helps.
func changesMode(request sqlstream.Request) bool {
	text := strings.ToLower(request.SQL + string(request.Params))
	if !strings.Contains(text, "set_config") {
		return false
	}
	var names []string
	for t := range sqltext.Tokens(request.SQL) {
		names = append(names, t.Name())
	}
	// A name in a string is only data, unless a function runs strings as SQL.
	runsStrings := slices.ContainsFunc(names, func(name string) bool {
		return strings.HasPrefix(name, "query_to_xml") || strings.HasPrefix(name, "crosstab") || name == "ts_stat" || name == "ts_rewrite"
	})
	calls := func(name string) bool {
		return slices.Contains(names, name) || runsStrings && strings.Contains(text, name)
	}
	return calls("set_config") && (strings.Contains(text, "transaction_read_only") || calls("setval") || calls("nextval"))
}

// harmSQL looks at every role that the session could become, which a query can do with set_config.
const harmSQL = `WITH roles AS (SELECT oid, rolsuper FROM pg_catalog.pg_roles WHERE pg_catalog.pg_has_role(session_user, oid, 'MEMBER'))
SELECT EXISTS (SELECT FROM roles WHERE rolsuper),
  (SELECT seqrelid::pg_catalog.regclass FROM pg_catalog.pg_sequence, roles
   WHERE pg_catalog.current_setting('server_version_num')::int < 160000
     AND pg_catalog.has_sequence_privilege(roles.oid, seqrelid, 'USAGE, UPDATE') LIMIT 1)`

// checkRole refuses a role with which a stranger's query could do lasting harm.
func checkRole(ctx context.Context, conn *pgconn.PgConn, role string) error {
	const hint = "use a role that only reads: CREATE ROLE peekq LOGIN PASSWORD '…' IN ROLE pg_read_all_data"
	switch answer := conn.ExecParams(ctx, harmSQL, nil, nil, nil, nil).Read(); {
	case answer.Err != nil:
		return answer.Err
	case isTrue(answer.Rows[0][0]):
		return fault.New(fault.Usage, "refusing to serve beyond loopback as %q, which is a superuser or a member of one", role).
			WithHint("a superuser's SELECT can read the host's files; " + hint)
	case answer.Rows[0][1] != nil:
		return fault.New(fault.Usage, "refusing to serve beyond loopback as %q, which may change the sequence %s", role, answer.Rows[0][1]).
			WithHint("before PostgreSQL 16, a SELECT can move it even in a read-only transaction; " + hint)
	default:
		return nil
	}
}
