// Package catalog asks a server what it holds: tables, columns and keys, and
// statistics on their rows. It is the only home of catalogue SQL. Start at New;
// the commands tables, describe and stats are the methods of Printer.
package catalog

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync/atomic"

	"github.com/go-json-experiment/json"

	"peekq/internal/fault"
	"peekq/internal/result"
	"peekq/internal/sqlstream"
	"peekq/internal/sqltext"
	"peekq/internal/transport"
)

// Runner sends a statement and gives its rows to w, as a session.Session does.
type Runner interface {
	Run(ctx context.Context, request sqlstream.Request, w result.Writer) error
}

// Catalog reads one server's catalogue. It keeps no answers, and is safe for concurrent use.
type Catalog struct {
	server   Runner
	fellBack atomic.Bool // the server declines pg_catalog, and answers from information_schema
}

// New returns the catalogue of server. It sends nothing yet.
func New(server Runner) *Catalog { return &Catalog{server: server} }

// Kind is a sort of table.
type Kind string

// The kinds. information_schema tells only tables, views and foreign tables apart.
const (
	KindTable            Kind = "table"
	KindPartitioned      Kind = "partitioned table"
	KindPartition        Kind = "partition"
	KindView             Kind = "view"
	KindMaterializedView Kind = "materialized view"
	KindForeign          Kind = "foreign table"
)

// Table is anything that can be selected from. Its names are raw, without quotes.
type Table struct {
	Name    sqltext.TableName // always with its schema
	Kind    Kind
	Visible bool   // the search path finds it without its schema
	Rows    *int64 // the planner's estimate, if it has one
	Comment string

	Columns     []Column
	PrimaryKey  []string
	Unique      [][]string // other sets of columns that are unique over the whole table
	ForeignKeys []ForeignKey
	// KeysHidden says that the table has keys which are missing above:
	// information_schema hides them from a role that may only SELECT.
	KeysHidden bool
}

// Column is a column of a Table.
type Column struct {
	Name    string
	Type    string // as it is written in SQL: numeric(10,2), text[]
	NotNull bool
	Default string // an expression, or how the column is generated
	Comment string
}

// ForeignKey says that Columns refer to the columns References of Table, pair by pair.
type ForeignKey struct {
	Columns    []string
	Table      sqltext.TableName
	References []string
	NotValid   bool // rows older than the key were never checked
}

// ShortName returns the name as a person would type it: without the schema, if that is not needed.
func (t *Table) ShortName() sqltext.TableName {
	if t.Visible {
		return sqltext.TableName{Name: t.Name.Name}
	}
	return t.Name
}

// dialect is the SQL for one of the two catalogues.
//
// The first four queries begin with the columns table_schema, table_name and
// position, so that one filter and one order suit them all.
type dialect struct {
	// tables continues with kind, the schema's rank on the search path (from 1), estimated rows and comment.
	tables string
	// columns continues with name, type, not null, default and comment.
	columns string
	// keys has a row for each column of a key. It continues with the key's name, its
	// kind, the column, the schema, table and column referred to, and not valid.
	keys string
	// details continues with a heading in description.show, a name and a definition.
	details string
	// onPath is a condition: table_schema is on the search path.
	onPath string
	// functions has only a name.
	functions string
	// typeNames, if set, has the id and the name of each type in the array $1.
	typeNames string
	// looseCollations, if set, names the collations under which different bytes can be equal text.
	looseCollations string
	// keyGaps, if set, has the schema and name of each table that has a KeyGap, and then that gap's fields.
	keyGaps string
}

// either calls read with pg_catalog's SQL, and with information_schema's if the server declines that.
func either[T any](c *Catalog, read func(*dialect) (T, error)) (T, error) {
	if !c.fellBack.Load() {
		if found, err := read(&pgCatalog); !isDeclined(err) {
			return found, err
		}
	}
	found, err := read(&informationSchema)
	if err == nil {
		c.fellBack.Store(true)
	} else if _, ran := errors.AsType[*sqlstream.QueryError](err); ran && isDeclined(err) {
		err = fault.Wrap(fault.Failed, err).WithHint("the server allows neither pg_catalog nor information_schema; ask its owner for one of them")
	}
	return found, err
}

// isDeclined reports whether the server will not run a statement, however often it is sent.
func isDeclined(err error) bool {
	if failure, ok := errors.AsType[*sqlstream.QueryError](err); ok {
		const queryCanceled = "57014"
		return failure.Code != queryCanceled && (failure.Retryable == nil || !*failure.Retryable)
	}
	return hasStatus(err, http.StatusBadRequest, http.StatusForbidden, http.StatusUnprocessableEntity)
}

func hasStatus(err error, statuses ...int) bool {
	refusal, ok := errors.AsType[*transport.StatusError](err)
	return ok && slices.Contains(statuses, refusal.Status)
}

// texts is a Writer that passes on each row as strings, of which NULL is the empty one.
type texts struct {
	width int
	use   func(row []string)
}

func (t texts) Begin(columns []result.Column) error {
	if len(columns) != t.width {
		return errStrangeAnswer()
	}
	return nil
}

func errStrangeAnswer() error {
	return fault.New(fault.Protocol, "the server's answer has other columns or rows than were selected")
}

func (t texts) Row(row result.Row) error {
	cells := make([]string, len(row))
	for i, cell := range row {
		if !cell.IsNull() {
			cells[i] = cell.String()
		}
	}
	t.use(cells)
	return nil
}

// each runs sql, which selects width columns, and gives use every row.
func (c *Catalog) each(ctx context.Context, sql string, params []string, width int, use func(row []string)) error {
	request := sqlstream.Request{SQL: sql, Limit: sqlstream.AllRows}
	if len(params) > 0 {
		var err error
		if request.Params, err = json.Marshal(params); err != nil {
			return fault.New(fault.Usage, "the name is not valid UTF-8")
		}
	}
	return c.server.Run(ctx, request, texts{width, use})
}

// whole returns err, unless that is a truncation, which would let the rows stand.
func whole(err error) error {
	if fault.KindOf(err) == fault.Truncated {
		return fault.New(fault.Failed, "the server cut its answer short: %w", err)
	}
	return err
}
