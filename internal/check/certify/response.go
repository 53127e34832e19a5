package certify

import (
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"peekq/internal/sqlstream"
)

// Every stream goes through sqlstream.Reader, so each of these also tests framing,
// order, ids, limits and counts.
func responseProbes() []probe {
	return slices.Concat(
		from(sectionEndpoint,
			probe{rule: "the media type is exact", run: hasMediaType},
		),
		from(sectionRequest,
			probe{rule: "parameters are bound by position", run: yields(
				as("three parameters",
					sql("SELECT CAST($2 AS integer) + 1 AS a, CAST($1 AS text) AS b, CAST($3 AS text) AS c"),
					member("params", `["O'Neill \"é\" 東京 $2",41,null]`)),
				"a,b,c", `42,O'Neill "é" 東京 $2,NULL`)},
			probe{rule: "only one statement runs", run: declines("SELECT 1 AS n; SELECT 2 AS n")},
			probe{rule: "the transaction is read-only", run: isReadOnly, postgres: true},
		),
		from(sectionResponse,
			probe{rule: "a small result is complete", run: yields(sql(numbers(3)), "n", upTo(3)...)},
			probe{rule: "an empty result has its schema", run: yields(sql("SELECT 1 AS n WHERE 1 = 0"), "n")},
			probe{rule: "a long result is whole and in order", run: deliversManyRows},
			probe{rule: "a result of exactly limit rows keeps them all", run: keepsLimit(3, 3)},
			probe{rule: "a result over the limit is truncated", run: keepsLimit(5, 3)},
			probe{rule: "column names are case-sensitive", run: yields(sql(`SELECT 1 AS "a", 2 AS "A"`), "a,A", "1,2")},
			probe{rule: "duplicate column names never reach the schema", run: avoidsNames("SELECT 1 AS a, 2 AS a")},
			probe{rule: "__proto__ never reaches the schema", run: avoidsNames(`SELECT 1 AS a, 2 AS "__proto__"`)},
		),
		from(sectionFields,
			probe{rule: "records are delivered incrementally", run: deliversIncrementally, postgres: true},
		),
		from(sectionErrors,
			probe{rule: "an error before the schema is reported", run: declines(unknownColumn)},
			probe{rule: "an error after the schema ends in an error terminal", run: reportsLateError},
			probe{rule: "an oversized row is an error", run: refusesOversizedRow},
			probe{rule: "a dropped connection ends its query", run: endsDroppedQueries, postgres: true},
		),
		from(sectionResponse,
			// Last, because it also judges the errors that the other probes met.
			probe{rule: "an error has only code, message, position and retryable", run: hidesErrorDetails},
		),
	)
}

// numbers selects 0 to count-1. Like most of the probes' SQL it calls no function,
// so that it suits SQLite, and a server that allows only some functions.
func numbers(count int) string { return union(count) + " ORDER BY 1" }

func union(count int) string {
	return "SELECT " + strings.Join(upTo(count), " AS n UNION ALL SELECT ") + " AS n"
}

// series is like numbers, for a count that is a large power of ten.
func series(count int64) string {
	var terms, tables []string
	for place := int64(1); place < count; place *= 10 {
		terms = append(terms, fmt.Sprintf("%d * d%[1]d.n", place))
		tables = append(tables, fmt.Sprintf("(%s) d%d", union(10), place))
	}
	return "SELECT " + strings.Join(terms, " + ") + " AS n FROM " + strings.Join(tables, " CROSS JOIN ") + " ORDER BY 1"
}

func upTo(count int) []string {
	texts := make([]string, count)
	for i := range texts {
		texts[i] = strconv.Itoa(i)
	}
	return texts
}

// mostRows is more than a server is likely to read in one batch.
const mostRows = 10_000

