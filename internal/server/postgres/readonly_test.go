package postgres_test

import (
	"testing"

	"peekq/internal/dev/pgtest"
	"peekq/internal/dev/servertest"
	"peekq/internal/fault"
	"peekq/internal/server"
	"peekq/internal/server/postgres"
)

func TestQueriesOfEveryKindRun(t *testing.T) { bothWays(t, testQueriesOfEveryKindRun) }

func testQueriesOfEveryKindRun(t *testing.T, s *servertest.Server) {
	for sql, want := range map[string]string{
		"select 1;":                                "1",
		"VALUES (1); -- done":                      "1",
		"TABLE things /* ; DELETE */ ;;":           "1",
		"WITH x AS (SELECT 1) TABLE x":             "1",
		"-- daily\r((SELECT 1)) UNION SELECT 1":    "1",
		"/* a /* DELETE */ DELETE */\f\tSELECT 1":  "1",
		"SELECT $q$; DELETE FROM things; $$ --$q$": `"; DELETE FROM things; $$ --"`,
		"SHOW transaction_read_only":               `"on"`,
		"EXPLAIN (COSTS OFF) SELECT 1":             `"Result"`,
		"EXPLAIN (COSTS OFF) DELETE FROM things":   `"Delete on things"` + "\n" + `"  ->  Seq Scan on things"`,
		"SELECT count(DISTINCT proname) FROM pg_proc WHERE proname IN ('set_config', 'nextval')": `"2"`,
		"SELECT set_config('app.kind', 'nextval', true) -- not setval":                           `"nextval"`,
		"SELECT 'insert' AS update, 'into' AS drop":                                              `"insert","into"`,
	} {
		s.Run(sql, "", 10).Want(t, "complete", want)
	}
}

func TestNothingIsWritten(t *testing.T) { bothWays(t, testNothingIsWritten) }

func testNothingIsWritten(t *testing.T, s *servertest.Server) {
	for code, statements := range map[string][]string{
		"25006": {
			"INSERT INTO things VALUES (2) RETURNING n",
			"DELETE FROM nowhere",
			"/* SELECT */ UPDATE things SET n = 2",
			"/* /* */ SELECT */ COMMIT",
			"-- SELECT\rCOMMIT",
			"; TRUNCATE things",
			"WITH gone AS (DELETE FROM things RETURNING n) SELECT * FROM gone",
			"WITH x AS (SELECT 1) INSERT INTO things TABLE x",
			"SELECT 1 AS n INTO made",
			"SELECT * FROM things FOR UPDATE",
			"SELECT add_thing()",
			"SELECT nextval('counter')",
			"SELECT lo_create(0)",
			"EXPLAIN ANALYZE DELETE FROM things",
			"EXPLAIN ANALYZE CREATE TABLE made AS SELECT 1",
			"EXPLAIN ANALYZE SELECT 1 AS n INTO made",
			"EXPLAIN ANALYZE CREATE MATERIALIZED VIEW made AS SELECT 1",
			"SET TRANSACTION READ WRITE",
			"SELECT set_config('transaction_read_only', NULL, true), setval('counter', 9)",
			"SELECT set_config('transaction_' || 'read_only', NULL, true), setval('counter', 9)",
			"SELECT set_config(reverse('ylno_daer_noitcasnart'), NULL, true), NEXTVAL('counter')",
			`SELECT query_to_xml($$SELECT set_config('transaction_read_only', NULL, true), setval('counter', 9)$$, true, true, '')`,
			"DO $$BEGIN NULL; END$$",
			"COPY things TO STDOUT",
			"PREPARE p AS SELECT 1",
			"DECLARE c CURSOR WITH HOLD FOR SELECT 1",
			"LOCK things",
			"LISTEN x",
			"CHECKPOINT",
			"PREPARE TRANSACTION 'x'",
		},
		"42601": {
			"SELECT 1; DELETE FROM things",
			"SELECT 1; COMMIT; DELETE FROM things",
			`SELECT '\'; DELETE FROM things; --'`,
			"SELECT $a$ $b$ $a$; DELETE FROM things; --$b$",
			"/* never closed SELECT 1",
			"-- nothing",
			"SELEC 1",
		},
		"25001": {"SELECT set_config('transaction_' || 'read_only', 'off', true), add_thing()"},
		"22021": {"SELECT 1\x00"},
	} {
		for _, sql := range statements {
			for _, limit := range []int64{1, 100} {
				if got := s.Run(sql, "", limit); got.Ending() != code {
					t.Errorf("%s: got %s (%v), want %s", sql, got.Ending(), got.Error, code)
				}
			}
		}
	}
	// Which error this is depends on PostgreSQL's version.
	if got := s.Run("SELECT set_config('transaction_' || 'read_only', NULL, true), add_thing()", "", 1); got.Error == nil {
		t.Errorf("a write after resetting the mode: got %s", got.Ending())
	}
	const state = `SELECT concat_ws(' ', (SELECT array_agg(n) FROM things), to_regclass('made') IS NULL,
		(SELECT is_called FROM counter), (SELECT count(*) FROM pg_largeobject_metadata))`
	if got := value(t, shared(t), state); got != "{1} t f 0" {
		t.Errorf("the database changed: %s", got)
	}
}

