//go:build unix

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"peekq/internal/pgtest"
)

// wantCertified runs certify, and wants its exit code and every rule that did not pass, as "status: rule".
func wantCertified(t *testing.T, env []string, wantCode int, wantOthers ...string) {
	t.Helper()
	code, stdout, stderr := outcome(t, env, "certify", "--format", "jsonl")
	var others []string
	for line := range strings.Lines(stdout) {
		var rule struct{ Status, Name string }
		if err := json.Unmarshal([]byte(line), &rule); err != nil {
			t.Fatal(err)
		}
		if rule.Status != "pass" {
			others = append(others, rule.Status+": "+rule.Name)
			t.Log(line)
		}
	}
	if code != wantCode || !slices.Equal(others, wantOthers) || stdout == "" {
		t.Errorf("want exit code %d and %q, got %d and %q\n%s", wantCode, wantOthers, code, others, stderr)
	}
}

// startEdge puts nginx, with TLS and HTTP/2, in front of upstream. It returns the variables that lead to it.
func startEdge(t *testing.T, upstream, directives string) []string {
	t.Helper()
	nginx, err := exec.LookPath("nginx")
	if err != nil {
		nginx, err = exec.LookPath("/usr/sbin/nginx")
	}
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("nginx is not installed; on Debian: apt-get install nginx")
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address, dir := free.Addr().String(), t.TempDir()
	cert, key := certificateFiles(t)
	config := fmt.Sprintf(`daemon off; master_process off; pid nginx.pid; events {}
		http {
			access_log off;
			client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
			server {
				listen %s ssl http2; ssl_certificate %s; ssl_certificate_key %s;
				location / { proxy_pass %s; %s }
			}
		}`, address, cert, key, upstream, directives)
	if err := errors.Join(free.Close(), os.WriteFile(filepath.Join(dir, "nginx.conf"), []byte(config), 0o600)); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), nginx, "-p", dir, "-c", "nginx.conf", "-e", "stderr")
	cmd.Stderr = t.Output()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // the end of the test's context kills it
	eventually(t, "nginx listens", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	return []string{"PEEKQ_URL=https://" + address, "PEEKQ_CA_FILE=" + cert}
}

func TestCertifyServeOnPostgres(t *testing.T) {
	t.Parallel()
	database := []string{"PEEKQ_DSN=" + pgtest.New(t).DSN(pgtest.Reader)}
	serve := startServe(t, database)

	t.Run("directly", func(t *testing.T) {
		t.Parallel()
		wantCertified(t, serve.exports, 0)
	})
	t.Run("over HTTP2 with a cookie", func(t *testing.T) {
		t.Parallel()
		cert, key := certificateFiles(t)
		secure := startServe(t, append(serverEnv(""), database...), "--tls-cert", cert, "--tls-key", key)
		wantCertified(t, append(serverEnv(secure.url), "PEEKQ_CA_FILE="+cert, "PEEKQ_TOKEN=", "PEEKQ_COOKIE=session="+mockToken), 0)
	})
	t.Run("through nginx", func(t *testing.T) {
		t.Parallel()
		edge := startEdge(t, serve.url, "proxy_buffering off; proxy_request_buffering off; proxy_http_version 1.1;")
		env := slices.Concat(serve.exports, edge)
		wantOutcome(t, env, 0, `{"n":3}`, "query", "SELECT generate_series(1, 3) AS n")
		wantCertified(t, env, 0, "skip: Expect is refused")
	})
	t.Run("through nginx that buffers", func(t *testing.T) {
		t.Parallel()
		edge := startEdge(t, serve.url, "proxy_buffering on; proxy_ignore_headers X-Accel-Buffering;")
		env := slices.Concat(serve.exports, edge)
		wantOutcome(t, env, 0, `{"n":3}`, "query", "SELECT generate_series(1, 3) AS n")
		wantCertified(t, env, 1,
			"skip: Expect is refused", "skip: authentication comes before the body is read", "fail: records are delivered incrementally")
	})
}
