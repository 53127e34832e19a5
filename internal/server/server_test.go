package server_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"go.uber.org/goleak"

	"peekq/internal/dev/servertest"
	"peekq/internal/dev/testkit"
	"peekq/internal/server"
	"peekq/internal/server/demo"
	"peekq/internal/sqlstream"
	"peekq/internal/transport"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	id       = "019c2f41-89d5-7a33-a6be-2a7115814f62"
	counting = "WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n) "
	spinning = counting + "SELECT count(*) FROM n"
	// More than the sockets between server and client hold.
	flood = counting + "SELECT printf('%.*c', 100000, 'x') AS text FROM n"

	goodHead = "POST " + sqlstream.Path + " HTTP/1.1\nHost: x\nAuthorization: Bearer TOKEN\nx-env-id: local\nx-tenant-id: local\n" +
		"x-priority: high\nx-req-id: " + id + "\nAccept: " + sqlstream.MediaType + "\nContent-Type: application/json\nContent-Length: LENGTH\n\n"
	goodBody = `{"protocolVersion":1,"requestId":"` + id + `","sql":"SELECT 1","limit":1}`
)

func start(t *testing.T, config server.Config) *servertest.Server {
	t.Helper()
	engine := demo.NewEngine()
	t.Cleanup(engine.Close)
	config.Engine = engine
	return servertest.Start(t, config)
}

// dial sends a request exactly as written, which net/http's client would not.
func dial(t *testing.T, s *servertest.Server, head string, length int, body string) *bufio.Reader {
	t.Helper()
	conn, err := net.Dial("tcp", s.Address)
	servertest.Must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	servertest.Must(t, conn.SetDeadline(time.Now().Add(30*time.Second)))
	_, err = io.WriteString(conn, strings.NewReplacer("\n", "\r\n", "TOKEN", s.Access.Token, "LENGTH", fmt.Sprint(length)).Replace(head)+body)
	servertest.Must(t, err)
	return bufio.NewReader(conn)
}

// answer returns a response's status, and the code of an error.
func answer(t *testing.T, conn *bufio.Reader) string {
	t.Helper()
	resp, err := http.ReadResponse(conn, nil)
	servertest.Must(t, err)
	defer resp.Body.Close()
	if resp.StatusCode == http.StatusOK {
		return "200"
	}
	var body struct {
		Code    string `json:"code"`
		Message string `json:"message"`
	}
	servertest.Must(t, json.UnmarshalRead(resp.Body, &body, json.RejectUnknownMembers(true)))
	if resp.Header.Get("Content-Type") != "application/json" || body.Message == "" {
		t.Errorf("an error of type %q with the message %q", resp.Header.Get("Content-Type"), body.Message)
	}
	return fmt.Sprint(resp.StatusCode, " ", body.Code)
}

func replace(t *testing.T, text, old, replacement string) string {
	t.Helper()
	if !strings.Contains(text, old) {
		t.Fatalf("no %q to replace", old)
	}
	return strings.Replace(text, old, replacement, 1)
}

func TestHeaders(t *testing.T) {
	s := start(t, server.Config{})
	const bearer, more = "Authorization: Bearer TOKEN", "Host: x"
	for _, c := range []struct{ old, new, want string }{
		{more, more, "200"},
		{"/v1 ", "/v2 ", "404 NOT_FOUND"},
		{"POST", "GET", "405 METHOD_NOT_ALLOWED"},
		{"POST", "OPTIONS", "405 METHOD_NOT_ALLOWED"},

		{bearer, "Authorization: bearer  TOKEN", "200"},
		{bearer, "Cookie: theme=dark; session=TOKEN", "200"},
		{bearer + "\n", "", "401 UNAUTHENTICATED"},
		{bearer, bearer + "x", "401 UNAUTHENTICATED"},
		{bearer, "Authorization: Bearer", "401 UNAUTHENTICATED"},
		{bearer, "Authorization: Basic TOKEN", "401 UNAUTHENTICATED"},
		{bearer, "Cookie: other=TOKEN", "401 UNAUTHENTICATED"},
		{bearer, "Cookie: session=TOKEN; session=x", "401 UNAUTHENTICATED"},
		{bearer, "Authorization: Bearer x\nCookie: session=TOKEN", "401 UNAUTHENTICATED"},
		{bearer + "\nx-env-id: local", "x-env-id: other", "401 UNAUTHENTICATED"},

		{"x-env-id: local\n", "", "400 MISSING_SCOPE"},
		{"x-tenant-id: local", "x-tenant-id:", "400 MISSING_SCOPE"},
		{"x-env-id: local", "x-env-id: other", "403 FORBIDDEN_SCOPE"},
		{"x-tenant-id: local", "x-tenant-id: LOCAL", "403 FORBIDDEN_SCOPE"},

		{more, more + "\n" + bearer, "400 DUPLICATE_HEADER"},
		{more, more + "\nX-Req-Id: " + id, "400 DUPLICATE_HEADER"},
		{more, more + "\nx-tenant-id: local", "400 DUPLICATE_HEADER"},
		{more, more + "\nAccept: " + sqlstream.MediaType, "400 DUPLICATE_HEADER"},
		{more, more + "\nx-db-read: primary\nx-db-read: replica", "400 DUPLICATE_HEADER"},
		{"x-env-id: local", "x-env-id: local, local", "400 DUPLICATE_HEADER"},

		{sqlstream.MediaType, "*/*", "406 NOT_ACCEPTABLE"},
		{"version=1", "version=2", "406 NOT_ACCEPTABLE"},
		{"version=1", "version=1, */*", "406 NOT_ACCEPTABLE"},
		{"; version=1", "", "406 NOT_ACCEPTABLE"},
		{"application/json", "Application/JSON; charset=UTF-8", "200"},
		{"application/json", "application/json; charset=utf-16", "415 UNSUPPORTED_CONTENT_TYPE"},
		{"application/json", "text/plain", "415 UNSUPPORTED_CONTENT_TYPE"},
		{more, more + "\nContent-Encoding: identity", "200"},
		{more, more + "\nContent-Encoding: gzip", "415 UNSUPPORTED_CONTENT_ENCODING"},
		{more, more + "\nExpect: 100-continue", "417 EXPECT_UNSUPPORTED"},

		{"x-req-id: " + id + "\n", "", "400 INVALID_CORRELATION"},
		{"x-priority: high\n", "", "400 INVALID_HEADER"},
		{more, more + "\nx-db-read: eventual", "200"},
		{more, more + "\nx-db-read: nearest", "400 INVALID_HEADER"},
		{"LENGTH", "262145", "413 REQUEST_TOO_LARGE"},
	} {
		// A refusal must come although the body never does.
		body := ""
		if c.want == "200" {
			body = goodBody
		}
		if got := answer(t, dial(t, s, replace(t, goodHead, c.old, c.new), len(goodBody), body)); got != c.want {
			t.Errorf("with %q for %q: got %s, want %s", c.new, c.old, got, c.want)
		}
	}
}