func TestNothingOutlivesARequest(t *testing.T) { bothWays(t, testNothingOutlivesARequest) }

func testNothingOutlivesARequest(t *testing.T, s *servertest.Server) {
	const state = `SELECT pg_backend_pid(), current_user, current_setting('work_mem') AS w, (SELECT count(*) FROM pg_prepared_statements) AS p`
	const locks = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'"
	const mess = `SELECT pg_advisory_lock(1), pg_advisory_lock_shared(2), prepare_one(), setseed(0.5),
		set_config('work_mem', '77MB', false) AS w, set_config('role', 'reader', false) AS r`
	before := s.Run(state, "", 1).Rows
	randoms := map[string]bool{}
	for sql, ending := range map[string]string{
		mess: "complete",
		mess + ", 1 / (random() * 0)::int AS fails":       "22012",
		mess + ", generate_series(1, 9) AS goes_on":       "row_limit",
		mess + ", pg_notify('channel', 'x') AS announces": "complete",
	} {
		if got := s.Run(sql, "", 1); got.Ending() != ending {
			t.Errorf("%s: got %s (%v), want %s", sql, got.Ending(), got.Error, ending)
		}
		if got := value(t, shared(t), locks); got != "0" {
			t.Errorf("after %s: %s advisory locks", ending, got)
		}
		random := s.Run("SELECT random()", "", 1).Rows
		if randoms[random] {
			t.Errorf("after %s: the seed was kept", ending)
		}
		randoms[random] = true
		s.Run(state, "", 1).Want(t, "complete", before) // the same connection, as good as new
	}
	s.Run("SELECT pg_advisory_lock(1), repeat('x', 3000000)", "", 1).Want(t, "FRAME_TOO_LARGE", "")
	if got := value(t, shared(t), locks); got != "0" {
		t.Errorf("after an abandoned query: %s advisory locks", got)
	}
}

func TestAnExposedServerRefusesARoleThatCouldDoHarm(t *testing.T) {
	cluster := shared(t)
	servertest.Must(t, cluster.Exec("DROP ROLE IF EXISTS deputy; CREATE ROLE deputy LOGIN NOINHERIT IN ROLE postgres"))
	servertest.Must(t, cluster.Exec(`CREATE ROLE owner LOGIN; CREATE TABLE owned (id serial); ALTER TABLE owned OWNER TO owner;
		CREATE ROLE partner LOGIN NOINHERIT IN ROLE owner; CREATE ROLE clerk LOGIN; GRANT USAGE ON counter TO clerk`))
	for _, role := range []string{"owner", "partner", "clerk"} {
		engine, err := postgres.Connect(t.Context(), postgres.Config{DSN: cluster.DSN(role), Exposed: true, MaxConnections: 1})
		if err == nil {
			engine.Close()
		}
		if old := value(t, cluster, "SELECT current_setting('server_version_num')::int < 160000") == "t"; old != (fault.KindOf(err) == fault.Usage) {
			t.Errorf("%s, who can move a sequence: got %v", role, err)
		}
	}
	for _, config := range []postgres.Config{
		{DSN: cluster.DSN(pgtest.Superuser)},
		{DSN: cluster.DSN("deputy")},
		{DSN: cluster.DSN(pgtest.Superuser) + "&role=reader"},
		{DSN: cluster.DSN(pgtest.Reader), ReplicaDSN: cluster.DSN(pgtest.Superuser)},
	} {
		config.Exposed, config.MaxConnections = true, 1
		if _, err := postgres.Connect(t.Context(), config); fault.KindOf(err) != fault.Usage {
			t.Errorf("%+v: got %v, want a refusal", config, err)
		}
	}
	serve(t, postgres.Config{DSN: cluster.DSN(pgtest.Reader), Exposed: true}, server.Config{}).Run("TABLE things", "", 1).Want(t, "complete", "1")
}
