package certify

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"peekq/internal/dev/testkit"
	"peekq/internal/result"
	"peekq/internal/server/demo"
	"peekq/internal/sqlstream"
)

const (
	secret    = "the-secret-session"
	mediaType = "application/vnd.rokks.sql-query-stream+json; version=1"
	maxFrame  = 100_000
	maxBody   = 32 << 20
)

// reference is a server written from the specification, apart from peekq's own.
// It runs SQL on the demo's SQLite, and imitates the statements that need PostgreSQL.
type reference struct {
	// flaw names the one rule that it breaks, as the probe does.
	flaw string
	// other takes the other way wherever the specification allows two.
	other bool
	// blocks, if set, is the size of the blocks in which a proxy passes the stream on.
	blocks int
	// sleepless is how it looks when a sleep passes while earlier rows are still on their way.
	sleepless bool
	// activity holds the SQL of each sleeping query, as pg_stat_activity would.
	activity         *sync.Map
	hidesActivity    bool
	statementTimeout time.Duration
}

type refRequest struct {
	*http.Request
	body   []byte
	fields map[string]any
}

func (r refRequest) text(name string) string { s, _ := r.fields[name].(string); return s }
func (r refRequest) params() []any           { p, _ := r.fields["params"].([]any); return p }
func (r refRequest) limit() float64          { n, _ := r.fields["limit"].(float64); return n }

func (r refRequest) repeats(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return len(r.Header.Values(name)) > 1 })
}

func (s reference) either(usual, other int) int {
	if s.other {
		return other
	}
	return usual
}

type refRule struct {
	name   string
	broken bool
	status int
}

func (s reference) enforce(rules ...refRule) int {
	for _, rule := range rules {
		if rule.broken && rule.name != s.flaw {
			return rule.status
		}
	}
	return 0
}

func (s reference) authenticate(r *http.Request) int {
	given := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	if cookie, err := r.Cookie("sid"); err == nil {
		given = cookie.Value
	}
	return s.enforce(
		refRule{"a credential is required", given == "", s.either(401, 403)},
		refRule{"a wrong credential is refused", given != "" && given != secret, s.either(401, 403)})
}

func (s reference) admitHeaders(r refRequest) int {
	accept, ours := r.Header.Get("Accept"), strings.HasPrefix(r.Header.Get("Accept"), "application/vnd.rokks")
	return s.enforce(
		refRule{"the environment is required", r.Header.Get("x-env-id") == "", s.either(400, 403)},
		refRule{"the tenant is required", r.Header.Get("x-tenant-id") == "", s.either(400, 401)},
		refRule{"an unknown environment gets no rows", !slices.Contains([]string{"", "e"}, r.Header.Get("x-env-id")), s.either(403, 404)},
		refRule{"an unknown tenant gets no rows", !slices.Contains([]string{"", "t", "foreign"}, r.Header.Get("x-tenant-id")), s.either(403, 404)},
		refRule{foreign, r.Header.Get("x-tenant-id") == "foreign", s.either(403, 401)},
		refRule{"", s.flaw == "x-db-read takes its four values" && r.Header.Get("x-db-read") == "eventual", 400},
		refRule{"Accept must be the v1 media type", !ours, 406},
		refRule{"Accept must name version 1 and nothing else", ours && accept != mediaType, s.either(406, 415)},
		refRule{"Content-Type must be JSON", r.Header.Get("Content-Type") != "application/json", 415},
		refRule{"a compressed body is refused", r.Header.Get("Content-Encoding") != "", 415},
		refRule{"Expect is refused", r.Header.Get("Expect") != "", 417},
		refRule{"a repeated protocol header is refused", r.repeats("x-req-id", "x-env-id", "x-tenant-id", "x-priority", "x-db-read", "Accept"), 400},
		refRule{"a repeated Content-Type is refused", r.repeats("Content-Type"), s.either(400, 415)},
		refRule{"x-req-id is required", r.Header.Get("x-req-id") == "", 400},
	)
}

// measure counts in the strictest way, or else in the most lenient.
func (s reference) measure(value any) (nodes, depth, key int) {
	var children []any
	switch value := value.(type) {
	case []any:
		children = value
	case map[string]any:
		for name, child := range value {
			children, key, nodes = append(children, child), max(key, len(name)), nodes+s.either(1, 0)
		}
	default:
		return s.either(1, 0), s.either(1, 0), 0
	}
	for _, child := range children {
		n, d, k := s.measure(child)
		nodes, depth, key = nodes+n, max(depth, d), max(key, k)
	}
	return nodes + 1, depth + 1, key
}

