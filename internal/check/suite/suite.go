// Package suite loads checks from YAML files and runs them. Load finds every
// mistake before a request is sent, and a Runner sends the requests and judges
// the answers. docs/checks.md describes the files.
package suite

import (
	"slices"
	"time"

	"peekq/internal/check/rules"
	"peekq/internal/diff"
	"peekq/internal/gaq"
	"peekq/internal/sqlstream"
)

// Check is one run of a check in a suite: a check that runs for several tenants has one for each.
type Check struct {
	*definition
	connection Connection
	oneOfMany  bool   // the definition runs for other tenants too
	snapshot   string // the path for this tenant
}

// Connection says where a check runs. Its zero value is the command's own connection.
type Connection struct {
	Profile string
	Tenant  string // in place of the connection's own
	Cube    bool   // the server is Atoti's
}

// definition is a check as its file states it. It has one of request, a table and cube.
type definition struct {
	name string
	file string
	line int
	settings
	request sqlstream.Request
	source  rules.Source // the table, or the request's query if a rule needs the server
	cube    *gaq.Query
	expect  expectations
}

func (d *definition) isTable() bool { return d.source.Table.Name != "" }

// judgedByServer reports whether the rules go to the server, which then judges every row.
func (d *definition) judgedByServer() bool {
	return d.isTable() || d.cube == nil && slices.ContainsFunc(d.expect.rules, rules.Rule.NeedsServer)
}

// settings are the keys of a check that a suite may give defaults for.
type settings struct {
	limit      int64
	dbRead     sqlstream.DBRead
	timeout    time.Duration
	eventually time.Duration
	warnOnly   bool
	tenant     string
	profile    string
}

// at is an expectation with the line that states it. A zero line means that none does.
type at[T any] struct {
	want T
	line int
}

func (a at[T]) stated() bool { return a.line != 0 }

type expectations struct {
	none       bool                    // the check states none
	outcomes   at[[]sqlstream.Outcome] // always stated, if only by the check as a whole
	errorCodes at[[]string]
	httpStatus at[[]int]
	servedBy   at[sqlstream.ServedBy]
	within     at[time.Duration]
	rows       at[rowRange]
	columns    at[columnList]
	rules      []rules.Rule // of each and always

	values     at[[][]rules.Literal]
	sameAs     at[string]
	snapshot   at[string]
	comparison diff.Options
	keyLine    int
}

// compares reports whether the result is compared with another, which also finds a repeated key.
func (e *expectations) compares() bool { return e.values.stated() || e.comparesElsewhere() }

// comparesElsewhere reports whether the result is compared with one that is not in the suite.
func (e *expectations) comparesElsewhere() bool { return e.sameAs.stated() || e.snapshot.stated() }

// rowRange includes both ends.
type rowRange struct{ min, max int64 }

// unbounded is the max of a rowRange that has none.
const unbounded = -1