// rowLimit returns the highest power of ten, up to mostRows, that the server admits as a limit.
func (t *trial) rowLimit() int64 {
	if t.highestLimit == 0 {
		t.highestLimit = mostRows
		for t.highestLimit > sqlstream.DefaultLimit && tooLarge.allow(t.ask(limit(t.highestLimit))) {
			t.highestLimit /= 10
		}
	}
	return t.highestLimit
}

func hasMediaType(t *trial) {
	if a := t.ask(); a.refusal != nil {
		t.fail(a, "HTTP 200")
	} else if a.mediaProblem != nil {
		t.failWith(a, sqlstream.MediaType+", not compressed", a.mediaProblem.Error(), "")
	}
}

// yields expects a complete result. Columns and rows are joined by commas.
func yields(request change, columns string, rows ...string) func(*trial) {
	return func(t *trial) {
		want := strings.Split(columns, ",")
		if a := t.ask(request); a.outcome() != sqlstream.OutcomeComplete || !slices.Equal(a.columns, want) || !slices.Equal(a.rows, rows) {
			t.fail(a, "complete, with "+describeTable(want, rows))
		}
	}
}

func deliversManyRows(t *trial) {
	count := t.rowLimit()
	a := t.ask(as(fmt.Sprintf("the numbers below %d, in order", count), sql(series(count)), limit(count)))
	want := upTo(int(count))
	// A server may keep a frame's room for its terminal. If the rows fit in the rest, the limit did not cut them.
	const longestRecord = 200
	if a.isTruncatedBy(sqlstream.ByteLimit) && count*longestRecord > a.hello.Limits.ByteLimit-a.hello.Limits.MaxFrameBytes {
		want = want[:len(a.rows)]
	}
	if a.terminal == nil || a.terminal.Error != nil || len(a.rows) != len(want) {
		t.fail(a, fmt.Sprintf("%d rows", count))
		return
	}
	for i, row := range a.rows {
		if row != want[i] {
			t.failWith(a, fmt.Sprintf("%d at seq %[1]d", i), fmt.Sprintf("%.60q", row), "")
			return
		}
	}
}

// keepsLimit allows truncated for exactly limit rows, since a server need not look for one more.
func keepsLimit(count, kept int) func(*trial) {
	return func(t *trial) {
		a := t.ask(as(fmt.Sprintf("%d rows with the limit %d", count, kept), sql(numbers(count)), limit(int64(kept))))
		ending := fmt.Sprintf("truncated by row_limit with a lower bound of at most %d", count)
		ended := a.isTruncatedBy(sqlstream.RowLimit) && a.terminal.Counts.RowCountLowerBound <= int64(count)
		if count == kept {
			ending, ended = "complete, or "+ending, ended || a.outcome() == sqlstream.OutcomeComplete
		}
		if !ended || !slices.Equal(a.rows, upTo(kept)) {
			t.fail(a, ending+", with "+describeTable([]string{"n"}, upTo(kept)))
		}
	}
}

const (
	unknownColumn   = "SELECT peekq_certify_no_such_column AS n"
	declinedAnswers = "an error terminal or HTTP 4xx"
)

// declines allows an HTTP error, since a server may prepare the statement before it starts the stream.
func declines(statement string) func(*trial) {
	return func(t *trial) { t.wantDeclined(t.ask(sql(statement)), declinedAnswers) }
}

// wantDeclined cannot judge HTTP 500: a failure before the stream may be any HTTP error, but so may a crash.
func (t *trial) wantDeclined(a *answer, expected string) {
	if a.is(http.StatusInternalServerError) {
		t.skip("a refusal cannot be told from a crash: %v", a)
	} else if !a.isDeclined() {
		t.fail(a, expected)
	}
}

// lateError overflows in its last row.
func lateError(count int64) change {
	return as(fmt.Sprintf("a query that fails in row %d", count), limit(count),
		sql(fmt.Sprintf("SELECT abs(-9223372036854775807 - n / %d) AS n FROM (%s LIMIT %d) s", count-1, series(count), count)))
}

