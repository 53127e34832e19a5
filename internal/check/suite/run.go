package suite

import (
	"cmp"
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"peekq/internal/check/report"
	"peekq/internal/fault"
	"peekq/internal/human"
	"peekq/internal/interrupt"
	"peekq/internal/session"
)

// Runner runs checks. Call Connect, then Wait if that is wanted, then Run.
type Runner struct {
	Console         *session.Console
	Options         session.Options // lead to the server of each check that names no profile
	Jobs            int             // how many checks, or statements of one table, run at once
	Timeout         time.Duration   // applies to checks without their own; 0 means none
	IdleTimeout     time.Duration   // applies to checks without any timeout; 0 means none
	UpdateSnapshots bool

	checks   []Check
	sessions map[Connection]*session.Session
	jobs     *errgroup.Group
	updated  map[string]bool // the snapshots that this run has written or confirmed
}

// Run runs the checks, and passes the results to emit in the checks' order.
// It stops at emit's first error, and with ctx's cause when ctx ends.
func (r *Runner) Run(ctx context.Context, emit func(report.Result) error) error {
	results := make([]chan report.Result, len(r.checks))
	for i := range results {
		results[i] = make(chan report.Result, 1)
	}
	group, ctx := errgroup.WithContext(ctx)
	r.jobs = group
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
	for i := range r.checks {
		run := func() error { results[i] <- r.run(ctx, &r.checks[i]); return nil }
		if r.UpdateSnapshots && r.checks[i].snapshot != "" {
			_ = run() // one at a time and in order, since checks may share a file
		} else {
			group.Go(run)
		}
	}
	return group.Wait()
}

// The pauses between attempts, for eventually and for Wait.
const (
	firstPause   = 100 * time.Millisecond
	longestPause = 2 * time.Second
)

func (r *Runner) run(ctx context.Context, check *Check) report.Result {
	if check.eventually == 0 {
		return r.attempt(ctx, check)
	}
	return eventually(ctx, check.eventually, func(ctx context.Context) report.Result { return r.attempt(ctx, check) })
}

// eventually makes attempts until one passes, or the time is up.
func eventually(ctx context.Context, limit time.Duration, attempt func(context.Context) report.Result) report.Result {
	start := time.Now()
	timeUp := fault.New(fault.Unavailable, "no whole answer within the %s of eventually", human.Duration(limit))
	limited, cancel := context.WithTimeoutCause(ctx, limit, timeUp)
	defer cancel()
	last, attempts := attempt(limited), 1
	for pause := firstPause; last.Status() != report.Pass && fault.KindOf(last.Err) != fault.Usage; pause = min(2*pause, longestPause) {
		// The pauses shrink toward the end, so that the last attempt is close to it.
		if left := limit - time.Since(start); !interrupt.Sleep(limited, min(pause, max(left/2, firstPause))) {
			break
		}
		next := attempt(limited)
		if next.Err != nil && limited.Err() != nil {
			break // the attempt before says more than one that was cut short
		}
		last, attempts = next, attempts+1
	}
	if ctx.Err() != nil && last.Status() != report.Pass {
		last.Err, last.Mismatches = context.Cause(ctx), nil
	}
	last.Attempts, last.Elapsed = attempts, time.Since(start)
	return last
}
