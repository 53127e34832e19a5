// Package fault sorts errors by what the user can do about them. The package
// that meets a problem names its Kind; internal/cli turns kinds into exit codes.
package fault

import (
	"errors"
	"fmt"
	"io/fs"
)

// Kind is a class of failure.
type Kind uint8

// The kinds, in the order of their exit codes.
const (
	Failed      Kind = iota // the query, a check or a subscription failed
	Usage                   // bad flags, settings or input; nothing was sent
	Truncated               // the rows are valid, but not all
	Denied                  // HTTP 401 or 403
	Rejected                // any other HTTP 3xx or 4xx
	Unavailable             // unreachable, TLS, time-out, HTTP 429 or 5xx
	Protocol                // a protocol violation or an incomplete stream
	Output                  // output could not be written
	Interrupted             // SIGINT
	Terminated              // SIGTERM
	PipeClosed              // the reader of standard output, or the pager, went away
)

func (k Kind) String() string {
	return [...]string{"failed", "usage", "truncated", "denied", "rejected", "unavailable",
		"protocol", "output", "interrupted", "terminated", "pipe_closed"}[k]
}

// Error is a failure of a known kind. Its message and hints may hold text from
// a server, so whoever prints them escapes them.
type Error struct {
	Kind  Kind
	Err   error
	Hints []string // what to do next, one line each
}

// New formats an error of the given kind, as fmt.Errorf does.
func New(kind Kind, format string, args ...any) *Error {
	return &Error{Kind: kind, Err: fmt.Errorf(format, args...)}
}

// Wrap gives err a kind and keeps its message.
func Wrap(kind Kind, err error) *Error { return &Error{Kind: kind, Err: err} }

// WithHint adds a line that says what to do next, unless that is empty, and returns e.
func (e *Error) WithHint(format string, args ...any) *Error {
	if hint := fmt.Sprintf(format, args...); hint != "" {
		e.Hints = append(e.Hints, hint)
	}
	return e
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// KindOf returns the kind of the outermost Error in err's chain, or Failed.
func KindOf(err error) Kind {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Kind
	}
	return Failed
}

// Voids reports whether err, as the end of a result, makes its rows worthless. A truncation does not.
func Voids(err error) bool { return err != nil && KindOf(err) != Truncated }

// Hints returns the hints of every Error in err's chain, innermost first.
func Hints(err error) []string {
	e, ok := errors.AsType[*Error](err)
	if !ok {
		return nil
	}
	return append(Hints(e.Err), e.Hints...)
}

// WithoutPath drops the operation and path from a file's error, for a message that names the file better.
func WithoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