func (s reference) admitBody(r refRequest) int {
	if r.fields == nil {
		return s.enforce(refRule{"the body must be JSON", true, 400}, refRule{"-", true, 500})
	}
	id, params := r.Header.Get("x-req-id"), r.params()
	serialized, _ := json.Marshal(params)
	nodes, depth, key := s.measure(params)
	known := []string{"protocolVersion", "requestId", "sql", "params", "limit"}
	large := s.either(413, 400)
	rules := []refRule{
		{"protocolVersion must be 1", r.fields["protocolVersion"] != 1.0, 400},
		{"requestId must equal x-req-id", id != "" && r.text("requestId") != id, 400},
		{"requestId must be a UUID", id != "" && uuid.Validate(id) != nil, 400},
		{"sql must be a string", r.text("sql") == "", 400},
		{"params must be an array", r.fields["params"] != nil && params == nil, 400},
		{"limit must be a positive safe integer", r.limit() < 1 || r.limit() >= 1<<53 || r.limit() != math.Trunc(r.limit()), 400},
		{"refuses an oversized body of unstated length", r.ContentLength < 0 && len(r.body) > 256<<10, s.either(413, 411)},
	}
	for name := range r.fields {
		rules = append(rules, refRule{"an unknown field is refused", !slices.Contains(known, name), 400})
	}
	for _, size := range []struct {
		inside, outside string
		size, limit     int
	}{
		{"admits a body of 262144 bytes", "refuses a body of 327680 bytes", int(r.ContentLength), 256 << 10},
		{"admits SQL of 65536 bytes", "refuses SQL of 81920 bytes", len(r.text("sql")), 64 << 10},
		{"admits params of 131072 bytes", "refuses params of 163840 bytes", len(serialized), 128 << 10},
		{"admits params with 1024 entries", "refuses params with 1280 entries", len(params), 1024},
		{"admits params with 8188 nodes", "refuses params with 10240 nodes", nodes, 8192},
		{"admits params nested 14 deep", "refuses params nested 20 deep", depth, 16},
		{"admits an object key of 256 bytes", "refuses an object key of 320 bytes", key, 256},
	} {
		if s.flaw == size.inside {
			size.limit--
		}
		rules = append(rules, refRule{size.outside, size.size > size.limit, large})
	}
	return s.enforce(rules...)
}

func (s reference) admit(r *refRequest) int {
	if status := s.enforce(refRule{"only POST is allowed", r.Method != http.MethodPost, 405}); status != 0 {
		return status
	}
	parsesFirst := s.flaw == "authentication comes before the body is parsed"
	if parsesFirst || s.flaw == "authentication comes before the body is read" {
		if r.body, _ = io.ReadAll(r.Body); parsesFirst && r.Header.Get("Content-Encoding") == "" && !jsontext.Value(r.body).IsValid() {
			return 400
		}
	}
	if status := cmp.Or(s.authenticate(r.Request), s.admitHeaders(*r)); status != 0 {
		return status
	}
	if r.body == nil {
		r.body, _ = io.ReadAll(r.Body)
	}
	if json.Unmarshal(r.body, &r.fields) != nil {
		r.fields = nil
	}
	return s.admitBody(*r)
}

// table is a whole result. The last row, or the end if there is none, comes after a sleep.
type table struct {
	columns []result.Column
	rows    []string
	sleep   time.Duration
	clocked bool // each row begins with the time at which it is made
	err     error
}

func (t *table) Begin(columns []result.Column) error { t.columns = columns; return nil }

func (t *table) Row(row result.Row) error {
	cells := make([][]byte, len(row))
	for i, cell := range row {
		cells[i] = cell
	}
	t.rows = append(t.rows, string(bytes.Join(cells, []byte(","))))
	return nil
}

var (
	sleepCall  = regexp.MustCompile(`pg_sleep\(([\d.]+)\)`)
	seriesCall = regexp.MustCompile(`repeat\('x', (\d+)\).*generate_series\(1, (\d+)\)`)
	wideSeries = regexp.MustCompile(`replace\('(x+)'.* FROM \(`)
	lookFor    = regexp.MustCompile(`pg_stat_activity.*'(\w+)' \|\| '(\w+)'`)
)

