package postgres_test

import (
	"cmp"
	"fmt"
	"os"
	"testing"
	"time"

	"go.uber.org/goleak"

	"peekq/internal/dev/pgtest"
	"peekq/internal/dev/servertest"
	"peekq/internal/dev/testkit"
	"peekq/internal/server"
	"peekq/internal/server/postgres"
)

// The database prefers spellings that must not reach the wire. The role "plain" has the default ones.
const fixtures = `
CREATE TABLE things AS SELECT 1 AS n;
CREATE SEQUENCE counter;
CREATE TYPE mood AS ENUM ('sad', 'so so', 'NULL');
CREATE TYPE pair AS (n int, label text);
CREATE DOMAIN positive AS int CHECK (VALUE > 0);
CREATE DOMAIN small AS positive CHECK (VALUE < 10);
CREATE DOMAIN smalls AS small[];
CREATE DOMAIN price AS numeric;
CREATE DOMAIN days AS date[];
CREATE FUNCTION add_thing() RETURNS int LANGUAGE sql AS 'INSERT INTO things VALUES (2) RETURNING n';
CREATE FUNCTION prepare_one() RETURNS int LANGUAGE plpgsql AS $$BEGIN EXECUTE 'DEALLOCATE ALL; PREPARE kept AS SELECT 1'; RETURN 1; END$$;
CREATE FUNCTION noisy() RETURNS int LANGUAGE plpgsql AS $$BEGIN RAISE NOTICE 'hello'; RETURN 1; END$$;
ALTER DATABASE postgres SET TimeZone = 'Asia/Tokyo';
ALTER DATABASE postgres SET DateStyle = 'German';
ALTER DATABASE postgres SET IntervalStyle = 'iso_8601';
ALTER DATABASE postgres SET bytea_output = 'escape';
ALTER DATABASE postgres SET extra_float_digits = -5;
ALTER DATABASE postgres SET client_encoding = 'LATIN1';
CREATE ROLE plain LOGIN SUPERUSER;
ALTER ROLE plain SET DateStyle = ISO;
ALTER ROLE plain SET IntervalStyle = postgres;
ALTER ROLE plain SET bytea_output = hex;
ALTER ROLE plain SET extra_float_digits = 1`

var cluster = pgtest.Shared{Fixtures: fixtures}

func TestMain(m *testing.M) {
	code := m.Run()
	if err := cmp.Or(cluster.Close(), goleak.Find()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

// shared returns the cluster of the tests that do it no harm.
func shared(t *testing.T) *pgtest.Cluster { return cluster.Get(t) }

func serve(t *testing.T, databases postgres.Config, config server.Config) *servertest.Server {
	t.Helper()
	config.MaxQueries = cmp.Or(config.MaxQueries, 1) // so that each query gets the connection of the one before
	databases.MaxConnections = int32(config.MaxQueries)
	databases.StatementTimeout = config.StatementTimeout
	engine, err := postgres.Connect(t.Context(), databases)
	servertest.Must(t, err)
	t.Cleanup(engine.Close)
	config.Engine = engine
	return servertest.Start(t, config)
}

// serveShared connects as the superuser, so that no privilege does the engine's work for it.
func serveShared(t *testing.T, config server.Config) *servertest.Server {
	t.Helper()
	return serve(t, postgres.Config{DSN: shared(t).DSN(pgtest.Superuser)}, config)
}

// serveFar counts every connection as far, and has had the query that measures it.
func serveFar(t *testing.T, dsn string) *servertest.Server {
	t.Helper()
	s := serve(t, postgres.Config{DSN: dsn, Far: time.Nanosecond}, server.Config{})
	s.Run("SELECT 1", "", 1).Want(t, "complete", "1")
	return s
}

// bothWays runs a test with statements that are planned first, and with those that are sent at once.
func bothWays(t *testing.T, test func(*testing.T, *servertest.Server)) {
	t.Run("planned", func(t *testing.T) { test(t, serveShared(t, server.Config{})) })
	t.Run("at once", func(t *testing.T) { test(t, serveFar(t, shared(t).DSN("plain"))) })
}

func serveAs(t *testing.T, role string) *servertest.Server {
	t.Helper()
	return serve(t, postgres.Config{DSN: shared(t).DSN(role)}, server.Config{})
}

func value(t *testing.T, cluster *pgtest.Cluster, sql string) string {
	t.Helper()
	got, err := cluster.Value(sql)
	servertest.Must(t, err)
	return got
}

// awaitSessions waits until the engine has this many sessions that meet a condition on pg_stat_activity.
func awaitSessions(t *testing.T, cluster *pgtest.Cluster, count, condition string) {
	t.Helper()
	testkit.Eventually(t, count+" sessions with "+condition, func() bool {
		return value(t, cluster, "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'peekq' AND "+condition) == count
	})
}
