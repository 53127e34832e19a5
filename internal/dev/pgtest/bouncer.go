package pgtest

import (
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"peekq/internal/dev/testkit"
)

// Bouncer starts PgBouncer in front of one of c's databases until the test ends,
// and returns role's URL through it. mode is session or transaction.
func (c *Cluster) Bouncer(tb testing.TB, mode, database, role string) string {
	tb.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/pgbouncer") // off an ordinary user's PATH on Debian
	}
	if err != nil && os.Getenv("CI") != "true" {
		tb.Skip("PgBouncer is not installed: run `apt-get install pgbouncer`")
	}
	Require(tb, err)
	dir, err := os.MkdirTemp(c.dir, "bouncer")
	Require(tb, err)
	bouncer := exec.CommandContext(tb.Context(), program, "pgbouncer.ini")
	bouncer.Dir = dir
	bouncer.SysProcAttr, err = prepareOwner(dir)
	Require(tb, err)
	settings := fmt.Sprintf("[databases]\n%s = host=%s user=%s\n[pgbouncer]\nunix_socket_dir = %s\nauth_type = any\npool_mode = %s\n", database, c.dir, role, dir, mode)
	Require(tb, os.WriteFile(filepath.Join(dir, "pgbouncer.ini"), []byte(settings), 0o644))
	Require(tb, bouncer.Start())
	tb.Cleanup(func() { _ = bouncer.Wait() }) // the end of the test's context kills it
	testkit.Eventually(tb, "PgBouncer to listen", func() bool {
		conn, err := net.Dial("unix", filepath.Join(dir, ".s.PGSQL.6432"))
		return err == nil && conn.Close() == nil
	})
	return "postgres:///" + database + "?" + url.Values{"host": {dir}, "port": {"6432"}, "user": {role}}.Encode()
}