func reportsLateError(t *trial) {
	switch a := t.ask(lateError(t.rowLimit())); {
	case a.outcome() == sqlstream.OutcomeError && a.columns != nil:
	case a.isDeclined() || a.isTruncatedBy(sqlstream.ByteLimit):
		t.skip("no error could be provoked after the schema: %v", a)
	default:
		t.fail(a, "an error terminal")
	}
}

// hidesErrorDetails provokes errors to which PostgreSQL adds a position, a hint, a detail and a context.
func hidesErrorDetails(t *trial) {
	judged := false
	for _, statement := range []string{unknownColumn, "SELECT peekq_certify_no_such_function(1) AS n", "SELECT CAST('{' AS json) AS n"} {
		switch a := t.ask(sql(statement)); {
		case a.broke(sqlstream.RuleMembers):
			t.fail(a, "code and message as strings, and optionally position and retryable")
		case a.outcome() == sqlstream.OutcomeError:
			judged = true
		}
	}
	if a := t.errorWithExtras; a != nil {
		t.failWith(a, "no other member in the error", fmt.Sprintf("%.200s", strings.Join(a.errorExtras, ", ")), "")
	} else if !judged {
		t.skip("no failing query ended in a valid error terminal")
	}
}

// avoidsNames allows a server to rename the columns, but not to lose one.
func avoidsNames(statement string) func(*trial) {
	return func(t *trial) {
		a := t.ask(sql(statement))
		if renamed := a.outcome() == sqlstream.OutcomeComplete && slices.Equal(a.rows, []string{"1,2"}); !renamed {
			t.wantDeclined(a, declinedAnswers+", or both values under valid names")
		}
	}
}

// longText selects a text of a little more than size bytes.
func longText(size int64) string {
	side := int(math.Sqrt(float64(size))) + 1
	return fmt.Sprintf("SELECT replace('%s', 'x', '%[1]s') AS t", strings.Repeat("x", side))
}

func refusesOversizedRow(t *trial) {
	// The small row shows that an error for the large one is about its size.
	small := t.ask(as("a text of a few bytes", sql("SELECT replace('x', 'x', 'xx') AS t")))
	if small.outcome() != sqlstream.OutcomeComplete {
		t.cannotUse(small, "replace()")
		return
	}
	limits := small.hello.Limits
	a := t.ask(as(fmt.Sprintf("a row over maxFrameBytes (%d)", limits.MaxFrameBytes), sql(longText(limits.MaxFrameBytes))))
	switch {
	case a.outcome() == sqlstream.OutcomeError, a.is(http.StatusRequestEntityTooLarge):
	case a.broke(sqlstream.RuleIncomplete) && len(a.rows) == 0:
	case a.isTruncatedBy(sqlstream.ByteLimit) && len(a.rows) == 0 && limits.ByteLimit < 2*limits.MaxFrameBytes: // it may be over both
	default:
		t.fail(a, "an error terminal, or else an incomplete stream")
	}
}

// cannotUse skips a rule whose SQL the server declines, as it may any that it thinks unsafe or too slow.
func (t *trial) cannotUse(a *answer, function string) {
	if a.isDeclined() || a.is(http.StatusGatewayTimeout) {
		t.skip("the server declines %s: %v", function, a)
	} else {
		t.fail(a, "a complete result")
	}
}

// isReadOnly asks the primary, because on a replica every transaction is read-only.
func isReadOnly(t *trial) {
	a := t.ask(onPrimary, sql("SELECT current_setting('transaction_read_only') AS read_only"))
	if a.isDeclined() {
		a = t.ask(onPrimary, sql("SHOW transaction_read_only"))
	}
	switch {
	case a.outcome() != sqlstream.OutcomeComplete:
		t.cannotUse(a, "current_setting() and SHOW on the primary")
	case !slices.Equal(a.rows, []string{"on"}):
		t.fail(a, "transaction_read_only to be on")
	case a.hello.ServedBy != sqlstream.Primary:
		t.skip("only a replica answered, where every transaction is read-only")
	}
}
