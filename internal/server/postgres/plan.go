package postgres

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"peekq/internal/result"
	"peekq/internal/server"
	"peekq/internal/sqlstream"
	"peekq/internal/sqltext"
)

// portal has a name so that it survives the engine's own queries.
const portal = "peekq"

// A query is heavy if nearly all of a large estimated cost comes before its first
// row, as for a large sort or aggregate. It loses nothing by being fetched whole,
// and only then does PostgreSQL use parallel workers.
const (
	heavyShare  = 0.9
	heavyCost   = 10_000
	restartCost = 100_000 // enough to pay for cancelling a query that was guessed light
)

// maxGuessBytes keeps a flight within the socket's buffer, since nothing is read until all of it is sent.
const maxGuessBytes = 16 << 10

// statement is a request, and how it is to be sent.
type statement struct {
	sqlstream.Request
	params    [][]byte
	subquery  string
	allowed   bool // it is of a kind that may run
	bounded   bool // it runs as a subquery, under a LIMIT
	catalogue bool // see readsOnlyCatalogue
	mayGuess  bool
}

func newStatement(request sqlstream.Request, facts *facts) (*statement, error) {
	if changesMode(request) {
		return nil, notReadOnly()
	}
	if len(sqltext.Split(request.SQL)) == 0 {
		return nil, server.Failure(server.CodeSyntax, "the SQL holds no statement")
	}
	q := &statement{Request: request}
	// A read-only transaction allows many other statements: COMMIT, SET, DO, COPY, LOCK, PREPARE.
	isQuery := sqltext.IsQuery(q.SQL)
	q.allowed = isQuery || sqltext.FirstWord(q.SQL).Is("show", "explain")
	var err error
	q.subquery, err = sqltext.Subquery(q.SQL)
	q.bounded = isQuery && err == nil && (facts.standardStrings || !strings.Contains(q.SQL, `\`))
	q.catalogue = q.bounded && readsOnlyCatalogue(q.SQL)
	q.mayGuess = q.allowed && q.bounded == isQuery && len(q.SQL)+len(q.Params) < maxGuessBytes
	q.params, err = encodeParams(q.Params)
	return q, err
}

// text shows the planner how few rows are wanted, so that a sort keeps only the
// top ones. PostgreSQL keeps the order of a subquery that is only limited.
func (q *statement) text() string {
	if q.bounded {
		return fmt.Sprintf("SELECT * FROM %s AS preview LIMIT %d", q.subquery, q.Limit+1)
	}
	return q.SQL
}

// seemsHeavy guesses from the words whether a query sorts or aggregates.
func (q *statement) seemsHeavy() bool {
	for t := range sqltext.Tokens(q.SQL) {
		if t.Is("order", "group", "distinct", "count", "sum", "avg", "min", "max") {
			return true
		}
	}
	return false
}

// readsOnlyCatalogue guesses from the words whether a query's tables are all PostgreSQL's own. Such a
// query is quick, so it is fetched whole. Asking for its plan would take longer than running it.
func readsOnlyCatalogue(sql string) (found bool) {
	tokens := append(slices.Collect(sqltext.Tokens(sql)), make([]sqltext.Token, 4)...) // room to look ahead
	defined := map[string]bool{}                                                       // by WITH
	for i, t := range tokens {
		switch rest := tokens[i+1:]; {
		case t.Is("as") && i > 0 && rest[0].Is("(", "materialized", "not"):
			name := i - 1
			for inList := tokens[name].Is(")"); inList && name > 0; name-- { // of the columns, which follows the name
				inList = !tokens[name].Is("(")
			}
			defined[tokens[name].Name()] = true
		case !t.Is("from", "join") || rest[0].Is("(", "lateral") || defined[rest[0].Name()]:
		case rest[0].Is("pg_catalog") && !rest[3].Is("("):
			found = true
		default:
			return false
		}
	}
	return found
}

// queueCheck parses the SQL alone, which runs nothing. That reports its mistakes
// in its own terms, and refuses a second statement. It can also ask for the cost.
func (s *session) queueCheck(q *statement, explain bool) {
	s.queueGuards()
	s.queue(&pgproto3.Parse{Query: q.SQL}, &pgproto3.Close{ObjectType: 'S'}) // the answer to Close marks it valid
	if explain && !q.catalogue {
		s.queueBind("", "EXPLAIN "+q.text(), q, nil)
		s.queue(&pgproto3.Execute{MaxRows: 1})
	}
}

// queueBind binds sql and q's parameters to a portal, and runs none of it.
func (s *session) queueBind(name, sql string, q *statement, formats []int16) {
	parse := &pgproto3.Parse{Query: sql}
	bind := &pgproto3.Bind{DestinationPortal: name, Parameters: q.params, ResultFormatCodes: formats}
	if !mayHoldArrayNull(q.Params) {
		s.queue(parse, bind)
		return
	}
	// With array_nulls off, no spelling gives a NULL element. So it is on while the
	// parameters are read, and not while the SQL is. The two SETs are bound ahead,
	// since parsing one would replace the statement.
	s.queue(&pgproto3.Parse{Query: "SET LOCAL array_nulls = on"}, &pgproto3.Bind{DestinationPortal: "on" + name},
		&pgproto3.Parse{Query: "SET LOCAL array_nulls = DEFAULT"}, &pgproto3.Bind{DestinationPortal: "off" + name},
		parse, &pgproto3.Execute{Portal: "on" + name}, bind, &pgproto3.Execute{Portal: "off" + name})
}

// plan is what PostgreSQL says of a statement before it runs.
type plan struct {
	columns        []result.Column
	startup, total float64 // estimated costs; zero if not asked for
	rows           float64 // estimated too
}

func (p plan) isHeavy(cost float64) bool { return p.startup >= cost && p.startup >= heavyShare*p.total }

// awaitPlan reads the answers from queueCheck to the Describe that follows it.
func (s *session) awaitPlan(q *statement) (p plan, err error) {
	s.busy = true
	for valid := false; ; {
		message, err := s.receive()
		if reported, ok := errors.AsType[*pgconn.PgError](err); ok {
			switch {
			case !q.allowed && reported.Code != server.CodeSyntax:
				return p, notReadOnly()
			case valid && q.bounded && reported.Position != 0:
				q.bounded = false // the position is in our text, and the mistake may be too
				return p, errAgain
			}
		}
		switch message := message.(type) {
		case nil:
			return p, err
		case *pgproto3.CloseComplete:
			valid = true
		case *pgproto3.DataRow: // the first line of EXPLAIN
			_, costs, _ := strings.Cut(string(message.Values[0]), "(cost=")
			_, _ = fmt.Sscanf(strings.Replace(costs, "..", " ", 1), "%g %g rows=%g", &p.startup, &p.total, &p.rows) // without them it counts as light
		case *pgproto3.NoData: // a command, SELECT INTO, or WITH before a write
			s.busy = s.ending
			return p, notReadOnly()
		case *pgproto3.RowDescription:
			if !q.allowed { // a write with RETURNING
				s.busy = false
				return p, notReadOnly()
			}
			p.columns = make([]result.Column, len(message.Fields))
			for i, field := range message.Fields {
				p.columns[i] = result.Column{Name: string(field.Name), Type: result.TypeID(field.DataTypeOID)}
			}
			return p, nil
		}
	}
}
