//go:build unix

package main

import (
	"bufio"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"peekq/internal/dev/pgtest"
	"peekq/internal/dev/testkit"
)

func TestDatabaseURL(t *testing.T) {
	t.Parallel()
	cluster := pgtest.New(t)
	const password = "s3cr@t"
	pgtest.Require(t, cluster.Exec("CREATE TABLE films AS SELECT 7 AS id; CREATE ROLE guarded LOGIN PASSWORD '"+password+"'"))
	hba, err := cluster.Value("SHOW hba_file")
	pgtest.Require(t, err)
	pgtest.Require(t, os.WriteFile(hba, []byte("local all guarded scram-sha-256\nlocal all all trust\n"), 0o600))
	pgtest.Require(t, cluster.Restart())
	reader, guarded := cluster.DSN(pgtest.Reader), cluster.DSN("guarded")
	run := func(env []string, wantCode int, wantText string, args ...string) {
		t.Helper()
		code, stdout, stderr := outcome(t, env, args...)
		if code != wantCode || !strings.Contains(stdout+stderr, wantText) || strings.Contains(stdout+stderr, "s3cr") {
			t.Errorf("%q: want exit code %d, %q and no password, got %d and:\n%s%s", args, wantCode, wantText, code, stdout, stderr)
		}
	}

	// What is set for other servers is not needed, and does no harm.
	run(serverEnv("https://elsewhere.invalid"), 0, `{"id":7}`, "query", "--url", reader, "TABLE films")
	run(nil, 0, `"films"`, "tables", "--url", reader+"&keepalives=1&keepalives_idle=30&gssencmode=disable") // as psql takes it
	run(nil, 1, "25006", "query", "--url", cluster.DSN(pgtest.Superuser), "DELETE FROM films")
	run(nil, 3, `{"n":100}`, "query", "--url", reader, "SELECT generate_series(1, 2000000000) AS n")
	run(nil, 2, "--tenant does not apply", "query", "--url", reader, "--tenant", "a", "SELECT 1")
	run(nil, 2, "--dry-run prints an HTTP request", "query", "--url", reader, "--dry-run", "SELECT 1")
	run(nil, 2, "needs an Atoti server", "cubes", "--url", reader)
	run(nil, 6, `database "nowhere" does not exist`, "query", "--url", reader+"&dbname=nowhere", "SELECT 1")
	run(nil, 6, "cannot connect", "query", "--url", "postgres:///shop?host="+t.TempDir(), "SELECT 1")

	// A password comes from a variable or a file, and shows nowhere.
	dir := t.TempDir()
	pgpass, profiles := filepath.Join(dir, "pgpass"), []string{"PEEKQ_CONFIG=" + filepath.Join(dir, "config.yaml")}
	pgtest.Require(t, os.WriteFile(pgpass, []byte("*:*:*:guarded:"+password+"\n"), 0o600))
	withPassword := strings.Replace(guarded, "postgres://", "postgres://guarded:"+password+"@", 1)
	for _, env := range [][]string{
		{"PEEKQ_URL=" + guarded, "PGPASSWORD=" + password}, {"PEEKQ_URL=" + guarded, "PGPASSFILE=" + pgpass},
		{"PEEKQ_URL=" + withPassword}, {"PEEKQ_URL=" + guarded + "&password=s3cr%40t"},
	} {
		run(env, 0, `"localhost/postgres"`, "query", "-v", "--summary", "/dev/stderr", "SELECT user")
	}
	run([]string{"PGPASSWORD=s3crooked"}, 4, "password authentication failed", "query", "--url", guarded, "SELECT 1")
	for _, url := range []string{withPassword, guarded + "&password=s3cr", guarded + "&%70assword=s3cr"} {
		run(nil, 2, "without a password", "query", "--url", url, "SELECT 1")
		run(nil, 2, "goes after --url", "query", url, "SELECT 1")
		run(profiles, 2, "without a password", "profile", "set", "shop", "--url", url)
	}
	for _, url := range []string{"postgres://u:1/s3cr@localhost/shop", "postgres://u:1#s3cr@localhost", "postgres://u:1?s3cr@localhost", "postgres://u:1?s3cr=@localhost/shop", "postgres://u:s3cr%@localhost"} {
		run([]string{"PEEKQ_URL=" + url}, 2, "percent-encoded", "query", "SELECT 1")
	}
	run(nil, 2, "goes after --url", "shell", withPassword)
	run(nil, 2, "goes after --url", guarded+"&password=s3cr")
	run(profiles, 0, "", "profile", "set", "shop", "--url", guarded)
	run(append(profiles, "PGPASSWORD="+password), 0, `"target":"shop"`, "query", "--profile", "shop", "--summary", "/dev/stderr", "SELECT 1")

	// However the process ends, its query ends too.
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		if signal == syscall.SIGKILL && runtime.GOOS != "linux" {
			continue
		}
		query := peekq(t, nil, "query", "--url", reader, "SELECT n, pg_sleep((n - 1) * 3600) AS slept FROM generate_series(1, 2) n")
		stdout, _ := startPiped(t, query)
		wantLine(t, bufio.NewReader(stdout), `{"n":1,"slept":""}`)
		sendSignal(t, query, signal)
		_ = query.Wait()
		testkit.Eventually(t, "the query to end", func() bool {
			count, err := cluster.Value("SELECT count(*) FROM pg_stat_activity WHERE usename = 'reader'")
			return err == nil && count == "0"
		})
	}
}
