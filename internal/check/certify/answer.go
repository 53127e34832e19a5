package certify

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"peekq/internal/fault"
	"peekq/internal/human"
	"peekq/internal/interrupt"
	"peekq/internal/result"
	"peekq/internal/sqlstream"
	"peekq/internal/transport"
)

// answer is all that came back for one request.
type answer struct {
	id, about string // the request's id and description

	status  int   // 0 if no response came
	refusal error // why there is no stream: no response, or a status other than 200
	header  http.Header
	http2   bool
	start   time.Time
	waited  time.Duration // until the headers came

	mediaProblem error    // why the headers are not those of a v1 stream
	violation    error    // the first rule of the stream that was broken
	errorExtras  []string // members of the terminal's error that v1 forbids
	hello        *sqlstream.Hello
	columns      []string // nil without a schema
	rows         []string // the start of each row's cells, joined by commas
	terminal     *sqlstream.Terminal
	arrivals     arrivals
	gaveUp       bool // the request's time ran out while the stream was read
}

// ask sends a valid request with changes. Probes are harmless, so unlike a query
// it is sent again if the server is busy, or had dropped the idle connection.
func (t *trial) ask(changes ...change) *answer {
	a := t.askOnce(t.ctx, changes)
	if a.isDropped() && t.admitted {
		t.client.HTTP.Close()
		a = t.askOnce(t.ctx, changes)
	}
	for retries := 2; retries > 0 && a.is(http.StatusTooManyRequests) && interrupt.Sleep(t.ctx, busyPause); retries-- {
		a = t.askOnce(t.ctx, changes)
	}
	if a.errorExtras != nil {
		t.errorWithExtras = cmp.Or(t.errorWithExtras, a)
	}
	if len(t.result.Mismatches) == 0 {
		t.result.RequestID = a.id
	}
	return a
}

// askOnce changes nothing in t, so it may run beside another request.
func (t *trial) askOnce(ctx context.Context, changes []change) *answer {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	d, err := t.newDraft(ctx, changes)
	if err != nil {
		return &answer{refusal: err}
	}
	defer time.AfterFunc(d.timeout, func() { cancel(fault.New(fault.Unavailable, "no whole answer within %v", d.timeout)) }).Stop()
	client := t.client.HTTP
	if d.http1 {
		client = client.HTTP1()
		defer client.Close()
	}

	a := &answer{id: d.id, about: d.about, start: time.Now()}
	resp, err := client.Do(d.Request)
	if a.waited = time.Since(a.start); err != nil {
		a.refusal = err
		return a
	}
	defer resp.Body.Close()
	a.status, a.header, a.http2 = resp.StatusCode, resp.Header, resp.ProtoMajor == 2
	if problem := t.client.CheckResponse(resp); a.status != http.StatusOK {
		a.refusal = problem
	} else {
		// One rule is about the media type; the others still get to see the stream.
		a.mediaProblem = problem
		a.read(resp.Body, d, client.Redact)
		a.gaveUp = a.terminal == nil && ctx.Err() != nil
	}
	return a
}

func (a *answer) read(body io.Reader, d *draft, redact func(string) string) {
	var unknown error
	a.arrivals.src = body
	reader := sqlstream.NewReader(&a.arrivals, sqlstream.ReaderOptions{
		RequestID: d.id, Limit: d.limit,
		OnUnknownMember: func(member string) {
			if name, ok := strings.CutPrefix(member, "terminal.error."); ok {
				a.errorExtras = append(a.errorExtras, name)
			} else if unknown == nil {
				unknown = fmt.Errorf("protocol violation (rule %s): the member %s is unknown", sqlstream.RuleUnknownMember, member)
			}
		},
	})
	for _, column := range reader.Columns() {
		a.columns = append(a.columns, redact(column.Name))
	}
	for reader.Next() {
		if a.rows = append(a.rows, fmt.Sprintf("%.200s", redact(joinCells(reader.Row())))); len(a.rows) == 1 {
			interrupt.Sleep(d.Context(), d.stall)
		}
	}
	a.hello, a.violation = reader.Hello(), unknown
	if reader.Terminal() == nil {
		a.violation = cmp.Or(unknown, reader.Err())
	} else if unknown == nil {
		a.terminal = reader.Terminal()
	}
	if a.outcome() == sqlstream.OutcomeError {
		a.terminal.Error.Message = redact(a.terminal.Error.Message)
	}
}

// joinCells ignores quotes, since it is the driver's choice whether a number has them.
func joinCells(row result.Row) string {
	cells := make([]string, len(row))
	for i, cell := range row {
		if cells[i] = cell.String(); cell.IsNull() {
			cells[i] = "NULL"
		}
	}
	return strings.Join(cells, ",")
}

