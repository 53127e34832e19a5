//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"peekq/internal/dev/pgtest"
	"peekq/internal/dev/testkit"
)

// The roles beta and live each find a schema of their own first, and have the same password.
const diffFixtures = `
CREATE ROLE beta LOGIN PASSWORD 's3cret' IN ROLE pg_read_all_data; CREATE SCHEMA beta;
CREATE ROLE live LOGIN PASSWORD 's3cret' IN ROLE pg_read_all_data; CREATE SCHEMA live;
CREATE TABLE beta."Order Lines" (id int, line int, price numeric, PRIMARY KEY (id, line));
INSERT INTO beta."Order Lines" SELECT n / 2, n % 2, 4.90 FROM generate_series(1, 5000) n;
CREATE TABLE live."Order Lines" AS SELECT price, line, id FROM beta."Order Lines";
UPDATE live."Order Lines" SET price = 5.25 WHERE id = 2400 AND line = 1;
ANALYZE`

func TestDiffOfTwoDatabases(t *testing.T) {
	t.Parallel()
	cluster := pgtest.New(t)
	pgtest.Require(t, cluster.Exec(diffFixtures))
	hba, err := cluster.Value("SHOW hba_file")
	pgtest.Require(t, err)
	pgtest.Require(t, os.WriteFile(hba, []byte("local all beta,live password\nlocal all all trust\n"), 0o600))
	pgtest.Require(t, cluster.Restart())
	beta, live := cluster.DSN("beta"), cluster.DSN("live")
	pgpass := filepath.Join(t.TempDir(), "pgpass")
	pgtest.Require(t, os.WriteFile(pgpass, []byte("*:*:*:live:s3cret\n"), 0o600))
	env := []string{"PEEKQ_URL=" + beta, "PGPASSWORD=s3cret", "PGPASSFILE=" + pgpass}
	const table, change = `"Order Lines"`, `{"change":"changed","key":{"id":2400,"line":1},"column":"price","left":4.90,"right":5.25}` + "\n"

	for name, c := range map[string]struct {
		env, args      []string
		code           int
		stdout, stderr string
	}{
		"a table goes by its primary key": {env: env, args: []string{table}, code: 1, stdout: change, stderr: "1 row changed, 4,999 rows the same"},
		"or by none, if that is ignored":  {env: env, args: []string{table, "--ignore", "line", "--tolerance", "0.5"}},
		"an unknown table":                {env: env, args: []string{`"Order Line"`}, code: 3, stderr: "did you mean"},
		"a query that fails on one side is no difference": {
			env: env, args: []string{"SELECT 1 / (current_user = 'beta')::int AS n"}, code: 3, stderr: "right side",
		},
		"a result beyond one response, with a parameter": {
			env: env, code: 1, stdout: change,
			args: []string{`SELECT *, repeat($1, 14000) AS padding FROM "Order Lines"; -- 70 MB`, "-p", "x", "--key", "id", "--key", "line", "--ignore", "padding"},
		},
		"PGPASSWORD is the left side's": {env: env[:2], args: []string{table}, code: 4, stderr: "PGPASSWORD was not sent"},
		"unless that has a password of its own": {
			env: []string{"PEEKQ_URL=" + cluster.DSN(pgtest.Reader) + "&password=its-own", "PGPASSWORD=s3cret"}, args: []string{"SELECT 1 AS n"},
		},
		"a database has no tenants": {env: env, args: []string{table, "--against-tenant", "b"}, code: 2, stderr: "has no tenants"},
	} {
		code, stdout, stderr := outcome(t, c.env, append([]string{"diff", "--against", live}, c.args...)...)
		if code != c.code || stdout != c.stdout || !strings.Contains(stderr, c.stderr) || strings.Contains(stderr, "s3cret") {
			t.Errorf("%s: got exit code %d and:\n%s%s", name, code, stdout, stderr)
		}
	}

	screen := finish(t, testkit.StartTerminal(t, peekq(t, env, "diff", table, "--against", live), 120, 24), 1)
	for _, want := range []string{"│   id │ line │ column │ - beta │ + live │", "│ 2400 │    1 │ price  │ 4.90   │ 5.25   │", "differ: 1 row changed"} {
		if !strings.Contains(screen, want) {
			t.Errorf("there is no %q in:\n%s", want, screen)
		}
	}
}
