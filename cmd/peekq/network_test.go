package main

import (
	"bytes"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"peekq/internal/dev/testkit"
)

const oneRow = "hello\nschema n:23\nrow 1\ncomplete"

// outcome runs peekq to its end.
func outcome(t *testing.T, env []string, args ...string) (code int, stdout, stderr string) {
	t.Helper()
	var out, messages bytes.Buffer
	cmd := peekq(t, env, args...)
	cmd.Stdout, cmd.Stderr = &out, &messages
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return cmd.ProcessState.ExitCode(), out.String(), messages.String()
}

// startTLS serves handler with a certificate for 127.0.0.1 and example.com, and returns its CA file.
func startTLS(t *testing.T, handler http.Handler, http2 bool) (*httptest.Server, string) {
	t.Helper()
	server := httptest.NewUnstartedServer(handler)
	server.EnableHTTP2, server.Config.ErrorLog = http2, log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	ca := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	return server, ca
}

func TestPrivateCAOverBothVersions(t *testing.T) {
	t.Parallel()
	for major := 1; major <= 2; major++ {
		mock := testkit.NewMock(oneRow)
		server, ca := startTLS(t, mock, major == 2)
		if code, _, stderr := outcome(t, serverEnv(server.URL), "query", "q"); code != 6 || !strings.Contains(stderr, "--ca-file") {
			t.Errorf("without the CA: exit code %d, %s", code, stderr)
		}
		code, stdout, stderr := outcome(t, serverEnv(server.URL), "query", "--ca-file", ca, "q")
		if requests := mock.Requests(); code != 0 || stdout != "{\"n\":1}\n" || len(requests) != 1 || requests[0].ProtoMajor != major {
			t.Errorf("HTTP/%d: exit code %d, %q, %s", major, code, stdout, stderr)
		}

		server, ca = startTLS(t, testkit.NewMock(oneRow+"\ncut"), major == 2)
		if code, _, stderr := outcome(t, serverEnv(server.URL), "query", "--ca-file", ca, "q"); code != 7 {
			t.Errorf("HTTP/%d, cut after the terminal: exit code %d, %s", major, code, stderr)
		}
	}
}

func TestProxyAndPrivateCABothApply(t *testing.T) {
	t.Parallel()
	server, ca := startTLS(t, testkit.NewMock(oneRow), true)
	tunnels := make(chan string, 1)
	// The proxy leads every name to the test's server, so nothing leaves this machine.
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		tunnels <- r.Method + " " + r.Host + r.Header.Get("Authorization")
		upstream, err := net.Dial("tcp", server.Listener.Addr().String())
		if err != nil {
			return
		}
		defer upstream.Close()
		client, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		defer client.Close()
		fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(client, upstream) }()
		_, _ = io.Copy(upstream, client)
	}))
	defer proxy.Close()

	code, stdout, stderr := outcome(t, append(serverEnv("https://example.com"), "HTTPS_PROXY="+proxy.URL), "query", "--ca-file", ca, "q")
	if code != 0 || stdout != "{\"n\":1}\n" || <-tunnels != "CONNECT example.com:443" {
		t.Errorf("exit code %d, %q, %s", code, stdout, stderr)
	}
}

func TestUnreachable(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(nil)
	server.Close()
	if code, _, stderr := outcome(t, serverEnv(server.URL), "query", "q"); code != 6 || !strings.Contains(stderr, "hint: check the URL") {
		t.Errorf("exit code %d, %s", code, stderr)
	}
}

func TestEachStatusHasACodeAndANextStep(t *testing.T) {
	t.Parallel()
	for status, want := range map[int]int{
		204: 7, 301: 5, 400: 5, 401: 4, 403: 4, 404: 5, 405: 5, 406: 5, 413: 5, 415: 5, 417: 5, 429: 6, 500: 6, 503: 6, 504: 6,
	} {
		_, env := startMock(t, fmt.Sprint("status ", status))
		code, stdout, stderr := outcome(t, env, "query", "q")
		if code != want || stdout != "" || !strings.Contains(stderr, fmt.Sprint("HTTP ", status)) || !strings.Contains(stderr, "hint: ") {
			t.Errorf("HTTP %d: want exit code %d, got %d, %q, %s", status, want, code, stdout, stderr)
		}
	}
}
