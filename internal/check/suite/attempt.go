package suite

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"peekq/internal/catalog"
	"peekq/internal/check/report"
	"peekq/internal/check/rules"
	"peekq/internal/human"
	"peekq/internal/sqlstream"
)

// attempt runs a check once.
type attempt struct {
	*Check
	verdict
	runner *Runner
	server *querier
	// table returns the catalogue's entry for the check's table. It asks once.
	table func() (*catalog.Table, error)
}

// errLate ends an attempt that has passed its within.
var errLate = errors.New("within has passed")

func (r *Runner) attempt(ctx context.Context, check *Check) report.Result {
	onRead, cancel := func() {}, func() {}
	if timeout := cmp.Or(check.timeout, r.Timeout); timeout > 0 {
		ctx, cancel = withTimeout(ctx, timeout)
	} else if r.IdleTimeout > 0 && check.cube == nil {
		ctx, onRead, cancel = withIdleTimeout(ctx, r.IdleTimeout)
	} else if r.IdleTimeout > 0 { // a cube's first view is read as one piece
		ctx, cancel = withTimeout(ctx, r.IdleTimeout)
	}
	defer cancel()
	start, within := time.Now(), check.expect.within
	if within.stated() {
		var cancel func()
		ctx, cancel = context.WithTimeoutCause(ctx, within.want, errLate)
		defer cancel()
	}

	a := &attempt{Check: check, runner: r, verdict: verdict{want: &check.expect, redact: r.Console.Redact}}
	a.written = []string{check.request.SQL, check.source.Where}
	for _, rule := range check.expect.rules {
		if sql, ok := rule.Test.(rules.Always); ok {
			a.written = append(a.written, string(sql))
		}
	}
	a.server = &querier{Session: r.sessions[check.connection], dbRead: check.dbRead, onRead: onRead}
	a.table = sync.OnceValues(func() (*catalog.Table, error) { return catalog.New(a.server).Table(ctx, check.source.Table.String()) })
	err := a.examine(ctx)
	elapsed := time.Since(start)

	late := report.Mismatch{Assertion: "within", Line: within.line, Expected: "at most " + human.Duration(within.want)}
	switch {
	case err != nil && errors.Is(context.Cause(ctx), errLate):
		late.Actual, err = "no whole answer by then", nil
		a.leaveOut("the answer itself, which was not waited for")
	case err != nil:
		err = a.judgeFailure(err)
	case within.stated() && elapsed > within.want:
		late.Actual = elapsed.Round(time.Microsecond).String()
	case check.expect.none:
		a.leaveOut("the result: the check has no expect, so it only had to complete")
	}
	if late.Actual != "" {
		a.fail(late)
	}
	if by := a.wrongServer(); by != "" {
		a.fail(report.Mismatch{Assertion: "served_by", Line: a.want.servedBy.line, Expected: string(a.want.servedBy.want), Actual: string(by)})
	}
	for _, warning := range a.server.warnings {
		a.leaveOut("%s", warning)
	}

	result := report.Result{
		Group: check.file, Name: check.name, Line: check.line, Target: a.server.Target(),
		RequestID: a.server.requestID, Elapsed: elapsed, WarnOnly: check.warnOnly, Err: err,
	}
	if check.oneOfMany {
		result.Tenant = check.connection.Tenant
	}
	if err == nil {
		slices.SortStableFunc(a.mismatches, func(a, b report.Mismatch) int { return a.Line - b.Line })
		result.Mismatches, result.NotChecked = a.mismatches, a.notChecked
	}
	return result
}

// wrongServer names a database that has answered against served_by, or is empty.
func (a *attempt) wrongServer() sqlstream.ServedBy {
	for _, by := range a.server.servedBy {
		if a.want.servedBy.stated() && by != a.want.servedBy.want {
			return by
		}
	}
	return ""
}
