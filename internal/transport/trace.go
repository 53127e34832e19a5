package transport

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptrace"
	"slices"
	"strings"
	"time"
)

// tracer writes the -v trace of one request. A nil tracer writes nothing.
type tracer struct {
	client *Client
	start  time.Time
	bytes  int64
	ended  bool
}

func (c *Client) startTrace(req *http.Request) *tracer {
	if c.config.Trace == nil {
		return nil
	}
	t := &tracer{client: c, start: time.Now()}
	t.printf("> %s %s", req.Method, req.URL)
	t.headers(">", req.Header)
	if c.config.Proxy != nil {
		t.event("through the proxy %s", c.config.Proxy.Host)
	}
	return t
}

// attach returns a context under which net/http reports to t, and calls connected.
func (t *tracer) attach(ctx context.Context, connected func()) context.Context {
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(info httptrace.GotConnInfo) {
			connected()
			t.event("connected to %v (reused: %t)", info.Conn.RemoteAddr(), info.Reused)
		},
		TLSHandshakeDone: func(state tls.ConnectionState, err error) {
			if err == nil {
				t.event("%s, certificate issued by %v", tls.VersionName(state.Version), state.PeerCertificates[0].Issuer)
			}
		},
	})
}

func (t *tracer) response(resp *http.Response) {
	if t != nil {
		t.event("response headers")
		t.printf("< %s %s", resp.Proto, resp.Status)
		t.headers("<", resp.Header)
	}
}

func (t *tracer) received(n int, err error) {
	if t == nil || t.ended {
		return
	}
	if t.bytes == 0 && n > 0 {
		t.event("first bytes of the body")
	}
	if t.bytes += int64(n); errors.Is(err, io.EOF) {
		t.ended = true
		t.event("end of the body, after %d bytes", t.bytes)
	}
}

func (t *tracer) headers(direction string, header http.Header) {
	for _, name := range slices.Sorted(maps.Keys(header)) {
		for _, value := range header[name] {
			if isSecretHeader(name) {
				value = redacted
			}
			t.printf("%s %s: %s", direction, strings.ToLower(name), value)
		}
	}
}

// isSecretHeader also covers the headers in which a server hands out a new session.
func isSecretHeader(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc([]string{"authorization", "cookie", "token", "session", "secret", "api-key"},
		func(word string) bool { return strings.Contains(name, word) })
}

func (t *tracer) event(format string, args ...any) {
	if t != nil {
		t.printf("* %.1f ms: %s", float64(time.Since(t.start))/float64(time.Millisecond), fmt.Sprintf(format, args...))
	}
}

func (t *tracer) printf(format string, args ...any) {
	t.client.config.Trace(t.client.Redact(fmt.Sprintf(format, args...)))
}
