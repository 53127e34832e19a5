package postgres_test

import (
	"cmp"
	"fmt"
	"os"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"peekq/internal/dev/pgtest"
	"peekq/internal/dev/servertest"
	"peekq/internal/dev/testkit"
	"peekq/internal/server"
	"peekq/internal/server/postgres"
)

// The database prefers spellings that the engine must override.
const fixtures = `
CREATE TABLE things AS SELECT 1 AS n;
CREATE SEQUENCE counter;
CREATE TYPE mood AS ENUM ('sad', 'so so', 'NULL');
CREATE TYPE pair AS (n int, label text);
CREATE DOMAIN positive AS int CHECK (VALUE > 0);
CREATE DOMAIN small AS positive CHECK (VALUE < 10);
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
ALTER DATABASE postgres SET client_encoding = 'LATIN1'`

var startShared = sync.OnceValues(func() (*pgtest.Cluster, error) {
	cluster, err := pgtest.Start()
	if err != nil {
		return nil, err
	}
	closeShared = cluster.Close
	return cluster, cluster.Exec(fixtures)
})

var closeShared = func() error { return nil }

func TestMain(m *testing.M) {
	code := m.Run()
	if err := cmp.Or(closeShared(), goleak.Find()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

// shared returns the cluster of the tests that do it no harm.
func shared(t *testing.T) *pgtest.Cluster {
	t.Helper()
	cluster, err := startShared()
	pgtest.Require(t, err)
	return cluster
}

func serve(t *testing.T, databases postgres.Config, config server.Config) *servertest.Server {
	t.Helper()
	config.MaxQueries = cmp.Or(config.MaxQueries, 1) // so that each query gets the connection of the one before
	databases.MaxConnections = int32(config.MaxQueries)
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
