package postgres_test

import (
	"testing"

	"peekq/internal/dev/servertest"
)

func TestThePlannerSeesTheLimit(t *testing.T) {
	// A sort of every row needs a file, which the role may not have.
	servertest.Must(t, shared(t).Exec(`DROP ROLE IF EXISTS cramped; CREATE ROLE cramped LOGIN;
		ALTER ROLE cramped SET work_mem = '64kB'; ALTER ROLE cramped SET temp_file_limit = 0`))
	s := serveAs(t, "cramped")
	const sorted = "SELECT -n FROM (SELECT generate_series(1, 50000) n) numbers ORDER BY n DESC"
	for _, end := range []string{"", ";", " -- latest", "; -- latest\n", " /* a */ ; /* b */"} {
		s.Run(sorted+end, "", 2).Want(t, "row_limit", "-50000\n-49999")
	}
	s.Run(sorted, "", 50000).Want(t, "53400", "")
}

func TestAHeavyQueryGetsParallelWorkers(t *testing.T) {
	servertest.Must(t, shared(t).Exec(`CREATE TABLE IF NOT EXISTS spread WITH (parallel_workers = 2) AS SELECT generate_series(1, 10000) n; ANALYZE spread;
		CREATE OR REPLACE FUNCTION worker_pid(int) RETURNS int LANGUAGE plpgsql PARALLEL SAFE COST 10000 AS 'BEGIN RETURN pg_backend_pid(); END';
		DROP ROLE IF EXISTS foreman; CREATE ROLE foreman LOGIN IN ROLE pg_read_all_data; ALTER ROLE foreman SET parallel_leader_participation = off`))
	s := serveAs(t, "foreman")
	s.Run("SELECT pid <> pg_backend_pid() FROM (SELECT max(worker_pid(n)) AS pid FROM spread) workers", "", 1).Want(t, "complete", "true")
	s.Run("SELECT pid <> pg_backend_pid() FROM pg_catalog.pg_am, (SELECT max(worker_pid(n)) AS pid FROM spread) workers WHERE amname = 'heap'", "", 1).Want(t, "complete", "true")
	const sorted = "SELECT n FROM spread WHERE worker_pid(n) > 0 AND n <= $1 ORDER BY n DESC"
	s.Run(sorted, "[2]", 2).Want(t, "complete", "2\n1")
	s.Run(sorted, "[3]", 2).Want(t, "row_limit", "3\n2")

	// From afar, the words give a heavy query away, or else its plan does.
	servertest.Must(t, shared(t).Exec(`CREATE VIEW hidden AS SELECT max(worker_pid(n)) AS pid FROM spread;
		ALTER ROLE foreman SET DateStyle = ISO; ALTER ROLE foreman SET IntervalStyle = postgres;
		ALTER ROLE foreman SET bytea_output = hex; ALTER ROLE foreman SET extra_float_digits = 1; ALTER ROLE foreman SET jit = off`))
	s = serveFar(t, shared(t).DSN("foreman"))
	s.Run("SELECT pid <> pg_backend_pid() FROM (SELECT max(worker_pid(n)) AS pid FROM spread) workers", "", 1).Want(t, "complete", "true")
	s.Run("SELECT pid <> pg_backend_pid() FROM hidden", "", 1).Want(t, "complete", "true")
}

func TestTheLimitChangesNoStatement(t *testing.T) { bothWays(t, testTheLimitChangesNoStatement) }

func testTheLimitChangesNoStatement(t *testing.T, s *servertest.Server) {
	for sql, want := range map[string]string{
		"SELECT ';'":                             `";"`,
		"SELECT '; --'":                          `"; --"`,
		`SELECT 1 AS "; --"`:                     "1",
		"SELECT 1 /* ; -- */ + 2":                "3",
		"SELECT 1 -- ; /*\n + 2 -- */":           "3",
		"SELECT 1; -- one; two":                  "1",
		"SELECT 1 FROM pg_catalog.pg_am LIMIT 2": "1\n1",
		"; SELECT 1":                             "1",
		"VALUES (1), (2) ORDER BY 1 DESC":        "2\n1",
		"SELECT generate_series(1, 9) LIMIT 1":   "1",
	} {
		s.Run(sql, "", 5).Want(t, "complete", want)
	}
	for sql, position := range map[string]int64{"SELECT 1 AS a) x, (SELECT 2": 14, "SELECT 1 +": 11, "SELECT 1 +;": 11} {
		if got := s.Run(sql, "", 5); got.Ending() != "42601" || got.Error.Position != position {
			t.Errorf("%s: got %s (%+v), want a syntax error at %d", sql, got.Ending(), got.Error, position)
		}
	}
}
