package postgres_test

import (
	"strings"
	"testing"
	"time"

	"peekq/internal/dev/pgtest"
	"peekq/internal/dev/servertest"
	"peekq/internal/dev/testkit"
	"peekq/internal/server"
	"peekq/internal/server/postgres"
)

func TestSettingsDecideWhatSQLMeans(t *testing.T) {
	cluster := shared(t)
	servertest.Must(t, cluster.Exec(`CREATE ROLE odd LOGIN; ALTER ROLE odd SET IntervalStyle = sql_standard;
		ALTER ROLE odd SET array_nulls = off; ALTER ROLE odd SET standard_conforming_strings = off`))
	for _, s := range []*servertest.Server{serveAs(t, "odd"), serveFar(t, cluster.DSN("odd"))} {
		for _, c := range []struct{ sql, params, rows string }{
			{"SELECT t >= '2031-03-01', t::date, t::text, t FROM (SELECT timestamptz '2031-02-28 16:00Z') v(t)", "",
				`true,"2031-03-01T00:00:00.000Z","01.03.2031 01:00:00 JST","2031-02-28T16:00:00.000Z"`},
			{"SELECT '01/02/2031'::date, $1::timestamptz", `["2031-03-01"]`, `"2031-02-01T00:00:00.000Z","2031-02-28T15:00:00.000Z"`},
			{"SELECT i, i::text FROM (SELECT interval '-1 2:00:00') v(i)", "", `{"days":-1,"hours":-2},"-1 2:00:00"`},
			{"SELECT b, b::text FROM (SELECT bytea 'ab') v(b)", "", `{"type":"Buffer","data":[97,98]},"ab"`},
			{"SELECT f, f::text FROM (SELECT 0.1::float8 + 0.2) v(f)", "", `0.30000000000000004,"0.3"`},
			{"SELECT $1::text[], $2::int[], '{NULL}'::text[], '{NULL}'::text::text[]", `[["a",null],[null]]`, `["a",null],[null],["NULL"],["NULL"]`},
			{`SELECT 'a\'' -- '; /*` + "\n || 'b' -- */", "", `"a'b"`},
		} {
			s.Run(c.sql, c.params, 1).Want(t, "complete", c.rows)
		}
	}
	serveFar(t, cluster.DSN("plain")+"&TimeZone=America/Lima").Run("SELECT '2031-03-01'::timestamptz", "", 1).Want(t, "complete", `"2031-03-01T05:00:00.000Z"`)
}

func TestAStyleThatChangesBetweenStatements(t *testing.T) {
	cluster := pgtest.New(t)
	s := serveFar(t, cluster.DSN(pgtest.Reader))
	servertest.Must(t, cluster.Exec("ALTER SYSTEM SET DateStyle = German"))
	value(t, cluster, "SELECT pg_reload_conf()")
	testkit.Eventually(t, "the new style", func() bool { return value(t, cluster, "SHOW DateStyle") == "German, DMY" })
	s.Run("SELECT d, d::text FROM (SELECT date '2031-03-01') v(d)", "", 1).Want(t, "complete", `"2031-03-01T00:00:00.000Z","01.03.2031"`)
}

func TestThroughPgBouncer(t *testing.T) {
	cluster := shared(t)
	servertest.Must(t, cluster.Exec("CREATE DATABASE latin ENCODING LATIN1 TEMPLATE template0"))
	for _, mode := range []string{"session", "transaction"} {
		for _, far := range []time.Duration{0, time.Nanosecond} {
			dsn := cluster.Bouncer(t, mode, "latin", pgtest.Reader) + "&TimeZone=America/Lima"
			s := serve(t, postgres.Config{DSN: dsn, Far: far}, server.Config{})
			for range 3 {
				s.Run("SELECT 'Z' || chr(252) || 'rich', chr(252) = 'ü', chr(252) = $1, '2031-03-01'::timestamptz, pg_try_advisory_lock(7)", `["ü"]`, 1).
					Want(t, "complete", `"Zürich",true,true,"2031-03-01T05:00:00.000Z",true`)
				if got := s.Run("SELECT zürich", "", 1); got.Error == nil || !strings.Contains(got.Error.Message, "zürich") {
					t.Errorf("%s: got %v", mode, got.Error)
				}
			}
			if got := value(t, cluster, "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'"); got != "0" {
				t.Errorf("%s: %s advisory locks are left", mode, got)
			}
			stream := s.Begin(servertest.Request(oneThenAsleep, "", 9))
			awaitSessions(t, cluster, "1", "wait_event = 'PgSleep'")
			servertest.Must(t, stream.Close())
			awaitSessions(t, cluster, "0", "wait_event = 'PgSleep'")
		}
	}
}

func TestPostgreSQLHasTheStatementTimeoutToo(t *testing.T) {
	servertest.Must(t, shared(t).Exec("CREATE ROLE hasty LOGIN; ALTER ROLE hasty SET statement_timeout = '5min'"))
	for role, want := range map[string]string{pgtest.Reader: `"601s"`, "hasty": `"5min"`} {
		serve(t, postgres.Config{DSN: shared(t).DSN(role)}, server.Config{StatementTimeout: 10 * time.Minute}).
			Run("SHOW statement_timeout", "", 1).Want(t, "complete", want)
	}
}

func TestDetailAndHintGetLinesOfTheirOwn(t *testing.T) {
	s := serveShared(t, server.Config{})
	for sql, want := range map[string]string{
		`SELECT '{"a":}'::jsonb`: "invalid input syntax for type json\nDETAIL: Expected JSON value",
		"SELECT nope(1)":         "does not exist\nHINT: No function matches",
	} {
		if got := s.Run(sql, "", 1); got.Error == nil || !strings.Contains(got.Error.Message, want) {
			t.Errorf("%s: got %v", sql, got.Error)
		}
	}
}
