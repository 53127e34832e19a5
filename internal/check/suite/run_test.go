package suite

import (
	"context"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"peekq/internal/check/report"
	"peekq/internal/config"
	"peekq/internal/dev/testkit"
	"peekq/internal/fault"
	"peekq/internal/result"
	"peekq/internal/session"
	"peekq/internal/sqlstream"
)

func newRunner(t *testing.T, url string) *Runner {
	t.Helper()
	variables := map[string]string{"PEEKQ_TOKEN": "t0ken", "PEEKQ_CONFIG": filepath.Join(t.TempDir(), "none.yaml")}
	console := session.NewConsole(t.Context(), os.Stdin, os.Stdout, os.Stderr, func(name string) (string, bool) { value, ok := variables[name]; return value, ok })
	options := session.Options{Protocol: config.SQLStream, Settings: config.Settings{URL: url, Env: "e", Tenant: "t"}}
	return &Runner{Console: console, Options: options, Jobs: 4}
}

func serve(t *testing.T, handler http.Handler) *Runner {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return newRunner(t, server.URL)
}

func connect(t *testing.T, r *Runner, suite string) *Runner {
	t.Helper()
	checks, err := parse(suite, nil)
	if err == nil {
		t.Cleanup(r.Close)
		err = r.Connect(t.Context(), checks)
	}
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func run(t *testing.T, r *Runner, suite string) (results []report.Result) {
	t.Helper()
	err := connect(t, r, suite).Run(t.Context(), func(result report.Result) error {
		results = append(results, result)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return results
}

// column scripts a complete result of one column, n.
func column(id result.TypeID, cells ...string) string {
	return strings.Join(append([]string{fmt.Sprintf("schema n:%d", id)}, cells...), "\nrow ") + "\ncomplete"
}

func ago(d time.Duration) string { return `"` + time.Now().Add(-d).Format(time.RFC3339Nano) + `"` }

const (
	truncated   = "schema n:23\nrow 1\nrow 2\ntruncated row_limit"
	denied      = `error {"code":"42501","message":"denied"}`
	syntaxError = `error {"code":"42601","message":"syntax error"}`
	terminated  = `error {"code":"57P01","message":"terminating connection","retryable":true}`
	int8Array   = 1016
	textArray   = 1009
)

// verdicts pairs expectations and streams with the assertions that must fail.
var verdicts = []struct{ expect, stream, fails string }{
	{"", column(result.Int4), ""},
	{"", truncated, "outcome"},
	{"", denied, "outcome"},
	{"outcome: truncated", column(result.Int4, "1"), "outcome"},
	{"outcome: error", denied, ""},
	{"error_code: 42501", denied, ""},
	{"error_code: [42P01, 42501]", denied, ""},
	{"error_code: 08006", `error {"code":"08006","message":"m"}`, ""},
	{"error_code: 42P01", denied, "error_code"},
	{"error_code: 42501", column(result.Int4), "outcome"},
	{"rows: 1, each: {n: {min: 5}}", "schema n:23\nrow 1\n" + denied, "outcome"},
	{"served_by: replica, within: 1h", column(result.Int4), ""},
	{"served_by: primary, rows: 2, columns: [m]", column(result.Int4, "1"), "columns rows served_by"},
	{"within: 1ns", column(result.Int4, "1"), "within"},
	{"within: 50ms, rows: 1", "schema n:23\nrow 1\nwait", "within"},
	{"outcome: error", syntaxError, "outcome"},
	{"outcome: [complete, error]", syntaxError, "outcome"},
	{"outcome: error, error_code: 42601", syntaxError, ""},
	{"error_code: 57P01", terminated, ""},
	{"http_status: 403", column(result.Int4), "http_status"},
	{"http_status: 403", denied, "http_status"},

	{"rows: 0", column(result.Int4), ""},
	{"rows: {min: 2, max: 2}", column(result.Int4, "1", "2"), ""},
	{"rows: {min: 3}", column(result.Int4, "1", "2"), "rows"},
	{"rows: {max: 1}", column(result.Int4, "1", "2"), "rows"},
	{"outcome: truncated, rows: {min: 3}", truncated, ""},
	{"outcome: truncated, rows: {min: 4}", truncated, "rows"},
	{"outcome: truncated, rows: {max: 1000}", truncated, "rows"},
	{"outcome: truncated, rows: 2", truncated, "rows"},
	{"outcome: truncated, rows: 3", truncated, "rows"},
	{"outcome: truncated, values: [[1], [2]]", truncated, "values"},
	{"outcome: truncated, values: [[1], [2], [3]]", truncated, "values"},

	{"columns: [a, b]", "schema a:20 b:25\ncomplete", ""},
	{"columns: [b, a]", "schema a:20 b:25\ncomplete", "columns"},
	{"columns: [a]", "schema a:20 b:25\ncomplete", "columns"},
	{"columns: {b: 'text[]', a: BIGINT, c: 16385}", "schema a:20 b:1009 c:16385\ncomplete", ""},
	{"columns: {a: int4}", "schema a:20\ncomplete", "columns"},
	{"columns: {a: int8}", "schema a:20 b:25\ncomplete", "columns"},

	{"values: [[42]]", column(result.Int8, `"42"`), ""},
	{"values: [['42'], [1.5], [1e3]]", column(result.Numeric, "42", `"1.50"`, `"1000"`), ""},
	{"values: [[9007199254740993]]", column(result.Int8, `"9007199254740992"`), "values"},
	{"values: [[NaN], [-Infinity]]", column(result.Numeric, `"NaN"`, `"-Infinity"`), ""},
	{"values: [[7]]", column(result.Text, `"007"`), "values"},
	{"values: [[007], [1.50], [True], [2031-03-08], [é]]", column(result.Text, `"007"`, `"1.50"`, `"True"`, `"2031-03-08"`, `"\u00e9"`), ""},
	{"values: [[1.5]]", column(result.Text, `"1.50"`), "values"},
	{"values: [[null]]", column(result.Text, "null"), ""},
	{"values: [[null]]", column(result.Text, `"null"`), "values"},
	{"values: [['null']]", column(result.Text, "null"), "values"},
	{"values: [['']]", column(result.Text, "null"), "values"},
	{"values: [[true], ['false']]", column(result.Bool, "true", "false"), ""},
	{"values: [[1]]", column(result.Bool, "true"), "values"},
	{"values: [[2031-03-08], ['2031-03-08 16:00:00+01']]", column(result.TimestampTZ, `"2031-03-08T00:00:00.000Z"`, `"2031-03-08T15:00:00.000Z"`), ""},
	{"values: [[2031-03-08]]", column(result.TimestampTZ, `"2031-03-08T00:00:00.000001Z"`), "values"},
	{"values: [[{b: [1.0, null], a: x}]]", column(result.JSONB, `{"a":"x","b":[1,null]}`), ""},
	{"values: [[{a: 1}]]", column(result.JSONB, `{"a":"1"}`), "values"},
	{"values: [[{a: true}]]", column(result.JSONB, `{"a":"true"}`), "values"},
	{"values: [[[[1], 2]]]", column(result.JSONB, `[[1,2]]`), "values"},
	{"values: [[[1, 2]]]", column(int8Array, `["1","2"]`), ""},
	{"values: [[[2, 1]]]", column(int8Array, `["1","2"]`), "values"},
	{"values: [[[ab, c]]]", column(textArray, `["a","bc"]`), "values"},
	{"values: [[1]]", column(result.Int4, "1", "1"), "values"},
	{"values: [[1], [1]]", column(result.Int4, "1"), "values"},
	{"values: [[1, 2]]", column(result.Int4, "1"), "values"},
	{"values: []", column(result.Int4), ""},
	{"values: [[2], [1]]", column(result.Int4, "1", "2"), "values"},
	{"values: [[{days: 30}]]", column(result.Interval, `{"months":1}`), "values"},
	{"each: {n: {unique: true}}", column(result.Interval, `{"days":1}`, `{"hours":24}`), ""},
	{"values: [[2], [1]], key: n", column(result.Int4, "1", "2"), ""},
	{"values: [[1], [1]], key: n", column(result.Int4, "1", "1"), "values"},
	{"values: [[1], [2]], tolerance: 0.01", column(result.Float8, "1.001", "2"), ""},
	{"values: [[2], [1]], tolerance: 0.01", column(result.Float8, "1.001", "2"), "values"},
	{"values: [[1]]", "schema row:23\nrow 1\ncomplete", ""},
	// As the first release printed these types.
	{"values: [[{days: 3}], [{}]]", column(result.Interval, `{"days":3}`, "{}"), ""},
	{"values: [[{type: Buffer, data: [0, 200]}]]", column(result.Bytea, `{"type":"Buffer","data":[0,200]}`), ""},
	{"values: [[{x: 1, y: 2.5}]]", column(result.Point, `{"x":1,"y":2.5}`), ""},
	{"values: [['2031-03-08T15:00:00.000Z']]", column(result.Timestamp, `"2031-03-08T15:00:00.000Z"`), ""},
	{"each: {n: {matches: '\\.000Z$'}}", column(result.Timestamp, `"2031-03-08T15:00:00.000Z"`), ""},
	{"each: {n: {gt: 1, lt: 2}}", column(result.Numeric, `"1.01"`), ""},
	{"each: {n: {gt: 1, lt: 2}}", column(result.Numeric, `"1.0"`, `"2"`), "each.n.gt each.n.lt"},
	{"each: {n: {min: 1, in: [1], unique: true, nullable: true}}", column(result.Int4, "null", "null"), ""},
	{"each: {n: {min: 1, nullable: true}}", column(result.Int4, "null", "0"), "each.n.min"},
	{"values: []", column(result.Int4, "1"), "values"},

	{"each: {n: {min: 1}}", column(result.Int4), "each"},
	{"each: {n: {min: 1}}, rows: {min: 0}", column(result.Int4), ""},
	{"each: {n: {min: 1}}, rows: {min: 0}, outcome: truncated", "schema n:23\ntruncated byte_limit", "each"},
	{"each: {N: {min: 1}}, rows: 0", column(result.Int4), "each.N"},
	{"each: {n: {min: -1.5, max: 10, not_null: true}}", column(result.Numeric, `"-1.50"`, `"9"`, `"10.0"`), ""},
	{"each: {n: {min: 9007199254740993}}", column(result.Int8, `"9007199254740992"`), "each.n.min"},
	{"each: {n: {max: 0.3}}", column(result.Float8, "0.30000000000000004"), "each.n.max"},
	{"each: {n: {min: 1, max: 1e999}}", column(result.Numeric, `"Infinity"`), "each.n.max"},
	{"each: {n: {min: 1, max: 1}}", column(result.Numeric, `"NaN"`), "each.n.max each.n.min"},
	{"each: {n: {min: 1}}", column(result.Text, `"007"`), "each.n.min"},
	{"each: {n: {min: 1}}", column(result.JSONB, "2"), ""},
	{"each: {n: {min: 0, max: 9, matches: '.*', max_age: 1h, not_null: true, in: [1]}}", column(result.Int4, "null"),
		"each.n.in each.n.matches each.n.max each.n.max_age each.n.min each.n.not_null"},
	{"each: {n: {min: 2031-03-08, max: 2031-03-09}}", column(result.Date, `"2031-03-08T00:00:00.000Z"`), ""},
	{"each: {n: {min: 2031-03-08}}", column(result.Text, `"2031-03-08 00:30:00.5+01"`), "each.n.min"},
	{"each: {n: {in: [1.0, null]}}", column(result.Int8, `"1"`, "null"), ""},
	{"each: {n: {in: [7]}}", column(result.Text, `"7"`, `"007"`), "each.n.in"},
	{`each: {n: {matches: '^a"b'}}`, column(result.Text, `"a\"bc"`), ""},
	{"each: {n: {matches: ^b}}", column(result.Text, `"b"`, `"ab"`), "each.n.matches"},
	{"each: {n: {unique: true}}", column(result.Text, `"1.5"`, `"1.50"`, "null", "null"), ""},
	{"each: {n: {unique: true}}", column(result.Numeric, `"1.5"`, `"1.50"`), "each.n.unique"},
	{"each: {n: {unique: true}}", column(result.Text, `"é"`, `"\u00e9"`), "each.n.unique"},
	{"each: {n: {unique: true}}", column(result.Text, "null"), "each.n.unique"},
	{"each: {n: {max_age: 1d}}", column(result.TimestampTZ, ago(time.Hour), ago(-time.Hour)), ""},
	{"each: {n: {max_age: 1d}}", column(result.TimestampTZ, ago(25*time.Hour)), "each.n.max_age"},
	{"each: {n: {max_age: 1d}}", column(result.TimestampTZ, `"9999-12-31T00:00:00.000Z"`), "each.n.max_age"},
}

func TestVerdicts(t *testing.T) {
	for _, c := range verdicts {
		got := run(t, serve(t, testkit.NewMock("hello\n"+c.stream)), withExpect(c.expect))[0]
		var fails []string
		for _, m := range got.Mismatches {
			fails = append(fails, m.Assertion)
		}
		if slices.Sort(fails); got.Err != nil || strings.Join(fails, " ") != c.fails {
			t.Errorf("{%s} on %q: want %q to fail, got %+v", c.expect, c.stream, c.fails, got)
		}
	}
}

func TestWhatCouldNotBeRunIsAnError(t *testing.T) {
	for script, kind := range map[string]fault.Kind{
		"status 403":                     fault.Denied,
		"status 400":                     fault.Rejected,
		"status 503":                     fault.Unavailable,
		"hello\n" + terminated:           fault.Unavailable,
		"hello\nschema n:23\nrow 1":      fault.Protocol,
		"hello\n" + denied + "\nraw `x`": fault.Protocol,
	} {
		mock := testkit.NewMock(script)
		got := run(t, serve(t, mock), withExpect("outcome: [complete, truncated, error]"))[0]
		if got.Status() != report.Error || fault.KindOf(got.Err) != kind || len(mock.Requests()) != 1 {
			t.Errorf("%q: got %+v after %d requests", script, got, len(mock.Requests()))
		}
	}
}

func TestTimeouts(t *testing.T) {
	for _, script := range []string{"hang", "hello\nwait"} {
		r := serve(t, testkit.NewMock(script))
		r.Timeout = 20 * time.Millisecond
		results := run(t, r, "checks: [{name: a, sql: q}, {name: b, sql: q, timeout: 30ms}]")
		if got := fmt.Sprint(results[0].Err, "; ", results[1].Err); got != "timed out after 20ms; timed out after 30ms" {
			t.Errorf("%q: got %s", script, got)
		}
	}
}

func TestSilenceEndsOnlyACheckWithoutATimeout(t *testing.T) {
	for _, script := range []string{"hang", "hello\nwait"} {
		r := serve(t, testkit.NewMock(script))
		r.IdleTimeout = 20 * time.Millisecond
		results := run(t, r, "checks: [{name: a, sql: q}, {name: b, sql: q, timeout: 100ms}]")
		if got := fmt.Sprint(results[0].Err, "; ", results[1].Err); got != "the server sent nothing for 20ms; timed out after 100ms" {
			t.Errorf("%q: got %s", script, got)
		}
	}
}

func TestSilenceCutsNoMovingStream(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, onRead, cancel := withIdleTimeout(t.Context(), time.Minute)
		defer cancel()
		for body := (watchedReader{strings.NewReader("0123456789"), onRead}); ctx.Err() == nil; time.Sleep(59 * time.Second) {
			if _, err := body.Read(make([]byte, 1)); err != nil {
				return
			}
		}
		t.Error(context.Cause(ctx))
	})
}

func TestOrderJobsAndConnections(t *testing.T) {
	const count = 40
	var (
		mock                  = testkit.NewMock("hello\n" + column(result.Int4))
		answered, connections atomic.Int64
		othersDone            = make(chan struct{})
	)
	// The first check is answered last, so it must run beside the others.
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get(sqlstream.HeaderDBRead) == "primary" {
			<-othersDone
		} else if answered.Add(1) == count-1 {
			close(othersDone)
		}
		mock.ServeHTTP(w, r)
	}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.Start()
	defer server.Close()
	var suite strings.Builder
	suite.WriteString("checks:\n- {name: 0, sql: q, db_read: primary}\n")
	for i := 1; i < count; i++ {
		fmt.Fprintf(&suite, "- {name: %d, sql: q}\n", i)
	}
	r := newRunner(t, server.URL)
	r.Jobs = 2
	ids := map[string]bool{}
	for i, got := range run(t, r, suite.String()) {
		if ids[got.RequestID] = true; got.Name != fmt.Sprint(i) || got.Status() != report.Pass {
			t.Errorf("result %d is %+v", i, got)
		}
	}
	// A spare connection may be dialled while another is on its way back to the pool.
	if len(ids) != count || connections.Load() > count/4 {
		t.Errorf("%d ids over %d connections", len(ids), connections.Load())
	}
}

