package suite

import (
	"cmp"
	"context"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"peekq/internal/check/report"
	"peekq/internal/fault"
	"peekq/internal/sqlstream"
)

// Runner runs checks against one server.
type Runner struct {
	Client  sqlstream.Client
	Jobs    int           // checks in flight at once
	Timeout time.Duration // for a check without its own; 0 is none
	Silence time.Duration // that a check with no timeout at all puts up with; 0 is any
}

// Run sends each check once, and passes the results to emit in the checks'
// order. It stops at emit's first error, and with ctx's cause when ctx ends.
func (r Runner) Run(ctx context.Context, checks []Check, emit func(report.Result) error) error {
	ctx, cancel := context.WithCancel(ctx)
	var (
		workers sync.WaitGroup
		started atomic.Int64
		results = make([]chan report.Result, len(checks))
	)
	defer workers.Wait()
	defer cancel()
	for i := range results {
		results[i] = make(chan report.Result, 1)
	}
	for range min(r.Jobs, len(checks)) {
		workers.Go(func() {
			for i := started.Add(1) - 1; i < int64(len(checks)); i = started.Add(1) - 1 {
				results[i] <- r.run(ctx, &checks[i])
			}
		})
	}
	for _, pending := range results {
		result := <-pending
		if err := emit(result); err != nil {
			return err
		}
		if result.Err != nil && ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	return nil
}

func (r Runner) run(ctx context.Context, check *Check) report.Result {
	heard, cancel := func() {}, func() {}
	if timeout := cmp.Or(check.timeout, r.Timeout); timeout > 0 {
		ctx, cancel = withTimeout(ctx, timeout)
	} else if r.Silence > 0 {
		ctx, heard, cancel = withSilenceLimit(ctx, r.Silence)
	}
	defer cancel()
	client, request := r.Client, check.request
	client.Scope.DBRead = cmp.Or(check.dbRead, client.Scope.DBRead)
	request.ID = sqlstream.NewRequestID()

	j := &judge{expectations: check.expect, redact: client.HTTP.Redact}
	start := time.Now()
	terminal, err := stream(ctx, client, request, j, heard)
	result := report.Result{
		Group: check.file, Name: check.name, Line: check.line, RequestID: request.ID, Elapsed: time.Since(start), Err: err,
	}
	if err == nil {
		result.Mismatches = j.verdict(terminal, result.Elapsed)
	}
	return result
}

func withTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, timeout, fault.New(fault.Unavailable, "timed out after %v", timeout))
}

// withSilenceLimit returns a context that ends once heard has not been called for as long as limit.
func withSilenceLimit(ctx context.Context, limit time.Duration) (_ context.Context, heard, cancel func()) {
	ctx, end := context.WithCancelCause(ctx)
	timer := time.AfterFunc(limit, func() {
		end(fault.New(fault.Unavailable, "the server sent nothing for %s", describeAge(limit)).
			WithHint("if the query needs longer, give the check a timeout, or pass --timeout"))
	})
	return ctx, func() { timer.Reset(limit) }, func() { timer.Stop(); end(nil) }
}

// listener calls heard after each read.
type listener struct {
	io.Reader
	heard func()
}

func (l listener) Read(p []byte) (int, error) {
	defer l.heard()
	return l.Reader.Read(p)
}

// stream shows a result to j. It returns the terminal of any valid stream, an error terminal too.
func stream(ctx context.Context, client sqlstream.Client, request sqlstream.Request, j *judge, heard func()) (*sqlstream.Terminal, error) {
	reader, err := client.Query(ctx, request, sqlstream.ReaderOptions{Through: func(body io.Reader) io.Reader { return listener{body, heard} }})
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	if columns := reader.Columns(); columns != nil {
		j.schema(columns)
	}
	for reader.Next() {
		j.row(reader.Row())
	}
	if reader.Terminal() == nil {
		return nil, reader.Err()
	}
	return reader.Terminal(), nil
}
