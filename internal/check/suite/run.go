package suite

import (
	"cmp"
	"context"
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
	if timeout := cmp.Or(check.timeout, r.Timeout); timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = withTimeout(ctx, timeout)
		defer cancel()
	}
	client, request := r.Client, check.request
	client.Scope.DBRead = cmp.Or(check.dbRead, client.Scope.DBRead)
	request.ID = sqlstream.NewRequestID()

	j := &judge{expectations: check.expect, redact: client.HTTP.Redact}
	start := time.Now()
	terminal, err := stream(ctx, client, request, j)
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

// stream shows a result to j. It returns the terminal of any valid stream, an error terminal too.
func stream(ctx context.Context, client sqlstream.Client, request sqlstream.Request, j *judge) (*sqlstream.Terminal, error) {
	body, err := client.Open(ctx, request)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	reader := sqlstream.NewReader(body, sqlstream.ReaderOptions{RequestID: request.ID, Limit: request.Limit})
	if columns, ok := reader.Schema(); ok {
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
