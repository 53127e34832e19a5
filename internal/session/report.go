package session

import (
	"errors"

	"peekq/internal/fault"
	"peekq/internal/sqlstream"
	"peekq/internal/sqltext"
	"peekq/internal/transport"
)

// requestError ties a failure to the request that met it.
type requestError struct {
	error
	request sqlstream.Request
}

func (e requestError) Unwrap() error { return e.error }

// explain adds the next step to a failure, and ties it to its request.
func explain(err error, request sqlstream.Request) error {
	if err == nil {
		return nil
	}
	if hint := advice(err); hint != "" {
		err = fault.Wrap(fault.KindOf(err), err).WithHint("%s", hint)
	}
	return requestError{err, request}
}

func advice(err error) string {
	if broken, ok := errors.AsType[*sqlstream.ProtocolError](err); ok {
		switch {
		case broken.Rule == sqlstream.RuleIncomplete:
			return "the stream was cut short, so no row counts: run the query again, or look in the server's log"
		case broken.Rule == sqlstream.RuleUnknownMember:
			return "if the server is newer than peekq, --lenient ignores unknown members"
		case broken.Record == 1 && broken.Rule == sqlstream.RuleFrameLength:
			return "this does not start as a v1 stream does; it may be an error page"
		default:
			return "no row counts; for a bug report, keep the stream with `query --save` and list it with `decode --records`"
		}
	}
	if queryErr, ok := errors.AsType[*sqlstream.QueryError](err); ok {
		const queryCanceled = "57014" // PostgreSQL's code for a statement time-out
		switch {
		case queryErr.Retryable != nil && *queryErr.Retryable:
			return "the same query may work if you run it again"
		case queryErr.Code == queryCanceled:
			return "narrow the query, so that it ends sooner"
		default:
			return "check the statement and its parameters"
		}
	}
	return ""
}

// Report prints a failure's cause, what to do next, and the request id.
func (c *Console) Report(err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, part := range joined.Unwrap() {
			c.Report(part)
		}
		return
	}
	c.Note("%v", err)
	failed, _ := errors.AsType[requestError](err)
	if queryErr, ok := errors.AsType[*sqlstream.QueryError](err); ok {
		for _, line := range sqltext.Caret(failed.request.SQL, queryErr.Position) {
			c.Println("  %s", line)
		}
	}
	for _, hint := range fault.Hints(err) {
		c.Println("  hint: %s", hint)
	}
	if status, ok := errors.AsType[*transport.StatusError](err); ok && status.Withheld != "" {
		c.Println("  note: %s", status.Withheld)
	}
	if failed.request.ID != "" {
		c.Println("  request id: %s", failed.request.ID)
	}
}
