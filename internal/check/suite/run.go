package suite

import (
	"cmp"
	"context"
	"io"
	"time"

	"golang.org/x/sync/errgroup"

	"peekq/internal/check/report"
	"peekq/internal/fault"
	"peekq/internal/result"
	"peekq/internal/sqlstream"
)

// Runner runs checks against one server.
type Runner struct {
	Client      sqlstream.Client
	Jobs        int           // how many checks run at once
	Timeout     time.Duration // applies to checks without their own; 0 means none
	IdleTimeout time.Duration // applies to checks without any timeout; 0 means none
}

// Run sends each check once, and passes the results to emit in the checks'
// order. It stops at emit's first error, and with ctx's cause when ctx ends.
func (r Runner) Run(ctx context.Context, checks []Check, emit func(report.Result) error) error {
	results := make([]chan report.Result, len(checks))
	for i := range results {
		results[i] = make(chan report.Result, 1)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(r.Jobs + 1) // the goroutine that emits takes one place
	group.Go(func() error {
		for _, pending := range results {
			result := <-pending
			if err := emit(result); err != nil || result.Err != nil && ctx.Err() != nil {
				return cmp.Or(err, context.Cause(ctx))
			}
		}
		return nil
	})
	for i := range checks {
		group.Go(func() error { results[i] <- r.run(ctx, &checks[i]); return nil })
	}
	return group.Wait()
}

func (r Runner) run(ctx context.Context, check *Check) report.Result {
	onRead, cancel := func() {}, func() {}
	if timeout := cmp.Or(check.timeout, r.Timeout); timeout > 0 {
		ctx, cancel = withTimeout(ctx, timeout)
	} else if r.IdleTimeout > 0 {
		ctx, onRead, cancel = withIdleTimeout(ctx, r.IdleTimeout)
	}
	defer cancel()
	client, request := r.Client, check.request
	client.Scope.DBRead = cmp.Or(check.dbRead, client.Scope.DBRead)
	request.ID = sqlstream.NewRequestID()

	j := &judge{expectations: check.expect, redact: client.HTTP.Redact}
	start := time.Now()
	terminal, err := stream(ctx, client, request, j, onRead)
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

// withIdleTimeout returns a context that ends once onRead has not been called for as long as limit.
func withIdleTimeout(ctx context.Context, limit time.Duration) (_ context.Context, onRead, cancel func()) {
	ctx, end := context.WithCancelCause(ctx)
	timer := time.AfterFunc(limit, func() {
		end(fault.New(fault.Unavailable, "the server sent nothing for %s", describeAge(limit)).
			WithHint("if the query needs longer, give the check a timeout, or pass --timeout"))
	})
	return ctx, func() { timer.Reset(limit) }, func() { timer.Stop(); end(nil) }
}

// watchedReader calls onRead after each read.
type watchedReader struct {
	io.Reader
	onRead func()
}

func (l watchedReader) Read(p []byte) (int, error) {
	defer l.onRead()
	return l.Reader.Read(p)
}

// stream copies a result to dst. It returns the terminal of any valid stream, an error terminal too.
func stream(ctx context.Context, client sqlstream.Client, request sqlstream.Request, dst result.Writer, onRead func()) (*sqlstream.Terminal, error) {
	reader, err := client.Query(ctx, request, sqlstream.ReaderOptions{Through: func(body io.Reader) io.Reader { return watchedReader{body, onRead} }})
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	if err := result.Copy(dst, reader); reader.Terminal() == nil {
		return nil, err
	}
	return reader.Terminal(), nil
}
