package certify

import (
	"fmt"

	"peekq/internal/sqlstream"
)

const bufferingHint = "flush each record or batch, and turn off response buffering in every proxy (for nginx, proxy_buffering off)"

// deliversIncrementally looks for records that come before a query's sleep ends.
//
// Most servers send hello at once, and a bare sleep shows it. Others wait for
// their first batch of rows, so they get a query that sleeps in its last row,
// after more rows than a batch holds and more bytes than PostgreSQL keeps in its
// own output buffer. That much data also overflows a buffering proxy, which
// gives itself away by stopping in the middle of a record.
func deliversIncrementally(t *trial) {
	seconds := querySleep.Seconds()
	a := t.ask(sql(fmt.Sprintf("SELECT 1 AS n FROM pg_sleep(%g)", seconds)))
	if a.outcome() != sqlstream.OutcomeComplete {
		t.cannotUse(a, "pg_sleep()")
		return
	}
	if _, whole := a.arrivals.early(querySleep / 2); whole {
		return
	}

	count := t.rowLimit()
	size := min(256<<10, a.hello.Limits.ByteLimit/4)
	width := min(size/count, a.hello.Limits.MaxFrameBytes/2)
	// A buffer can end between two records by chance, but hardly for both widths.
	for _, width := range []int64{width, width + 1} {
		a := t.ask(as(fmt.Sprintf("%d rows, with a sleep of %v in the last", count, querySleep), limit(count), sql(fmt.Sprintf(
			"SELECT repeat('x', %d) AS t, CASE WHEN n = %d THEN CAST(pg_sleep(%g) AS text) END AS slept FROM generate_series(1, %[2]d) n",
			width, count, seconds))))
		const want = "whole records while the query sleeps"
		early, whole := a.arrivals.early(querySleep / 2)
		switch {
		case a.terminal == nil || a.terminal.Error != nil:
			t.cannotUse(a, "generate_series()")
		case a.isTruncatedBy(sqlstream.ByteLimit):
			t.skip("byteLimit cut the result short of its sleep")
		case whole:
			continue
		case early > 0:
			t.failWith(a, want, fmt.Sprintf("the stream stood still inside a record, at byte %d, until the sleep was over", early), bufferingHint)
		case a.arrivals.first.Sub(a.start) < querySleep:
			t.skip("the rows took as long to transfer as the query slept, which hides any buffering")
		case count < mostRows:
			t.skip("nothing came early, but the server admits no limit of %d, and %d rows may be one batch", 10*count, count)
		default:
			t.failWith(a, want, "nothing until the sleep was over", bufferingHint)
		}
		return
	}
}
