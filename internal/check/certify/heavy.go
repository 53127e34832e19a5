package certify

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"peekq/internal/human"
	"peekq/internal/sqlstream"
)

// heavyProbes each move about as much as a response may hold, which is up to 64 MiB.
func heavyProbes() []probe {
	return []probe{
		{rule: "a result stops at byteLimit", section: sectionResponse, run: stopsAtByteLimit},
		{rule: "a stalled reader holds the query back", section: sectionFields, run: holdsBack, postgres: true},
	}
}

// wideRows returns how many rows of what width make size bytes, or skips the rule if no request can have them.
func (t *trial) wideRows(size int64) (count, width int64, ok bool) {
	count = t.rowLimit()
	if width = size / count; width > t.limits.MaxFrameBytes/2 {
		t.skip("%d rows, the most that the server admits, cannot hold %s within maxFrameBytes", count, human.Bytes(size))
		return 0, 0, false
	}
	return count, width, true
}

// stopsAtByteLimit leaves it to the reader to refuse a body that passes the limit.
func stopsAtByteLimit(t *trial) {
	size := t.limits.ByteLimit * 5 / 4
	count, width, ok := t.wideRows(size)
	if !ok {
		return
	}
	a := t.ask(as(fmt.Sprintf("%s of rows, with a byteLimit of %s", human.Bytes(size), human.Bytes(t.limits.ByteLimit)),
		sql(longText(width)+" FROM ("+series(count)+") s"), limit(count), heavy))
	farShort := int64(len(a.rows))*width < t.limits.ByteLimit/2
	switch {
	case a.isDeclined() && len(a.rows) == 0:
		t.cannotUse(a, "replace()")
	case farShort && (a.isTruncatedBy(sqlstream.ByteLimit) || a.wasCutOff()):
		t.skip("the result ended before it came near byteLimit: %v", a)
	case a.isTruncatedBy(sqlstream.ByteLimit):
	default:
		t.fail(a, "truncated by byte_limit, with the whole body within it")
	}
}

// leastToStall is more than the buffers of a connection and a proxy are likely to hold.
const leastToStall = 24 << 20

// holdsBack stops reading after the first row. Each row has the time at which the
// database made it, so a query that was held back has a gap between two of them.
func holdsBack(t *trial) {
	size := t.limits.ByteLimit * 3 / 4
	if size < leastToStall {
		t.skip("a whole result of %s may fit in the network's buffers", human.Bytes(size))
		return
	}
	count, width, ok := t.wideRows(size)
	if !ok {
		return
	}
	t.client.HTTP.Close() // a connection that has carried much has grown its buffers
	a := t.ask(as(fmt.Sprintf("%s of rows, for a reader that stops for %v", human.Bytes(size), readerStall), limit(count), heavy, stall(readerStall),
		sql(fmt.Sprintf("SELECT date_part('epoch', clock_timestamp()) AS made, repeat('x', %d) AS t FROM generate_series(1, %d) n", width, count))))
	if a.isDeclined() && len(a.rows) == 0 {
		t.cannotUse(a, "clock_timestamp()")
		return
	}
	if a.wasCutOff() { // a server need not wait long for a reader
		t.skip("the result ended early, perhaps by a time-out: %v", a)
		return
	}
	if a.terminal == nil {
		t.fail(a, validStream)
		return
	}
	switch span, gap := timesMade(a.rows); {
	case gap >= readerStall/2:
		waited, reported := a.terminal.Timing["downstreamWaitMs"]
		if least := float64(readerStall.Milliseconds() / 4); !reported {
			t.failWith(a, "downstreamWaitMs in the terminal's timing", "none", "")
		} else if waited < least {
			t.failWith(a, fmt.Sprintf("a downstreamWaitMs of at least %g", least), fmt.Sprint(waited), "")
		}
	case span >= readerStall/2:
		t.skip("the query is so slow that the buffers may not have filled during the stall")
	case count < mostRows:
		t.skip("the query was not held back, but the server admits no limit of %d, and %d rows may be one batch", 10*count, count)
	default:
		t.failWith(a, "the query to wait for the reader", fmt.Sprintf("every row was made within %s", human.Elapsed(span)),
			"read the cursor in bounded batches, each after the last has been written, and turn off response buffering in every proxy")
	}
}

// timesMade reads the seconds that rows begin with. It returns the time from the first to the last, and the longest between two.
func timesMade(rows []string) (span, gap time.Duration) {
	var previous time.Duration
	for i, row := range rows {
		text, _, _ := strings.Cut(row, ",")
		seconds, _ := strconv.ParseFloat(text, 64) // what is no number shows no gap
		made := time.Duration(seconds * float64(time.Second))
		if i > 0 {
			span, gap = span+made-previous, max(gap, made-previous)
		}
		previous = made
	}
	return span, gap
}
