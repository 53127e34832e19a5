package cli

import (
	"errors"

	"peekq/internal/fault"
	"peekq/internal/sqlstream"
)

// exitCode is the one map from errors to the exit codes of the public contract.
func exitCode(err error) int {
	if err == nil {
		return 0
	}
	return [...]int{
		fault.Failed:      1,
		fault.Usage:       2,
		fault.Truncated:   3,
		fault.Denied:      4,
		fault.Rejected:    5,
		fault.Unavailable: 6,
		fault.Protocol:    7,
		fault.Output:      8,
		fault.Interrupted: 130,
		fault.PipeClosed:  141,
		fault.Terminated:  143,
	}[fault.KindOf(err)]
}

// requestError ties a failure to the request that met it.
type requestError struct {
	error
	request sqlstream.Request
}

func (e requestError) Unwrap() error { return e.error }

// exit reports err on stderr and returns its exit code.
func (a *app) exit(err error) int {
	if err != nil && fault.KindOf(err) != fault.PipeClosed {
		a.report(err)
	}
	return exitCode(err)
}

// report prints a failure's cause, what to do next, and the request id.
func (a *app) report(err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, part := range joined.Unwrap() {
			a.report(part)
		}
		return
	}
	a.note("%v", err)
	failed, _ := errors.AsType[requestError](err)
	if queryErr, ok := errors.AsType[*sqlstream.QueryError](err); ok {
		for _, line := range caretLines(failed.request.SQL, queryErr.Position) {
			a.println("  %s", line)
		}
	}
	for _, hint := range fault.Hints(err) {
		a.println("  hint: %s", hint)
	}
	if a.withheld != "" && fault.KindOf(err) == fault.Denied {
		a.println("  note: %s", a.withheld)
	}
	if failed.request.ID != "" {
		a.println("  request id: %s", failed.request.ID)
	}
}