func TestBodies(t *testing.T) {
	s := start(t, server.Config{})
	const end = `"limit":1}`
	for _, c := range []struct{ old, new, want string }{
		{end, end + strings.Repeat(" ", sqlstream.MaxBodyBytes-len(goodBody)), "200"},
		{"SELECT 1", "SELECT 1" + strings.Repeat(" ", sqlstream.MaxSQLBytes-8), "200"},
		{"SELECT 1", "SELECT 1" + strings.Repeat(" ", sqlstream.MaxSQLBytes-7), "413 REQUEST_TOO_LARGE"},
		{end, `"params":[0` + strings.Repeat(",0", sqlstream.MaxParams) + "]," + end, "413 REQUEST_TOO_LARGE"},
		{end, `"params":{},` + end, "400 INVALID_REQUEST"},
		{end, `"extra":1,` + end, "400 INVALID_REQUEST"},
		{end, `"limit":0}`, "400 INVALID_REQUEST"},
		{end, "", "400 INVALID_REQUEST"},
		{`Version":1`, `Version":2`, "400 INVALID_REQUEST"},
		{"019c", "119c", "400 INVALID_CORRELATION"},
	} {
		body := replace(t, goodBody, c.old, c.new)
		if got := answer(t, dial(t, s, goodHead, len(body), body)); got != c.want {
			t.Errorf("with %.40q for %q: got %s, want %s", c.new, c.old, got, c.want)
		}
	}
	chunked := replace(t, goodHead, "Content-Length: LENGTH", "Transfer-Encoding: chunked")
	for body, want := range map[string]string{goodBody: "200", goodBody + strings.Repeat(" ", sqlstream.MaxBodyBytes): "413 REQUEST_TOO_LARGE"} {
		if got := answer(t, dial(t, s, chunked, 0, fmt.Sprintf("%x\r\n%s\r\n0\r\n\r\n", len(body), body))); got != want {
			t.Errorf("%d bytes of unstated length: got %s, want %s", len(body), got, want)
		}
	}
}

func TestARefusalReachesAClientThatSendsItsWholeBodyFirst(t *testing.T) {
	body := strings.Repeat(" ", 8<<20) // more than the sockets hold
	head := replace(t, goodHead, "Host: x", "Host: x\nConnection: close")
	if got := answer(t, dial(t, start(t, server.Config{}), head, len(body), body)); got != "413 REQUEST_TOO_LARGE" {
		t.Errorf("got %s", got)
	}
}

func TestSlowRequestsTimeOutButSlowQueriesDoNot(t *testing.T) {
	s := start(t, server.Config{RequestTimeout: time.Second, StatementTimeout: 1500 * time.Millisecond})
	slowHead, slowBody := dial(t, s, goodHead[:60], 0, ""), dial(t, s, goodHead, len(goodBody), goodBody[:9])
	if got := s.Run(spinning, "", 1); got.Ending() != "57014" || !strings.Contains(got.Error.Message, "statement time-out") {
		t.Errorf("a slow query: got %v", got.Error)
	}
	if _, err := io.ReadAll(slowHead); err != nil {
		t.Errorf("slow headers: the connection stayed open: %v", err)
	}
	if got := answer(t, slowBody); got != "408 REQUEST_TIMEOUT" {
		t.Errorf("a slow body: got %s", got)
	}
}

