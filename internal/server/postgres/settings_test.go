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

func TestRangesAndCompositesAreSpelledAlikeForEveryRole(t *testing.T) {
	cluster := shared(t)
	servertest.Must(t, cluster.Exec(`CREATE TYPE visit AS (day date, at timestamptz, stay interval, tag bytea, score float8, note text);
		CREATE TYPE spans AS RANGE (subtype = interval); CREATE DOMAIN booking AS tstzrange;
		CREATE TABLE arrivals AS SELECT timestamptz '2031-03-01Z' FROM generate_series(1, 2); ANALYZE arrivals`))
	for _, s := range []*servertest.Server{
		serveAs(t, pgtest.Reader), serveFar(t, cluster.DSN(pgtest.Reader)),
		serveAs(t, "plain"), serveFar(t, cluster.DSN("plain")), serveFar(t, cluster.DSN("plain")+"&TimeZone=UTC"),
	} {
		for sql, want := range map[string]string{
			"daterange('2031-03-01', '2031-04-02')":                                                           `"[2031-03-01,2031-04-02)"`,
			"tsmultirange(tsrange('2031-03-01 12:00', NULL))":                                                 `"{[\"2031-03-01 12:00:00\",)}"`,
			"tstzrange('0005-02-29 23:00:00.25Z BC', 'infinity')":                                             `"[\"0005-02-29 23:00:00.25+00 BC\",infinity)"`,
			"'{(,1800-01-01Z],[12000-01-01Z,)}'::tstzmultirange":                                              `"{(,\"1800-01-01 00:00:00+00\"],[\"12000-01-01 00:00:00+00\",)}"`,
			"'{empty,NULL,\"[2031-03-01Z,)\"}'::booking[], NULL::spans":                                       `["empty",null,"[\"2031-03-01 00:00:00+00\",)"],null`,
			"spans('-1 day +2 hours', '1 mon')":                                                               `"[\"-1 days +02:00:00\",\"1 mon\")"`,
			"most_common_vals, histogram_bounds FROM pg_stats WHERE tablename = 'arrivals'":                   `"{\"2031-03-01 00:00:00+00\"}",null`,
			"lseg '(0.30000000000000004,0),(1,1)'":                                                            `"[(0.30000000000000004,0),(1,1)]"`,
			"('2031-03-01', '2031-03-01Z', '1 day', 'a', 0.1::float8 + 0.2, '2031-03-01 09:00:00+09')::visit": `"(2031-03-01,\"2031-03-01 00:00:00+00\",\"1 day\",\"\\\\x61\",0.30000000000000004,\"2031-03-01 09:00:00+09\")"`,
			"'(,,,,,)'::visit, ARRAY[ROW(timestamptz '2031-03-01Z')], 1 AS c0":                                `"(,,,,,)",["(\"2031-03-01 00:00:00+00\")"],1`,
		} {
			s.Run("SELECT "+sql, "", 1).Want(t, "complete", want)
		}
	}
	// Every row is still worked out under the role's settings, or those that the query sets.
	const rows = "SELECT ROW(t, t::text) FROM generate_series($1::timestamptz, '2031-03-03', '1 day') t"
	s := serveAs(t, pgtest.Reader)
	s.Run(rows, `["2031-03-01"]`, 2).Want(t, "row_limit",
		`"(\"2031-02-28 15:00:00+00\",\"01.03.2031 00:00:00 JST\")"`+"\n"+`"(\"2031-03-01 15:00:00+00\",\"02.03.2031 00:00:00 JST\")"`)
	s.Run("SELECT ROW(to_timestamp(n)::time) FROM set_config('TimeZone', 'America/Lima', true), generate_series(0, 1) n", "", 2).
		Want(t, "complete", `"(19:00:00)"`+"\n"+`"(19:00:01)"`)
}

func TestARoleWithoutSetConfigGetsItsOwnSpelling(t *testing.T) {
	cluster := pgtest.New(t)
	servertest.Must(t, cluster.Exec("REVOKE EXECUTE ON FUNCTION set_config FROM PUBLIC"))
	serve(t, postgres.Config{DSN: cluster.DSN(pgtest.Reader) + "&TimeZone=Asia/Tokyo"}, server.Config{}).
		Run("SELECT ROW(to_timestamp(0))", "", 1).Want(t, "complete", `"(\"1970-01-01 09:00:00+09\")"`)
}

func TestOptionsMeantForADriverAreNotSent(t *testing.T) {
	const options = "&keepalives_idle=30&sslcompression=0&fallback_application_name=app&pool_max_conns=3" +
		"&default_query_exec_mode=exec&statement_cache_capacity=0&description_cache_capacity=0"
	serve(t, postgres.Config{DSN: shared(t).DSN(pgtest.Reader) + options + "&plan_cache_mode=force_custom_plan"}, server.Config{}).
		Run("SHOW plan_cache_mode", "", 1).Want(t, "complete", `"force_custom_plan"`)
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