// imitate answers the statements that need PostgreSQL, or that SQLite would take long over.
func (s reference) imitate(r refRequest) *table {
	t, text := &table{columns: []result.Column{{Name: "n"}}, rows: []string{"1"}}, r.text("sql")
	fill := func(width, count int) {
		t.rows = slices.Repeat([]string{`"` + strings.Repeat("x", width) + `"`}, count)
	}
	sleep, series, wide, look := sleepCall.FindStringSubmatch(text), seriesCall.FindStringSubmatch(text), wideSeries.FindStringSubmatch(text), lookFor.FindStringSubmatch(text)
	if sleep != nil {
		t.sleep, _ = time.ParseDuration(sleep[1] + "s")
	}
	switch {
	case series != nil:
		width, _ := strconv.Atoi(series[1])
		count, _ := strconv.Atoi(series[2])
		fill(width, count)
		if t.clocked = strings.Contains(text, "clock_timestamp"); t.clocked {
			t.columns = result.TextColumns("made", "t")
		}
	case wide != nil:
		fill(len(wide[1])*len(wide[1]), int(r.limit()))
	case look != nil:
		t.rows[0] = "0"
		for sql := range s.activity.Range {
			if strings.Contains(*sql.(*string), look[1]+look[2]) && !s.hidesActivity {
				t.rows[0] = "1"
			}
		}
	case sleep == nil:
		return nil
	}
	return t
}

// sleep returns an error if the statement time-out ends it.
func (s reference) sleep(r refRequest, d time.Duration) error {
	sql := new(r.text("sql"))
	s.activity.Store(sql, true)
	defer s.activity.Delete(sql)
	left := r.Context().Done()
	if s.flaw == dropped || s.flaw == "ignores resets" && r.ProtoMajor == 2 {
		left = nil
	}
	select {
	case <-left:
	case <-time.After(d):
	case <-time.After(cmp.Or(s.statementTimeout, time.Hour)):
		return io.EOF
	}
	return nil
}

func (s reference) execute(r refRequest) *table {
	text := r.text("sql")
	if imitated := s.imitate(r); imitated != nil {
		return imitated
	}
	switch {
	case strings.Contains(text, "sqlite_version"), s.other && strings.Contains(text, "current_setting"):
		text = "SELECT refused"
	case strings.Contains(text, "transaction_read_only"):
		text = "SELECT 'on' AS v"
		if s.flaw == "the transaction is read-only" && r.Header.Get("x-db-read") == "primary" {
			text = "SELECT 'off' AS v"
		}
	case s.flaw == "only one statement runs":
		text, _, _ = strings.Cut(text, ";")
	case s.flaw == "parameters are bound by position" && len(r.params()) == 3:
		slices.Reverse(r.params())
	}
	request := sqlstream.Request{SQL: text, Limit: 1 << 20}
	if r.params() != nil {
		request.Params, _ = json.Marshal(r.params())
	}
	t := runOnce(request)
	t.columns = slices.Clone(t.columns) // checkNames renames them
	return &t
}

// The tests send the same statements again and again, and SQLite is slow under the race detector.
var (
	engine = demo.NewEngine()
	tables sync.Map // by SQL and parameters
)

func runOnce(request sqlstream.Request) table {
	key := request.SQL + string(request.Params)
	if known, ok := tables.Load(key); ok {
		return known.(table)
	}
	var t table
	session, err := engine.Open(context.Background(), "")
	if t.err = err; err == nil {
		defer session.Close()
		t.err = session.Query(context.Background(), request, &t)
	}
	tables.Store(key, t)
	return t
}

// checkNames leaves t with valid names, or as a failure.
func (s reference) checkNames(t *table) {
	if len(t.columns) != 2 {
		return
	}
	first, second := t.columns[0].Name, &t.columns[1].Name
	switch {
	case first == *second && s.flaw == "duplicate column names never reach the schema":
		t.columns, t.rows = t.columns[1:], []string{"2"} // as rows made of objects do
	case *second == "__proto__" && s.flaw == "__proto__ never reaches the schema":
	case first != *second && *second != "__proto__" && (s.flaw != "column names are case-sensitive" || !strings.EqualFold(first, *second)):
	case s.other:
		*second += "_2"
	default:
		*t = table{err: io.EOF}
	}
}

func (s reference) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	r := refRequest{Request: req}
	if status := s.admit(&r); status != 0 {
		w.WriteHeader(status)
		return
	}
	t := s.execute(r)
	s.checkNames(t)
	switch early := t.err != nil && t.columns == nil; {
	case early && s.flaw == "an error before the schema is reported" && strings.Contains(r.text("sql"), "no_such_column"):
		t.err, t.columns = nil, []result.Column{{Name: "n"}}
		w.Header().Set("Content-Type", mediaType)
	case early && s.other && !strings.Contains(r.text("sql"), "no_such_function"):
		w.WriteHeader(http.StatusBadRequest)
		return
	case s.flaw == "the media type is exact":
		w.Header().Set("Content-Type", mediaType+"; charset=utf-8")
	default:
		w.Header().Set("Content-Type", mediaType)
	}
	s.stream(w, r, t)
}

