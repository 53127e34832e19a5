// Package servertest queries a server through the real client and reader, for
// the tests of the handler and its engines.
package servertest

import (
	"bytes"
	"cmp"
	"context"
	"log/slog"
	"net"
	"net/url"
	"sync"
	"testing"

	"peekq/internal/result"
	"peekq/internal/server"
	"peekq/internal/sqlstream"
	"peekq/internal/transport"
)

// Client queries one server, and fails its test on anything but a valid stream.
type Client struct {
	sqlstream.Client
	tb testing.TB
}

// Connect returns a client for a running server.
func Connect(tb testing.TB, address *url.URL, access server.Access) Client {
	tb.Helper()
	credential, err := transport.Bearer(access.Token)
	Must(tb, err)
	http, err := transport.New(transport.Config{URL: address, Credential: credential})
	Must(tb, err)
	tb.Cleanup(http.Close)
	return Client{sqlstream.Client{HTTP: http, Scope: sqlstream.Scope{Env: access.Env, Tenant: access.Tenant, Priority: "high"}}, tb}
}

// Server is a running server and a client for it.
type Server struct {
	Client
	Access  server.Access
	Address string
	// Stop shuts the server down, and waits for that. It is safe to repeat.
	Stop func()

	mu  sync.Mutex
	log bytes.Buffer
}

// Start runs a server until the test ends. It fills in Access, Log and, if zero, MaxQueries.
func Start(tb testing.TB, config server.Config) *Server {
	tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Must(tb, err)
	s := &Server{Access: server.NewAccess(), Address: listener.Addr().String()}
	config.Access, config.Log = s.Access, slog.New(slog.NewTextHandler(logWriter{s}, nil))
	config.MaxQueries = cmp.Or(config.MaxQueries, 4)

	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- server.Serve(ctx, listener, config) }()
	s.Stop = sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil {
			tb.Errorf("Serve: %v", err)
		}
	})
	tb.Cleanup(s.Stop)
	s.Client = Connect(tb, &url.URL{Scheme: "http", Host: s.Address}, s.Access)
	return s
}

type logWriter struct{ *Server }

func (w logWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.log.Write(p)
}

// Log returns what the server has logged.
func (s *Server) Log() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.String()
}

// Request returns a request with a fresh id. params is a JSON array, or empty.
func Request(sql, params string, limit int64) sqlstream.Request {
	request := sqlstream.Request{ID: sqlstream.NewRequestID(), SQL: sql, Limit: limit}
	if params != "" {
		request.Params = []byte(params)
	}
	return request
}

// Stream is a response that is still being read.
type Stream struct {
	*sqlstream.Rows
	tb testing.TB
}

// Begin sends request, and returns once the response's headers have come.
func (c Client) Begin(request sqlstream.Request) Stream {
	c.tb.Helper()
	rows, err := c.Query(c.tb.Context(), request, sqlstream.ReaderOptions{})
	Must(c.tb, err)
	c.tb.Cleanup(func() { _ = rows.Close() })
	return Stream{rows, c.tb}
}

// Result is a whole response.
type Result struct {
	*sqlstream.Terminal
	Types []result.TypeID
	Rows  string // the cells joined by commas, and the rows by line breaks
}

// Finish reads the rest of the stream.
func (s Stream) Finish() Result {
	s.tb.Helper()
	defer s.Close()
	var got Result
	for _, column := range s.Columns() {
		got.Types = append(got.Types, column.Type)
	}
	var rows []byte
	for s.Next() {
		for _, cell := range s.Row() {
			rows = append(append(rows, cell...), ',')
		}
		rows = append(bytes.TrimSuffix(rows, []byte(",")), '\n')
	}
	if s.Terminal() == nil {
		Must(s.tb, s.Err())
	}
	got.Terminal, got.Rows = s.Terminal(), string(bytes.TrimSuffix(rows, []byte("\n")))
	return got
}

// Run runs a query to its terminal.
func (c Client) Run(sql, params string, limit int64) Result {
	c.tb.Helper()
	return c.Begin(Request(sql, params, limit)).Finish()
}

// Ending sums up a terminal: "complete", the truncation's reason, or the error's code.
func (r Result) Ending() string {
	switch {
	case r.Error != nil:
		return r.Error.Code
	case r.Counts.TruncationReason != nil:
		return string(*r.Counts.TruncationReason)
	default:
		return string(r.Outcome)
	}
}

// Want fails the test unless the result has this Ending and these Rows.
func (r Result) Want(tb testing.TB, ending, rows string) {
	tb.Helper()
	if r.Ending() != ending || r.Rows != rows {
		tb.Errorf("got %s (%v) with rows\n%.2000s\nwant %s with rows\n%.2000s", r.Ending(), r.Error, r.Rows, ending, rows)
	}
}

// Must ends the test if err is set.
func Must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
