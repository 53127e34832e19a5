//go:build unix

package main

import (
	"bufio"
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"peekq/internal/dev/pgtest"
	"peekq/internal/dev/testkit"
)

// serveProcess is a running `peekq serve`.
type serveProcess struct {
	cmd     *exec.Cmd
	log     *bytes.Buffer // to be read once it has exited
	exports []string      // what it printed, as NAME=value
	url     string
}

func startServe(t *testing.T, env []string, args ...string) serveProcess {
	t.Helper()
	cmd := peekq(t, env, append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...)
	stdout, log := startPiped(t, cmd)
	t.Cleanup(func() { _ = cmd.Wait() }) // the end of the test's context kills it
	printed := make([]byte, 4096)
	n, err := stdout.Read(printed)
	if err != nil {
		t.Fatalf("serve did not start: %v, %v: %s", err, cmd.Wait(), log)
	}
	exports := strings.Fields(strings.NewReplacer("export ", "", "'", "").Replace(string(printed[:n])))
	return serveProcess{cmd: cmd, log: log, exports: exports, url: strings.TrimPrefix(exports[0], "PEEKQ_URL=")}
}

// certificateFiles returns the files of a self-signed certificate for 127.0.0.1, and of its key.
func certificateFiles(t *testing.T) (cert, key string) {
	t.Helper()
	server, cert := startTLS(t, nil, false)
	key = filepath.Join(t.TempDir(), "key.pem")
	der, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	if err := errors.Join(err, os.WriteFile(key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}), 0o600)); err != nil {
		t.Fatal(err)
	}
	return cert, key
}

// wantOutcome runs peekq, and wants the exit code and a text on either stream.
func wantOutcome(t *testing.T, env []string, wantCode int, wantText string, args ...string) {
	t.Helper()
	if code, stdout, stderr := outcome(t, env, args...); code != wantCode || !strings.Contains(stdout+stderr, wantText) {
		t.Errorf("%q: want exit code %d and %q, got %d and:\n%.5000s%s", args, wantCode, wantText, code, stdout, stderr)
	}
}

func TestServeDemoWithWhatItPrints(t *testing.T) {
	t.Parallel()
	serve := startServe(t, nil, "--demo")
	token := strings.TrimPrefix(serve.exports[1], "PEEKQ_TOKEN=")
	const sql = "SELECT count(*) AS n FROM sensors"
	wantOutcome(t, serve.exports, 0, `{"n":9}`, "query", sql)
	wantOutcome(t, append(serve.exports, "PEEKQ_TOKEN=", "PEEKQ_COOKIE=session="+token), 0, `{"n":9}`, "query", sql)
	wantOutcome(t, append(serve.exports, "PEEKQ_TOKEN=mistaken"), 4, "HTTP 401", "query", sql)
	wantOutcome(t, serve.exports, 4, "HTTP 403", "query", "--tenant", "other", sql)
	wantOutcome(t, nil, 2, "address already in use", "serve", "--demo", "--listen", strings.TrimPrefix(serve.url, "http://"))

	sendSignal(t, serve.cmd, syscall.SIGINT)
	wantExit(t, serve.cmd, 130)
	if log := serve.log.String(); strings.Count(log, "msg=request") != 4 || strings.Contains(log, token) {
		t.Errorf("want four requests and no token in the log:\n%s", log)
	}
}

func TestDemoStopsInsideALongFunctionCall(t *testing.T) {
	t.Parallel()
	query := peekq(t, nil, "query", "--demo",
		"SELECT iif(id = 1, 0, instr(printf('%.*c', 20000000, 'a'), printf('%.*c', 5000000, 'a') || id)) AS n FROM sensors")
	stdout, _ := startPiped(t, query)
	wantLine(t, bufio.NewReader(stdout), `{"n":0}`)
	sendSignal(t, query, syscall.SIGINT)
	wantExit(t, query, 130)
}

func TestServeOverTLSWithItsOwnToken(t *testing.T) {
	t.Parallel()
	cert, key := certificateFiles(t)
	serve := startServe(t, serverEnv(""), "--demo", "--tls-cert", cert, "--tls-key", key)
	if len(serve.exports) != 1 || !strings.HasPrefix(serve.url, "https://") {
		t.Errorf("want only an https URL printed, got %q", serve.exports)
	}
	wantOutcome(t, serverEnv(serve.url), 0, `{"id":1}`, "query", "--ca-file", cert, "SELECT id FROM sensors")
}

func TestServePostgres(t *testing.T) {
	t.Parallel()
	cluster := pgtest.New(t)
	dsn, err := url.Parse(cluster.DSN(pgtest.Reader))
	if err != nil {
		t.Fatal(err)
	}
	serve := startServe(t, []string{"PGHOST=" + dsn.Query().Get("host"), "PGUSER=reader", "PGDATABASE=postgres"}, "--statement-timeout", "2s")
	wantOutcome(t, serve.exports, 0, `{"who":"reader","day":"2026-03-02T00:00:00.000Z"}`, "query", "-p", "2026-03-01", "SELECT user AS who, $1::date + 1 AS day")
	wantOutcome(t, serve.exports, 3, `{"n":100}`, "query", "SELECT generate_series(1, 2000000000) AS n")
	wantOutcome(t, serve.exports, 1, "25006", "query", "CREATE TABLE t ()")

	// A signal lets a running query go on, here as far as its time-out.
	running := peekq(t, serve.exports, "query", "SELECT n, pg_sleep((n - 1) * 3600) AS slept FROM generate_series(1, 2) n")
	stdout, stderr := startPiped(t, running)
	wantLine(t, bufio.NewReader(stdout), `{"n":1,"slept":""}`)
	sendSignal(t, serve.cmd, syscall.SIGTERM)
	wantExit(t, running, 1)
	wantExit(t, serve.cmd, 143)
	if !strings.Contains(stderr.String(), "57014") {
		t.Errorf("want the statement time-out, got %s", stderr)
	}

	// The refusal comes before anything listens.
	wantOutcome(t, []string{"PEEKQ_DSN=" + cluster.DSN(pgtest.Superuser)}, 2, "superuser", "serve", "--listen", ":0", "--allow-http")
}

func TestServeKeepsAFileWithItsTokenPrivate(t *testing.T) {
	t.Parallel()
	file, err := os.Create(filepath.Join(t.TempDir(), "serve.env"))
	pgtest.Require(t, err)
	defer file.Close()
	serve := peekq(t, nil, "serve", "--demo", "--listen", "127.0.0.1:0")
	serve.Stdout = file
	pgtest.Require(t, errors.Join(file.Chmod(0o644), serve.Start()))
	t.Cleanup(func() { _ = serve.Wait() }) // the end of the test's context kills it
	testkit.Eventually(t, "the exports", func() bool {
		info, err := file.Stat()
		if err == nil && info.Size() > 0 && info.Mode().Perm() != 0o600 {
			t.Fatalf("the token is in a file of mode %v", info.Mode())
		}
		return err == nil && info.Size() > 0
	})
}