func TestPastMaxQueries(t *testing.T) {
	s := start(t, server.Config{MaxQueries: 1, QueueTimeout: 50 * time.Millisecond})
	running := s.Begin(servertest.Request(spinning, "", 1))
	if got := answer(t, dial(t, s, goodHead, len(goodBody), goodBody)); got != "503 TOO_MANY_QUERIES" {
		t.Errorf("got %s", got)
	}
	servertest.Must(t, running.Close())
	testkit.Eventually(t, "the slot to come free", func() bool { return answer(t, dial(t, s, goodHead, len(goodBody), goodBody)) == "200" })
}

// silentEngine is a database that never answers.
type silentEngine struct{}

func (silentEngine) Open(ctx context.Context, _ sqlstream.DBRead) (server.Session, error) {
	<-ctx.Done()
	return nil, errors.New("no word from db.internal")
}

func (silentEngine) Close() {}

func TestASilentDatabaseIsNamedOnlyInTheLog(t *testing.T) {
	s := servertest.Start(t, server.Config{Engine: silentEngine{}, OpenTimeout: time.Millisecond})
	_, err := s.Query(t.Context(), servertest.Request("SELECT 1", "", 1), sqlstream.ReaderOptions{})
	s.Stop()
	refused, ok := errors.AsType[*transport.StatusError](err)
	if !ok || refused.Status != http.StatusGatewayTimeout || refused.Code != "DATABASE_TIMEOUT" ||
		strings.Contains(refused.Message, "db.internal") || !strings.Contains(s.Log(), "db.internal") {
		t.Errorf("got %v, and the log %s", err, s.Log())
	}
}

func TestWaitingForTheClientIsReported(t *testing.T) {
	stream := start(t, server.Config{}).Begin(servertest.Request(flood, "", 1e6))
	for stream.Next() {
		continue
	}
	got := stream.Finish()
	if wait := got.Timing["downstreamWaitMs"]; got.Ending() != "byte_limit" || wait <= 0 || wait > got.Timing["elapsedMs"] {
		t.Errorf("got %s with %v", got.Ending(), got.Timing)
	}
}

func TestAStalledClientIsDropped(t *testing.T) {
	s := start(t, server.Config{MaxQueries: 1, StallTimeout: time.Second})
	stalled := s.Begin(servertest.Request(flood, "", 1e6))
	s.Run("SELECT 'next'", "", 1).Want(t, "complete", `"next"`) // needs the only slot
	for stalled.Next() {
		continue
	}
	if _, ok := errors.AsType[*sqlstream.ProtocolError](stalled.Err()); !ok {
		t.Errorf("got %v", stalled.Err())
	}
	testkit.Eventually(t, "the stall to be logged", func() bool { return strings.Contains(s.Log(), "outcome=stalled") })
}

func TestShutdownLetsAQueryFinish(t *testing.T) {
	s := start(t, server.Config{ShutdownGrace: time.Minute})
	unread := s.Begin(servertest.Request(flood, "", 200))
	go s.Stop()
	testkit.Eventually(t, "the listener to close", func() bool {
		conn, err := net.Dial("tcp", s.Address)
		return err != nil || conn.Close() != nil
	})
	if got := unread.Finish(); got.Ending() != "row_limit" {
		t.Errorf("got %s (%v)", got.Ending(), got.Error)
	}
}

func TestShutdownEndsAQueryThatOutlastsTheGrace(t *testing.T) {
	s := start(t, server.Config{ShutdownGrace: time.Millisecond})
	running := s.Begin(servertest.Request(spinning, "", 1))
	s.Stop()
	if got := running.Finish(); got.Ending() != "57P01" || !*got.Error.Retryable {
		t.Errorf("got %s (%v)", got.Ending(), got.Error)
	}
}

func TestTheLogHasALinePerRequestAndNoSecret(t *testing.T) {
	s := start(t, server.Config{})
	failing := servertest.Request("SELECT json_extract('{}', $1) AS confidential", `["confidential"]`, 1)
	if got := s.Begin(failing).Finish(); got.Error == nil || !strings.Contains(got.Error.Message, "confidential") {
		t.Fatalf("want an error that quotes the parameter, got %v", got.Error)
	}
	s.Run("SELECT id FROM sensors", "", 2)
	answer(t, dial(t, s, replace(t, goodHead, "x-req-id: "+id, "x-req-id: TOKEN"), len(goodBody), goodBody))
	s.Stop()

	log := s.Log()
	for _, want := range []string{
		"id=" + failing.ID + " status=200 outcome=error code=22023 rows=0 servedBy=primary ms=",
		"outcome=truncated rows=2",
		"id=- status=400 code=INVALID_CORRELATION",
	} {
		if !strings.Contains(log, want) {
			t.Errorf("the log lacks %q", want)
		}
	}
	if t.Failed() || strings.Count(log, "\n") != 3 || strings.Contains(log, "confidential") || strings.Contains(log, s.Access.Token) {
		t.Errorf("the log is:\n%s", log)
	}
}