func TestWait(t *testing.T) {
	var (
		statuses = []int{http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout, http.StatusInternalServerError}
		polls    = make(chan string, 10)
		notes    int
	)
	r := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); !strings.Contains(string(body), `"sql":"SELECT 1"`) {
			t.Errorf("polled with %s", body)
		}
		w.WriteHeader(statuses[len(polls)])
		polls <- r.Header.Get(sqlstream.HeaderRequestID)
	}))
	err := connect(t, r, withKeys("sql: q")).Wait(t.Context(), time.Minute, func(string, error) { notes++ })
	if err != nil || notes != 1 || len(polls) != len(statuses) {
		t.Fatalf("got %v after %d polls and %d notes", err, len(polls), notes)
	}
	if first, second := <-polls, <-polls; first == second {
		t.Errorf("two polls had the id %s", first)
	}
}

func TestWaitGivesUp(t *testing.T) {
	for _, script := range []string{"status 503", "hang", "hello\n" + terminated} {
		err := connect(t, serve(t, testkit.NewMock(script)), withKeys("sql: q")).Wait(t.Context(), 150*time.Millisecond, func(string, error) {})
		if fault.KindOf(err) != fault.Unavailable || !strings.Contains(err.Error(), "(e/t) did not come up within 150ms: ") {
			t.Errorf("%s: got %v", script, err)
		}
	}
}