func (s reference) stream(w http.ResponseWriter, r refRequest, t *table) {
	if s.flaw == "records are delivered incrementally" {
		s.blocks = 16 << 20
	}
	var out bytes.Buffer
	send := func(size int) {
		_, _ = w.Write(out.Next(size)) // the client may have left
		_ = http.NewResponseController(w).Flush()
	}
	defer func() { send(out.Len()) }()
	flush := func() {
		if s.blocks == 0 {
			send(out.Len())
		}
	}
	written, waited := 0, time.Duration(0)
	record := func(format string, args ...any) {
		n, _ := out.Write(testkit.Frame(`{"v":1,` + fmt.Sprintf(format, args...) + "}"))
		written += n
		for block := cmp.Or(s.blocks, 256<<10); out.Len() >= block; {
			send(block)
		}
	}
	id, limit, servedBy := r.text("requestId"), int(max(r.limit(), 1)), "replica"
	if r.Header.Get("x-db-read") == "primary" {
		servedBy = "primary"
	}
	record(`"type":"hello","requestId":%q,"servedBy":%q,"limits":{"rows":%d,"byteLimit":%d,"maxFrameBytes":%d,"workerBatchBytes":1}`,
		id, servedBy, limit, maxBody, maxFrame)
	if !s.other { // the other holds hello back until its first batch
		flush()
	}

	total := len(t.rows)
	switch {
	case s.flaw == "a small result is complete" && total == 3 && limit > 3,
		s.flaw == "a result of exactly limit rows keeps them all" && total == 3 && limit == 3,
		s.flaw == "a long result is whole and in order" && total == 10_000 && t.sleep == 0:
		t.rows = t.rows[:total-1]
	case s.flaw == "a result over the limit is truncated" && total > limit:
		t.rows = t.rows[:limit]
	case s.flaw == "an empty result has its schema" && total == 0 && t.columns != nil:
		t.columns = []result.Column{}
	case s.flaw == "an error after the schema ends in an error terminal" && total > 0:
		t.err = nil
	}
	if t.columns != nil {
		var fields []string
		for _, column := range t.columns {
			fields = append(fields, fmt.Sprintf(`{"name":%q,"dataTypeID":%d}`, column.Name, column.Type))
		}
		record(`"type":"schema","fields":[%s]`, strings.Join(fields, ","))
	}
	sent, made := 0, time.Now()
	for ; sent < min(len(t.rows), limit); sent++ {
		row := t.rows[sent]
		if len(row) > maxFrame && s.flaw != "an oversized row is an error" {
			if t.err = io.EOF; s.other {
				flush()
				panic(http.ErrAbortHandler)
			}
			break
		}
		if written+len(row)+1000 > maxBody && s.flaw != byteLimit || sent == 500 && strings.HasSuffix(s.flaw, " early") {
			if s.flaw == "times out early" || s.flaw == "fails at byteLimit" {
				t.err = io.EOF
			}
			break
		}
		if sent == len(t.rows)-1 && t.sleep > 0 && !s.sleepless {
			if t.err = s.sleep(r, t.sleep); t.err != nil {
				break
			}
		}
		now := time.Now()
		if s.flaw != heldBack { // or else it has read every row before it writes one
			made = now
		}
		if t.clocked {
			row = fmt.Sprintf("%f,%s", float64(made.UnixMicro())/1e6, row)
		}
		record(`"type":"row","seq":%d,"values":[%s]`, sent, row)
		if sent%1000 == 999 {
			flush()
		}
		if s.flaw != "reports no wait" {
			waited += time.Since(now)
		}
	}

	outcome, complete, reason, failure := "complete", strconv.Itoa(sent), "null", "null"
	switch {
	case t.err != nil:
		outcome, complete, failure = "error", "null", `{"code":"42601","message":"no","position":"8"}`
		if s.flaw == "an error has only code, message, position and retryable" && len(t.rows) > 0 { // only once rows have been read
			failure = `{"code":"42601","message":"no","routine":"scanner_yyerror"}`
		}
	case sent < min(len(t.rows), limit):
		outcome, complete, reason = "truncated", "null", `"byte_limit"`
	case sent < len(t.rows), s.other && sent == limit && limit < 100:
		outcome, complete, reason = "truncated", "null", `"row_limit"`
	}
	record(`"type":"terminal","requestId":%q,"servedBy":%q,"outcome":%q,"error":%s,"truncationReason":%s,`+
		`"counts":{"retainedRowCount":%d,"rowCountLowerBound":%[6]d,"completeRowCount":%s},"timing":{"downstreamWaitMs":%d}`,
		id, servedBy, outcome, failure, reason, sent, complete, waited.Milliseconds())
}
