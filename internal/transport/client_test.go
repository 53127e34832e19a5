package transport

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"peekq/internal/fault"
)

func post(t *testing.T, client *Client) error {
	t.Helper()
	resp, err := client.Do(client.NewRequest(t.Context(), http.MethodPost, "/", nil, []byte("{}")))
	if err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, resp.Body)
	return errors.Join(err, resp.Body.Close())
}

func newClient(t *testing.T, address string) *Client {
	t.Helper()
	client, err := New(Config{URL: &url.URL{Scheme: "http", Host: address}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return client
}

func TestNoRetryOnAReusedConnection(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		if requests.Add(1) == 2 {
			panic(http.ErrAbortHandler)
		}
	}))
	defer server.Close()
	client := newClient(t, server.Listener.Addr().String())
	if err := post(t, client); err != nil {
		t.Fatal(err)
	}
	if err := post(t, client); fault.KindOf(err) != fault.Unavailable || requests.Load() != 2 {
		t.Errorf("%d requests, %v", requests.Load(), err)
	}
}

func TestProxyFor(t *testing.T) {
	server := &url.URL{Scheme: "https", Host: "db.example.com"}
	for variables, want := range map[string]string{
		"HTTPS_PROXY=proxy:3128":                             "http://proxy:3128",
		"https_proxy=http://u:50%25off@proxy":                "http://u:50%25off@proxy",
		"HTTP_PROXY=http://proxy":                            "<nil>",
		"HTTPS_PROXY=http://%zz no_proxy=.example.com":       "<nil>",
		"HTTPS_PROXY=http://u:50%off@proxy:3128":             "HTTPS_PROXY is not a URL",
		"https_proxy=http://u:50#off@proxy NO_PROXY=other":   "https_proxy is not a URL",
		"HTTPS_PROXY=u:50/off@proxy https_proxy=http://good": "HTTPS_PROXY is not a URL",
	} {
		env := map[string]string{}
		for pair := range strings.FieldsSeq(variables) {
			name, value, _ := strings.Cut(pair, "=")
			env[name] = value
		}
		proxy, err := ProxyFor(server, func(name string) string { return env[name] })
		got := fmt.Sprint(proxy)
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, want) || err != nil && strings.Contains(got, "off") {
			t.Errorf("%s: want %s, got %s", variables, want, got)
		}
	}
}

func TestOnlyConnectingHasADeadline(t *testing.T) {
	const deadline = time.Second
	slow := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		for range 2 { // before the headers, and within the body
			time.Sleep(deadline + deadline/5)
			_ = http.NewResponseController(w).Flush()
		}
	}))
	defer slow.Close()
	client := newClient(t, slow.Listener.Addr().String())
	client.connectTimeout = deadline
	if err := post(t, client); err != nil {
		t.Errorf("a slow response: %v", err)
	}

	mute, err := net.Listen("tcp", "127.0.0.1:0") // never answers the TLS handshake
	if err != nil {
		t.Fatal(err)
	}
	defer mute.Close()
	client = newClient(t, mute.Addr().String())
	client.config.URL.Scheme, client.connectTimeout = "https", time.Millisecond
	if err := post(t, client); fault.KindOf(err) != fault.Unavailable || !strings.Contains(err.Error(), "no connection after") {
		t.Errorf("a mute server: %v", err)
	}
}

func TestIsLoopback(t *testing.T) {
	for host, want := range map[string]bool{
		"localhost": true, "LocalHost": true, "127.0.0.9": true, "::1": true,
		"localhost.example.com": false, "127.0.0.1.example.com": false, "0.0.0.0": false, "": false,
	} {
		if IsLoopback(host) != want {
			t.Errorf("%q: want %t", host, want)
		}
	}
}

func TestParseErrorBody(t *testing.T) {
	for body, want := range map[string][2]string{
		`{"code":"A","message":"b"}`:                    {"A", "b"},
		`{"error":{"code":429,"message":"b"}}`:          {"429", "b"},
		`{"error":"Bad Request","message":"b"}`:         {"", "b"},
		`{"errorChain":[{"type":"T","message":"m"}]}`:   {"", "T: m"},
		`{"status":404,"error":"Not Found"}`:            {},
		`{"error":null}`:                                {},
		`{"error":{"error":{"error":{"code":"deep"}}}}`: {},
		`<html>`: {},
	} {
		if code, message := parseErrorBody([]byte(body)); [2]string{code, message} != want {
			t.Errorf("%s: want %q, got %q and %q", body, want, code, message)
		}
	}
}