func TestHTTPStatus(t *testing.T) {
	for script, want := range map[string]report.Status{
		"status 403": report.Pass, "status 404": report.Pass, "status 400": report.Fail, "status 401": report.Error, "status 503": report.Error,
	} {
		if got := run(t, serve(t, testkit.NewMock(script)), withExpect("http_status: [403, 404]"))[0]; got.Status() != want {
			t.Errorf("%s: got %+v", script, got)
		}
	}
}

func TestWithinEndsOnASilentServer(t *testing.T) {
	got := run(t, serve(t, testkit.NewMock("hang")), withExpect("within: 50ms"))[0]
	if got.Status() != report.Fail || got.Mismatches[0].Assertion != "within" || len(got.NotChecked) != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestAPassSaysWhatWasNotChecked(t *testing.T) {
	for _, c := range []struct{ keys, stream, want string }{
		{"sql: q", column(result.Int4), "the check has no expect"},
		{"sql: q, expect: {}", column(result.Int4), "the check has no expect"},
		{"sql: q, expect: {outcome: truncated, each: {n: {min: 1}}}", truncated, "the rows after the first 2 of at least 3"},
		{"sql: q, expect: {rows: {min: 0}, each: {n: {min: 1}}}", column(result.Int4), "there are no rows"},
		{"sql: q, expect: {outcome: error}", denied, "it was error 42501"},
		{"sql: q, expect: {each: {n: {min: 1}}}", column(result.Int4, "1"), ""},
	} {
		got := run(t, serve(t, testkit.NewMock("hello\n"+c.stream)), withKeys(c.keys))[0]
		if said := strings.Join(got.NotChecked, ";"); got.Status() != report.Pass || !strings.Contains(said, c.want) || (said == "") != (c.want == "") {
			t.Errorf("%s: got %+v", c.keys, got)
		}
	}
}

func TestAFailureShowsOnlyWhatDiffers(t *testing.T) {
	var cells, rows, fields, names []string
	for i := range 97 {
		cells, rows = append(cells, fmt.Sprint(i)), append(rows, fmt.Sprintf("[%d]", i))
	}
	for i := range 18 {
		fields, names = append(fields, fmt.Sprintf("c%d:23", i)), append(names, fmt.Sprintf("c%d: int4", i))
	}
	values, wide := "values: ["+strings.Join(rows, ", ")+"]", "schema "+strings.Join(fields, " ")+"\ncomplete"
	columns := "columns: {" + strings.Join(names, ", ") + "}"
	for _, c := range []struct{ expect, stream, want string }{
		{"rows: 0", column(result.Int4, "7", "8"), "[{1 n = 7} {2 n = 8}]"},
		{values, column(result.Int4, cells[1:]...), "[{0 only in the suite: n=0}]"},
		{strings.Replace(values, "[50]", "[-1]", 1), column(result.Int4, cells...), "[{0 row=51: n is 50 in the result, -1 in the suite}]"},
		{strings.Replace(columns, "c7: int4", "c7: bigint", 1), wide, "[{0 c7 is int4, not bigint}]"},
		{strings.Replace(columns, "c7", "x", 1), wide, "[{0 x is missing} {0 c7 is not in the list}]"},
		{"columns: [a, c, b]", "schema a:23 b:23 c:23\ncomplete", "[{0 column 2 is b, not c}]"},
	} {
		got := run(t, serve(t, testkit.NewMock("hello\n"+c.stream)), withExpect(c.expect))[0]
		if len(got.Mismatches) != 1 || fmt.Sprint(got.Mismatches[0].Rows) != c.want {
			t.Errorf("want %s, got %+v", c.want, got)
		}
	}
}

func TestAnOddCharacterInTheSQLIsNamed(t *testing.T) {
	r := serve(t, testkit.NewMock("hello\n"+`error {"code":"42703","message":"no column\nHINT: look"}`))
	got := run(t, r, withKeys("sql: SELECT a\u00a0b, expect: {outcome: error}"))[0]
	if len(got.Mismatches) != 1 || !strings.Contains(got.Mismatches[0].Hint, "non-breaking space") || len(got.Mismatches[0].Notes) != 3 {
		t.Errorf("got %+v", got)
	}
}

// The clock is a fake one, since a real server might not answer even once in time.
func TestEventuallyEndsWithTheLastWholeAnswer(t *testing.T) {
	for _, answers := range []int{1, 3, math.MaxInt} {
		synctest.Test(t, func(t *testing.T) {
			given := 0
			got := eventually(t.Context(), time.Minute, func(ctx context.Context) report.Result {
				if given == answers || ctx.Err() != nil {
					<-ctx.Done()
					return report.Result{Err: context.Cause(ctx)}
				}
				given++
				return report.Result{Mismatches: []report.Mismatch{{Line: given}}}
			})
			if got.Status() != report.Fail || got.Mismatches[0].Line != given || got.Attempts != given || given < min(answers, 30) || got.Elapsed != time.Minute {
				t.Errorf("after %d answers: got %+v", given, got)
			}
		})
	}
}

func TestEventually(t *testing.T) {
	const none, one = "hello\nschema n:23\ncomplete", "hello\nschema n:23\nrow 1\ncomplete"
	for _, c := range []struct {
		limit   string
		scripts []string // the last one repeats
		want    report.Status
	}{
		{"1h", []string{"status 503", none, one, "status 500"}, report.Pass},
		{"50ms", []string{"hang"}, report.Error},
	} {
		var requests atomic.Int64
		got := run(t, serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			testkit.NewMock(c.scripts[min(int(requests.Add(1)), len(c.scripts))-1]).ServeHTTP(w, r)
		})), withKeys("sql: q, expect: {rows: 1}, eventually: "+c.limit))[0]
		if got.Status() != c.want || c.want == report.Pass && got.Attempts != 3 {
			t.Errorf("%q: got %+v", c.scripts, got)
		}
	}
}
