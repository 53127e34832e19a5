package postgres

import (
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"peekq/internal/result"
	"peekq/internal/sqlstream"
	"peekq/internal/sqltext"
)

// boundedSQL shows the planner how few rows are wanted, so that a sort keeps
// only the top ones. PostgreSQL keeps the order of a subquery that is only limited.
const boundedSQL = "SELECT * FROM (\n%s\n) AS preview LIMIT %d"

// A query is heavy if nearly all of a large estimated cost comes before its first row.
const (
	heavyCost  = 10_000
	heavyShare = 0.9
)

// plan is what PostgreSQL says of a statement before it runs.
type plan struct {
	parsed  bool // the user's SQL is valid
	columns []result.Column
	heavy   bool
}

// plan binds the statement to the portal, and runs none of it.
func (s *session) plan(request sqlstream.Request) (plan, error) {
	params, err := encodeParams(request.Params)
	if err != nil {
		return plan{}, err
	}
	// A read-only transaction allows many other statements: COMMIT, SET, DO, COPY, LOCK, PREPARE.
	switch word := sqltext.FirstWord(request.SQL); {
	case word.Is("select", "values", "table", "with"):
		return s.bindBounded(request, params)
	case word.Is("show", "explain"):
		return s.bind(request.SQL, params)
	default:
		return plan{}, s.refuseStatement(request.SQL)
	}
}

// bind sends first ahead of its own messages. Parse refuses a second statement.
func (s *session) bind(sql string, params [][]byte, first ...pgproto3.FrontendMessage) (p plan, err error) {
	err = s.send(append(first,
		&pgproto3.Parse{Query: sql},
		&pgproto3.Bind{DestinationPortal: portal, Parameters: params},
		&pgproto3.Describe{ObjectType: 'P', Name: portal},
		&pgproto3.Sync{})...)
	if err != nil {
		return p, err
	}
	returnsRows := false
	err = s.await(func(message pgproto3.BackendMessage) {
		switch message := message.(type) {
		case *pgproto3.ParseComplete:
			p.parsed = true
		case *pgproto3.DataRow: // of bindBounded's EXPLAIN
			p.heavy = isHeavy(message.Values[0])
		case *pgproto3.RowDescription:
			returnsRows = true
			for _, field := range message.Fields {
				p.columns = append(p.columns, result.Column{Name: string(field.Name), Type: result.TypeID(field.DataTypeOID)})
			}
		}
	})
	if err == nil && !returnsRows { // SELECT INTO, or WITH before a write
		return p, notReadOnly()
	}
	return p, err
}

// bindBounded binds a query under a LIMIT, or as written if it cannot be a subquery.
func (s *session) bindBounded(request sqlstream.Request, params [][]byte) (plan, error) {
	sql := fmt.Sprintf(boundedSQL, sqltext.Split(request.SQL)[0].SQL, request.Limit+1)
	p, err := s.bind(sql, params,
		// Parsing the SQL alone first refuses a second statement, and an unmatched parenthesis that would pair with ours.
		&pgproto3.Parse{Query: request.SQL},
		&pgproto3.Parse{Query: "EXPLAIN " + sql},
		&pgproto3.Bind{Parameters: params},
		&pgproto3.Execute{MaxRows: 1})
	reported, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || !p.parsed || reported.Position == 0 {
		return p, err
	}
	// The position is in our text, and the mistake may be too.
	if err := s.startTransaction("ROLLBACK;"); err != nil {
		return p, err
	}
	return s.bind(request.SQL, params)
}

// isHeavy reads the first line of a plan.
func isHeavy(line []byte) bool {
	_, costs, _ := strings.Cut(string(line), "(cost=")
	var startup, total float64
	_, err := fmt.Sscan(strings.Replace(costs, "..", " ", 1), &startup, &total)
	return err == nil && startup >= heavyCost && startup >= heavyShare*total
}
