//go:build unix

package main

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"peekq/internal/dev/pgtest"
	"peekq/internal/dev/testkit"
)

// nginxConfig takes the address, the certificate, its key and serve's URL. Of its
// locations only /buffered/ holds a stream back, since /default/ obeys serve's X-Accel-Buffering.
const nginxConfig = `
daemon off;
pid nginx.pid;
error_log stderr;
events {}
http {
  access_log off;
  # Started by root, the worker is nobody and cannot write the temporary files.
  client_body_buffer_size 1m;
  proxy_max_temp_file_size 0;
  client_body_temp_path body;
  proxy_temp_path proxy;
  fastcgi_temp_path fastcgi;
  scgi_temp_path scgi;
  uwsgi_temp_path uwsgi;
  server {
    listen %s ssl http2;
    ssl_certificate %q;
    ssl_certificate_key %q;
    location /unbuffered/ { proxy_pass %[4]s/; proxy_buffering off; proxy_request_buffering off; proxy_http_version 1.1; }
    keepalive_requests 20;
    location /default/    { proxy_pass %[4]s/; proxy_buffering on; }
    location /buffered/   { proxy_pass %[4]s/; proxy_buffering on; proxy_ignore_headers X-Accel-Buffering; }
  }
}
`

// startNginx puts nginx, with TLS and HTTP/2, before serve on PostgreSQL. It
// returns the variables that lead through one of nginxConfig's locations.
func startNginx(t *testing.T) (through func(location string) []string) {
	t.Helper()
	program := testkit.Program(t, "nginx")
	serve := startServe(t, []string{"PEEKQ_DSN=" + pgtest.New(t).DSN(pgtest.Reader)})
	cert, key := certificateFiles(t)

	// nginx inherits a socket that already listens, so no other process can take the port.
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	socket, err := listener.File()
	if err != nil {
		t.Fatal(err)
	}
	defer socket.Close()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "nginx.conf"), fmt.Appendf(nil, nginxConfig, listener.Addr(), cert, key, serve.url), 0o600); err != nil {
		t.Fatal(err)
	}
	nginx := exec.CommandContext(t.Context(), program, "-p", dir, "-c", "nginx.conf", "-e", "stderr")
	nginx.Env, nginx.ExtraFiles, nginx.Stderr = []string{"NGINX=3;"}, []*os.File{socket}, t.Output()
	nginx.Cancel = func() error { return nginx.Process.Signal(syscall.SIGTERM) } // SIGKILL would orphan the worker
	if err := nginx.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = nginx.Wait() }) // the end of the test's context stops it
	return func(location string) []string {
		return append([]string{"PEEKQ_URL=https://" + listener.Addr().String() + "/" + location, "PEEKQ_CA_FILE=" + cert}, serve.exports[1:]...)
	}
}

func TestQueryThroughNginx(t *testing.T) {
	t.Parallel()
	through := startNginx(t)
	for _, location := range []string{"unbuffered", "default", "buffered"} {
		env := through(location)
		code, stdout, stderr := outcome(t, env, "query", "-v", "--limit", "50000", "SELECT n, md5(n::text) FROM generate_series(1, 50000) n")
		if code != 0 || strings.Count(stdout, "\n") != 50000 || !strings.Contains(stderr, "HTTP/2") {
			t.Errorf("%s: want 50000 rows over HTTP/2, got %d and exit code %d:\n%s", location, strings.Count(stdout, "\n"), code, stderr)
		}
		wantOutcome(t, env, 3, `{"n":100}`, "query", "SELECT generate_series(1, 2000000000) AS n")
		wantOutcome(t, env, 1, "22012", "query", "SELECT 1 / (3 - generate_series(1, 9)) AS n")
		wantOutcome(t, append(env, "PEEKQ_TOKEN=mistaken"), 4, "UNAUTHENTICATED", "query", "SELECT 1")
	}
}

// nginx ends each connection after 20 requests, and turns away those already on their way.
func TestChecksOutliveNginxsConnections(t *testing.T) {
	t.Parallel()
	suite, text := filepath.Join(t.TempDir(), "suite.yaml"), "checks:\n"
	for i := range 100 {
		text += fmt.Sprintf("  - {name: c%d, sql: SELECT %[1]d AS n, expect: {rows: 1}}\n", i)
	}
	if err := os.WriteFile(suite, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	wantOutcome(t, startNginx(t)("unbuffered"), 0, "100 passed", "check", "--jobs", "12", suite)
}

func TestRowsAndCancellationPassThroughNginx(t *testing.T) {
	t.Parallel()
	through := startNginx(t)
	for _, location := range []string{"unbuffered", "default"} {
		env := through(location)
		sleeper := peekq(t, env, "query", "SELECT n FROM generate_series(1, 2) n WHERE pg_sleep((n - 1) * 3600) IS NOT NULL")
		stdout, _ := startPiped(t, sleeper)
		wantLine(t, bufio.NewReader(stdout), `{"n":1}`)
		sendSignal(t, sleeper, syscall.SIGINT)
		wantExit(t, sleeper, 130)
		testkit.Eventually(t, "the query to be cancelled", func() bool {
			_, sleeping, _ := outcome(t, env, "query", "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'")
			return sleeping == `{"count":0}`+"\n"
		})
	}
}

func TestCertifyThroughNginx(t *testing.T) {
	t.Parallel()
	through := startNginx(t)
	const incremental = "records are delivered incrementally"
	for location, want := range map[string]struct {
		code    int
		verdict string
	}{"unbuffered": {0, "PASS"}, "buffered": {1, "FAIL"}} {
		t.Run(location, func(t *testing.T) {
			t.Parallel()
			code, stdout, stderr := outcome(t, through(location), "certify")
			if code != want.code || !strings.Contains(stdout, want.verdict+"  "+incremental) || strings.Count(stdout, "  FAIL  ") != want.code {
				t.Errorf("want exit code %d, %s for %q and no other failure; got %d:\n%s%s", want.code, want.verdict, incremental, code, stdout, stderr)
			}
		})
	}
}
