package suite

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"peekq/internal/fault"
	"peekq/internal/human"
	"peekq/internal/result"
	"peekq/internal/session"
	"peekq/internal/sqlstream"
)

// querier sends one attempt's statements to one server, and remembers who answered.
// It does not use Session.Run, whose hints name flags that a suite does not have.
type querier struct {
	*session.Session
	dbRead sqlstream.DBRead
	onRead func() // called whenever the server has sent something

	mu        sync.Mutex
	requestID string // of the latest statement
	servedBy  []sqlstream.ServedBy
	warnings  []string // from a cube, such as that no row passes a filter
}

func (q *querier) Run(ctx context.Context, request sqlstream.Request, w result.Writer) error {
	client, err := q.Client(ctx)
	if err != nil {
		return err
	}
	client.Scope.DBRead = cmp.Or(q.dbRead, client.Scope.DBRead)
	request.ID, request.Limit = sqlstream.NewRequestID(), cmp.Or(request.Limit, sqlstream.DefaultLimit)
	var terminal *sqlstream.Terminal
	rows, err := client.Query(ctx, request, sqlstream.ReaderOptions{Through: func(body io.Reader) io.Reader { return watchedReader{body, q.onRead} }})
	if err == nil {
		defer rows.Close()
		err, terminal = result.Copy(w, rows), rows.Terminal()
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.requestID = request.ID; terminal != nil && !slices.Contains(q.servedBy, terminal.ServedBy) {
		q.servedBy = append(q.servedBy, terminal.ServedBy)
	}
	if queryErr, ok := errors.AsType[*sqlstream.QueryError](err); ok {
		return &statementError{queryErr, request.SQL}
	}
	return err
}

// statementError is an error terminal, with the SQL that its position is in.
type statementError struct {
	*sqlstream.QueryError
	sql string
}

func (e *statementError) Unwrap() error { return e.QueryError }

// watchedReader calls onRead after each read.
type watchedReader struct {
	io.Reader
	onRead func()
}

func (r watchedReader) Read(p []byte) (int, error) {
	defer r.onRead()
	return r.Reader.Read(p)
}

func withTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, timeout, fault.New(fault.Unavailable, "timed out after %s", human.Duration(timeout)))
}

// withIdleTimeout returns a context that ends once onRead has not been called for as long as limit.
func withIdleTimeout(ctx context.Context, limit time.Duration) (_ context.Context, onRead, cancel func()) {
	ctx, end := context.WithCancelCause(ctx)
	timer := time.AfterFunc(limit, func() {
		end(fault.New(fault.Unavailable, "the server sent nothing for %s", human.Duration(limit)).
			WithHint("if the query needs longer, give the check a timeout, or pass --timeout"))
	})
	return ctx, func() { timer.Reset(limit) }, func() { timer.Stop(); end(nil) }
}
