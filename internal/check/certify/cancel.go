package certify

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"peekq/internal/check/report"
	"peekq/internal/interrupt"
	"peekq/internal/sqlstream"
)

// endsDroppedQueries drops a connection, and also cancels a stream if the
// server speaks HTTP/2, where that is how a browser abandons a request.
func endsDroppedQueries(t *trial) {
	endsQuery(t, as("a sleeping query whose connection is closed", overHTTP1))
	if t.http2 && t.result.Status() == report.Pass {
		endsQuery(t, as("a sleeping query whose HTTP/2 stream is reset"))
	}
}

// endsQuery starts a long sleep, waits until pg_stat_activity shows it, drops it, and
// waits for it to go. Everything runs on the primary, since there may be several replicas.
func endsQuery(t *trial, how change) {
	marker := "peekq_certify_" + rand.Text()
	sleep := func(d time.Duration) change {
		return sql(fmt.Sprintf("SELECT '%s' AS marker FROM pg_sleep(%.3f)", marker, d.Seconds()))
	}
	start, longSleep := time.Now(), 3*settleTime
	running, drop := context.WithCancel(t.ctx)
	var sleeper *answer
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		sleeper = t.askOnce(running, []change{onPrimary, sleep(longSleep), how})
		drop()
	}()
	look, seen := t.watch(running, marker, true)
	endedAlone := running.Err() != nil
	drop()
	<-ended

	switch {
	case endedAlone:
		t.skip("the query that was to be dropped ended first: %v", sleeper)
		return
	case look.outcome() != sqlstream.OutcomeComplete:
		t.skip("the server hides pg_stat_activity, or runs one query at a time: %v", look)
		return
	case !seen:
		t.skip("pg_stat_activity does not show the query")
		return
	}

	look, gone := t.watch(t.ctx, marker, false)
	age := time.Since(start)
	switch {
	case look.outcome() != sqlstream.OutcomeComplete:
		t.fail(look, "a complete result, as before the drop")
	case !gone:
		t.failWith(sleeper, "the query to end", fmt.Sprintf("it was still running %v after the drop", settleTime),
			"cancel the query when the client leaves, and have every proxy pass the close on")
	case age >= longSleep:
		t.skip("the server answered so slowly that the sleep ended by itself")
	case t.ask(onPrimary, sleep(age)).outcome() != sqlstream.OutcomeComplete:
		t.skip("a query that is not dropped ends as soon, perhaps by a time-out")
	}
}

// watch looks at pg_stat_activity until a query with marker is running, or is not,
// as wanted. It gives up after the settling time, or once ctx ends.
func (t *trial) watch(ctx context.Context, marker string, wantRunning bool) (last *answer, met bool) {
	// In two halves, the marker is not in the text of this query.
	look := as("a look at pg_stat_activity", onPrimary, sql(fmt.Sprintf(
		"SELECT count(*) AS n FROM pg_stat_activity WHERE state = 'active' AND strpos(query, '%s' || '%s') > 0", marker[:5], marker[5:])))
	deadline := time.Now().Add(settleTime)
	for pause := 20 * time.Millisecond; ; pause *= 2 {
		last = t.ask(look)
		if last.outcome() != sqlstream.OutcomeComplete {
			return last, false
		}
		if met = slices.Equal(last.rows, []string{"0"}) != wantRunning; met || time.Until(deadline) <= 0 {
			return last, met
		}
		if !interrupt.Sleep(ctx, min(pause, time.Until(deadline))) {
			return last, false
		}
	}
}
