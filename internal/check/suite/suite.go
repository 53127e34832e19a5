// Package suite loads smoke checks from YAML files and runs them against a v1
// server. Load finds every mistake before a request is sent; Runner judges rows
// as they stream past, and keeps none. docs/checks.md describes the files.
package suite

import (
	"regexp"
	"time"

	"peekq/internal/result"
	"peekq/internal/sqlstream"
)

// Check is one query with what it must give.
type Check struct {
	name    string
	file    string
	line    int
	request sqlstream.Request
	dbRead  sqlstream.DBRead
	timeout time.Duration
	expect  expectations
}

// at is an expectation with the line that states it. A zero line means that none does.
type at[T any] struct {
	want T
	line int
}

func (a at[T]) stated() bool { return a.line != 0 }

type expectations struct {
	outcomes   at[[]sqlstream.Outcome] // always stated, if only by the check as a whole
	errorCodes at[[]string]
	servedBy   at[sqlstream.ServedBy]
	within     at[time.Duration]
	rows       at[rowRange]
	columns    at[columnList]
	values     at[[][]literal]
	each       []columnRules
}

// rowRange includes both ends.
type rowRange struct{ min, max int64 }

// unbounded is the max of a rowRange that has none.
const unbounded = -1

// columnList names every column: in order, or in any order with their types.
type columnList struct {
	columns []result.Column
	typed   bool
}

// columnRules hold for one column of every row.
type columnRules struct {
	name     string
	line     int
	notNull  at[bool]
	unique   at[bool]
	min, max at[literal]
	in       at[[]literal]
	matches  at[*regexp.Regexp]
	maxAge   at[time.Duration]
}