func (a *answer) is(statuses ...int) bool { return slices.Contains(statuses, a.status) }

// isDropped reports whether a connection failed: ours, or a proxy's to the server.
func (a *answer) isDropped() bool {
	_, dropped := errors.AsType[*transport.UnreachableError](a.refusal)
	return dropped || a.is(http.StatusBadGateway)
}

// broke reports whether the stream violated rule.
func (a *answer) broke(rule sqlstream.Rule) bool {
	violation, ok := errors.AsType[*sqlstream.ProtocolError](a.violation)
	return ok && violation.Rule == rule
}

func (a *answer) isBusy() bool {
	return a.is(http.StatusTooManyRequests, http.StatusServiceUnavailable, http.StatusGatewayTimeout)
}

// isRefused reports whether the server turned the request down for what it holds.
func (a *answer) isRefused() bool {
	return a.status/100 == 4 && !a.is(http.StatusRequestTimeout, http.StatusTooManyRequests)
}

// isDeclined reports whether the server would not run a statement, by an HTTP error or an error terminal.
func (a *answer) isDeclined() bool {
	return a.isRefused() && !a.is(http.StatusUnauthorized) || a.outcome() == sqlstream.OutcomeError
}

// outcome is empty unless a is a valid stream.
func (a *answer) outcome() sqlstream.Outcome {
	if a.terminal == nil {
		return ""
	}
	return a.terminal.Outcome
}

// wasCutOff reports whether the stream ended as one that takes too long may: in an error terminal, or at our own time-out.
func (a *answer) wasCutOff() bool { return a.outcome() == sqlstream.OutcomeError || a.gaveUp }

func (a *answer) isTruncatedBy(reason sqlstream.TruncationReason) bool {
	return a.outcome() == sqlstream.OutcomeTruncated && *a.terminal.Counts.TruncationReason == reason
}

func (a *answer) String() string {
	switch {
	case a.refusal != nil:
		return a.refusal.Error()
	case a.violation != nil:
		return "HTTP 200, then " + a.violation.Error()
	case a.terminal.Error != nil:
		return fmt.Sprintf("HTTP 200, then the error terminal %.80s: %.200s", a.terminal.Error.Code, a.terminal.Error.Message)
	}
	ending := "complete"
	if counts := a.terminal.Counts; counts.TruncationReason != nil {
		ending = fmt.Sprintf("truncated by %s with the lower bound %d", *counts.TruncationReason, counts.RowCountLowerBound)
	}
	return fmt.Sprintf("HTTP 200, %s, with %s", ending, describeTable(a.columns, a.rows))
}

func describeTable(columns, rows []string) string {
	const shown = 5
	text := fmt.Sprintf("the columns %.40q and %s", columns[:min(len(columns), shown)], human.Count(int64(len(rows)), "row"))
	if 0 < len(rows) && len(rows) <= shown {
		text += fmt.Sprintf(" %.60q", rows)
	}
	return text
}

// arrivals notes when the bytes of a body come.
type arrivals struct {
	src io.Reader

	// A Reader that gives up on the end of a body leaves a Read behind.
	mu           sync.Mutex
	first        time.Time // when the first byte came
	data         []byte    // the first maxKeptBytes
	longestPause time.Duration
	beforePause  int // how much of data had come before the longest pause
}

// maxKeptBytes is more than any probe that looks at arrivals asks for.
const maxKeptBytes = 8 << 20

func (a *arrivals) Read(p []byte) (int, error) {
	start := time.Now()
	n, err := a.src.Read(p)
	a.mu.Lock()
	defer a.mu.Unlock()
	if pause := time.Since(start); pause > a.longestPause {
		a.longestPause, a.beforePause = pause, len(a.data)
	}
	if len(a.data) == 0 {
		a.first = time.Now()
	}
	a.data = append(a.data, p[:min(n, maxKeptBytes-len(a.data))]...)
	return n, err
}

// early returns what had come when a valid stream paused for at least pause:
// how many bytes, and whether they are whole records.
func (a *arrivals) early(pause time.Duration) (size int, whole bool) {
	if a.longestPause < pause || a.beforePause == 0 {
		return 0, false
	}
	reader := sqlstream.NewReader(bytes.NewReader(a.data[:a.beforePause]), sqlstream.ReaderOptions{OnUnknownMember: func(string) {}})
	cut, ok := errors.AsType[*sqlstream.ProtocolError](result.Copy(result.Discard, reader))
	return a.beforePause, ok && cut.Offset == int64(a.beforePause)
}
