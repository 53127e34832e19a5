package testkit

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Mock answers every request by a script: the steps of Stream, and these:
//
//	status 503             before any body; 200 and v1's media type otherwise
//	header Location: /x
//	flush                  sends what there is
//	wait                   flushes, and waits for Release or for the client to leave
//	cut                    flushes, and breaks the connection
//	hang                   sends nothing, not even headers, until the client leaves
type Mock struct {
	// Left gets a value when a client leaves in the middle of its response.
	Left chan struct{}

	script  string
	release chan struct{}

	mu       sync.Mutex
	requests []Request
}

// Request is what a Mock received.
type Request struct {
	*http.Request
	Text string // the body
}

// NewMock returns a handler that plays script.
func NewMock(script string) *Mock {
	return &Mock{script: script, release: make(chan struct{}, 16), Left: make(chan struct{}, 16)}
}

// Release lets one wait step go on.
func (m *Mock) Release() { m.release <- struct{}{} }

// Requests returns the requests so far.
func (m *Mock) Requests() []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

func (m *Mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	m.mu.Lock()
	m.requests = append(m.requests, Request{r, string(body)})
	m.mu.Unlock()
	var request struct {
		RequestID string
		Limit     int64
	}
	_ = json.Unmarshal(body, &request) // a test of the request reads it from Requests

	w.Header().Set("Content-Type", "application/vnd.rokks.sql-query-stream+json; version=1")
	p := &player{dst: w, id: request.RequestID, limit: request.Limit}
	for line := range strings.Lines(m.script) {
		if !m.step(w, r, p, line) {
			m.Left <- struct{}{}
			return
		}
	}
}

// step reports whether the client is still there.
func (m *Mock) step(w http.ResponseWriter, r *http.Request, p *player, line string) bool {
	flush := http.NewResponseController(w).Flush
	switch verb, rest, _ := strings.Cut(strings.TrimSpace(line), " "); verb {
	case "status":
		status, _ := strconv.Atoi(rest)
		w.WriteHeader(status)
	case "header":
		name, value, _ := strings.Cut(rest, ": ")
		w.Header().Set(name, value)
	case "flush":
		return flush() == nil
	case "wait":
		_ = flush()
		select {
		case <-m.release:
		case <-r.Context().Done():
			return false
		}
	case "cut":
		_ = flush()
		panic(http.ErrAbortHandler)
	case "hang":
		<-r.Context().Done()
		return false
	default:
		return p.step(line) == nil
	}
	return true
}
