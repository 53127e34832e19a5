package transport

import (
	"errors"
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

// net/http sends a request again after REFUSED_STREAM, if it can rewind the body.
func TestNoRetryOnARefusedStream(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	var requests atomic.Int32
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		const prefaceBytes, headers, reset, settings, refusedStream = 24, 1, 3, 4, 7
		_, _ = io.CopyN(io.Discard, conn, prefaceBytes)
		_, err = conn.Write([]byte{0, 0, 0, settings, 0, 0, 0, 0, 0})
		for frame := make([]byte, 9); err == nil && requests.Load() < 2; {
			if _, err = io.ReadFull(conn, frame); err == nil && frame[3] == headers {
				requests.Add(1)
				_, err = conn.Write([]byte{0, 0, 4, reset, 0, frame[5], frame[6], frame[7], frame[8], 0, 0, 0, refusedStream})
			}
			_, _ = io.CopyN(io.Discard, conn, int64(frame[1])<<8|int64(frame[2]))
		}
	}()
	client := newClient(t, listener.Addr().String())
	client.http.Protocols = new(http.Protocols)
	client.http.Protocols.SetUnencryptedHTTP2(true)
	if err := post(t, client); fault.KindOf(err) != fault.Unavailable || requests.Load() != 1 {
		t.Errorf("%d requests, %v", requests.Load(), err)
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
