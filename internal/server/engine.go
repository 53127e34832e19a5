// Package server is the serving side of SQL Query Stream v1: admission,
// streaming and shutdown, in front of an Engine that runs the SQL. Start at
// Serve. The engines are in the sub-packages demo and postgres.
package server

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"peekq/internal/result"
	"peekq/internal/sqlstream"
	"peekq/internal/sqltext"
)

// MaxFrameBytes bounds a record, and with it the memory that one query needs.
const MaxFrameBytes = 1 << 20

// Engine is a database. It is safe for concurrent use.
type Engine interface {
	// Open reserves what one query needs. It runs before the response begins,
	// so its failure becomes an HTTP error.
	Open(ctx context.Context, read sqlstream.DBRead) (Session, error)
	// Close frees what the engine holds, once its sessions are closed.
	Close()
}

// Session runs at most one query, and is then closed.
type Session interface {
	ServedBy() sqlstream.ServedBy
	// Query gives dst the columns and then the rows, until they end, ctx ends, or
	// dst returns an error, which Query returns in turn. It never needs more than
	// request.Limit+1 rows. A failure that the client should read is a
	// *sqlstream.QueryError or ErrRowTooLarge.
	Query(ctx context.Context, request sqlstream.Request, dst result.Writer) error
	Close()
}

// ErrRowTooLarge is how an engine gives up on a row that no frame can hold,
// without building it first.
var ErrRowTooLarge = errors.New("the row is too large for a frame")

// The SQLSTATE codes that are reported without PostgreSQL's help.
const (
	CodeConnectionFailure = "08006"
	CodeParameterCount    = "08P01"
	CodeBadCharacter      = "22021"
	CodeReadOnly          = "25006"
	CodeSyntax            = "42601"
	CodeCanceled          = "57014"
	CodeShutdown          = "57P01"
	CodeInternal          = "XX000"
)

// Failure returns the error of an error terminal, for a SQLSTATE code.
func Failure(code, format string, args ...any) *sqlstream.QueryError {
	return &sqlstream.QueryError{Code: code, Message: fmt.Sprintf(format, args...), Retryable: new(retryable(code))}
}

// FailureAt is Failure for a mistake at a byte offset in sql.
func FailureAt(sql string, offset int, code, format string, args ...any) *sqlstream.QueryError {
	failure := Failure(code, format, args...)
	failure.Position = sqltext.Position(sql, offset)
	return failure
}

// AddDetail adds a line to a failure's message, as psql shows PostgreSQL's detail. Empty text adds none.
func AddDetail(failure *sqlstream.QueryError, text string) { addLine(failure, "DETAIL", text) }

// AddHint is AddDetail for advice.
func AddHint(failure *sqlstream.QueryError, text string) { addLine(failure, "HINT", text) }

func addLine(failure *sqlstream.QueryError, label, text string) {
	if text != "" {
		failure.Message += "\n" + label + ": " + text
	}
}

// retryable reports whether the same request may succeed later: after a lost
// connection, a conflict, a full server, a lock time-out or a restart.
func retryable(code string) bool {
	switch code {
	case CodeParameterCount:
		return false
	case "40001", "40P01", "53300", "55P03":
		return true
	default:
		return strings.HasPrefix(code, "08") || strings.HasPrefix(code, "57P")
	}
}
