package demo_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"peekq/internal/dev/servertest"
	"peekq/internal/result"
	"peekq/internal/server"
	"peekq/internal/server/demo"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func start(t *testing.T) *server.Local {
	t.Helper()
	s, err := demo.Start()
	servertest.Must(t, err)
	t.Cleanup(func() { servertest.Must(t, s.Close()) })
	return s
}

func connect(t *testing.T) servertest.Client {
	t.Helper()
	s := start(t)
	return servertest.Connect(t, s.URL, s.Access)
}

const endless = "WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n) "

func TestValuesAndTypes(t *testing.T) {
	type types = []result.TypeID
	client := connect(t)
	for _, c := range []struct {
		sql, params, rows string
		types             types
	}{
		{"SELECT * FROM measurements WHERE id = 1", "", `"1",1,"2026-03-01T00:00:00.000Z",65.19`, types{20, 23, 1184, 701}},
		{"SELECT id, location, active, metadata FROM sensors WHERE id IN (5, 7, 9)", "",
			`5,"東京",true,{"model":"TH-300","floor":2,"serial":81234567890123457}` + "\n" + `7,"",true,{}` + "\n9,null,false,null", types{23, 25, 16, 3802}},
		{"SELECT count(*), max(recorded_at), round(avg(value), 3) FROM measurements", "", `"4032","2026-03-21T23:35:00.000Z",230.56`, types{20, 1184, 701}},
		{"SELECT id, value FROM measurements WHERE false", "", "", types{20, 701}},
		{"SELECT NULL AS a, unhex('dead') AS b, 1e999 AS c, 1e-9 AS d, json_array(1, 'x') AS e, '[1]' AS f", "",
			`null,{"type":"Buffer","data":[222,173]},"Infinity",1e-09,[1,"x"],"[1]"`, types{25, 17, 701, 701, 3802, 25}},
		{"SELECT CAST(unhex('ff') AS TEXT)", "", `{"type":"Buffer","data":[255]}`, types{17}},
		{"VALUES (NULL), (1), (2.5)", "", "null\n1\n2.5", types{701}},
		{"VALUES (9007199254740993), (0.5)", "", `"9007199254740993"` + "\n" + `"0.5"`, types{1700}},
		{"VALUES (1), ('a'), (unhex('00'))", "", `"1"` + "\n" + `"a"` + "\n" + `"\\x00"`, types{25}},
		{"SELECT active FROM sensors WHERE id = 1 UNION ALL SELECT 7", "", "1\n7", types{23}},
		{"SELECT 1 AS n, -7 / 2, length('ab'), 2147483648, CAST(1 AS BIGINT), 'count(' AS count", "", `1,-3,2,"2147483648","1","count("`, types{23, 23, 23, 20, 20, 25}},
		{"SELECT DISTINCT sensor_id % 2, COUNT(*), sum(1), max(id), max(sensor_id), CAST(count(*) AS int) FROM measurements WHERE id = 1 ORDER BY count(*)", "",
			`1,"1","1","1",1,1`, types{23, 20, 20, 20, 23, 23}},
		{"SELECT true, (id > 1) AS a, location IS DISTINCT FROM '', CASE WHEN id = 1 THEN 1 END, id << 1 /* , = */, metadata ->> 'floor' FROM sensors LIMIT 1", "",
			`true,false,true,1,2,"-1"`, types{16, 16, 16, 23, 23, 25}},
		{"SELECT id FROM sensors WHERE location ILIKE 'ZÜ%'", "", "3\n4", types{23}},
		{`SELECT substring(location, '\w+'), location ~ '^[[:alpha:] ]+$' FROM sensors WHERE id = 6`, "", `"São",true`, types{25, 16}},
		{`SELECT 'a b' REGEXP 'a\b', 1 + 1e-20 = 1`, "", "true,true", types{16, 16}}, // table rules count on both
		{"SELECT (SELECT count(*) WHERE 1 = 1), 1", "", `"1",1`, types{20, 23}},
		{"SELECT sensor_id, max(recorded_at) AS last FROM measurements GROUP BY 1 HAVING last > $1 AND min(recorded_at) <= '2026-03-01 00:30'",
			`["2026-03-21 23:25"]`, `7,"2026-03-21T23:30:00.000Z"`, types{23, 1184}},
		{"WITH c(n) AS (SELECT count(*) FROM sensors) SELECT 1 AS one, *, n + 1, n > 1 FROM c", "", `1,"9","10",true`, types{23, 20, 20, 16}},
		{"SELECT 1 UNION ALL SELECT count(*) FROM sensors", "", `"1"` + "\n" + `"9"`, types{20}},
		{"SELECT unixepoch(max(recorded_at)) - unixepoch(min(recorded_at)) FROM measurements", "", `"1812900"`, types{20}},
		{"SELECT metadata FROM sensors WHERE id = 7 UNION ALL SELECT 'none'", "", `"{}"` + "\n" + `"none"`, types{25}},
		{"SELECT metadata ->> 'model' FROM sensors WHERE id = 1; -- done", "", `"TH-200"`, types{25}},
		{"SELECT sum(id) FROM sensors WHERE id = ANY($1)", "[[1,2,3]]", `"6"`, types{20}},
		{"SELECT $2 AS b, $1 AS a, $2 AS again", `["007","1.5"]`, `"1.5","007","1.5"`, types{25, 25, 25}},
		{"SELECT $1, $2, $3, $4, $5", `[9007199254740993,1.5,null,{"a":1},99999999999999999999]`,
			`"9007199254740993",1.5,null,"{\"a\":1}","99999999999999999999"`, types{20, 701, 25, 25, 25}},
		{"SELECT name FROM sensors WHERE id = $1 AND active = $2 LIMIT $3", `["4",true,"1"]`, `"roof"`, types{25}},
		{"SELECT sensor_id FROM measurements GROUP BY 1 HAVING avg(value) > $1", `["1000"]`, "4", types{23}},
		{"SELECT id FROM sensors WHERE id * 2 BETWEEN $1 AND $2", `["3","4.5"]`, "2", types{23}},
		{"SELECT count(*) FROM measurements WHERE strftime('%Y', recorded_at) = $1", `["2026"]`, `"4032"`, types{20}},
		{"SELECT id FROM measurements WHERE recorded_at IN ('2026-03-01', '2026-03-01 00:05', $1, '2026-03-01 00:15:00+00', '2026-03-01T00:20:00.0001Z') ORDER BY 1",
			`["2026-03-01T01:10:00+01:00"]`, `"1"` + "\n" + `"2"` + "\n" + `"3"` + "\n" + `"4"`, types{20}},
	} {
		got := client.Run(c.sql, c.params, 100)
		if got.Ending() != "complete" || got.Rows != c.rows || !slices.Equal(got.Types, c.types) {
			t.Errorf("%s\ngot  %s %v %s (%v)\nwant complete %v %s", c.sql, got.Ending(), got.Types, got.Rows, got.Error, c.types, c.rows)
		}
	}
}

func TestErrors(t *testing.T) {
	client := connect(t)
	file := filepath.Join(t.TempDir(), "made.db")
	for _, c := range []struct {
		sql, params, code string
		position          int64
	}{
		{"SELECT 'é東', nope FROM sensors", "", "42703", 14},
		{"SELECT * FROM nowhere", "", "42P01", 15},
		{"SELEC 1", "", "42601", 1},
		{"SELECT 1 +", "", "42601", 11},
		{"SELECT now()::date, E'\\n', /* a /* b */ */ nope", "", "42703", 44},
		{"SELECT * FROM public.nowhere", "", "42P01", 22},
		{"SELECT 1::money", "", "0A000", 11},
		{"SELECT (CAST('12:00' AS time))", "", "0A000", 25},
		{"SELECT 'x'::int", "", "22P02", 0},
		{"SELECT 'x'::date", "", "22007", 0},
		{"SELECT date_trunc('eon', now())", "", "22023", 0},
		{"SELECT to_char(now(), 'FMMonth')", "", "0A000", 0},
		{"SELECT 'a' ~ '('", "", "2201B", 0},
		{"SELECT repeat('ab', 1000000000)", "", "54000", 0},
		{"SELECT interval '1 day'", "", "0A000", 8},
		{"SELECT now() - interval '1 day' * 2", "", "0A000", 14},
		{"SELECT 1 /* open", "", "42601", 10},
		{"SELECT (1", "", "42601", 10},
		{"SELECT * FROM tables", "", "42P01", 15},
		{"DELETE FROM information_schema.tables", "", "25006", 0},
		{"SELECT max(m.recorded_at) - min(m.recorded_at) FROM measurements m", "", "0A000", 27},
		{"SELECT 1 WHERE now() - 7 > 0", "", "0A000", 22},
		{"SELECT (SELECT max(installed_at) FROM sensors) - 1", "", "0A000", 48},
		{"SELECT 1 + '2026-03-05'::date", "", "0A000", 10},
		{"SELECT lag(installed_at) OVER () - lead(installed_at) OVER () FROM sensors", "", "0A000", 34},
		{"SELECT avg(installed_at) FROM sensors", "", "42883", 8},
		{"SELECT 1 FROM sensors WHERE installed_at > $1", `["03/20/2026"]`, "22007", 44},
		{"SELECT 1 FROM sensors WHERE installed_at > 2026-03-01", "", "42883", 44},
		{"SELECT * FROM generate_series('2026-03-01', '2026-03-03', '1 day')", "", "0A000", 15},
		{"SELECT id / (id - 1) FROM sensors", "", "22012", 0},
		{"SELECT 5 % 0", "", "22012", 0},
		{"SELECT CAST('12abc' AS int)", "", "22P02", 0},
		{"SELECT name, count(*) FROM sensors", "", "42803", 8},
		{"SELECT s.name, max(id) FROM sensors s GROUP BY unit ORDER BY name", "", "42803", 10},
		{"SELECT 12345678901234567890.12", "", "0A000", 8},
		{"SELECT '0.12345678901234567890'::numeric", "", "0A000", 0},
		{"SELECT '2026-03-01 12:00:00.000001'::timestamptz", "", "0A000", 0},
		{"SELECT sum(name) FROM sensors", "", "22P02", 0},
		{"SELECT sqrt(name) FROM sensors", "", "22P02", 0},
		{"SELECT round(name, 1) FROM sensors", "", "22P02", 0},
		{"SELECT name + 1 FROM sensors", "", "22P02", 0},
		{"SELECT 1 FROM sensors WHERE name = 1", "", "22P02", 0},
		{"SELECT 1 FROM sensors WHERE id = 'x'", "", "22P02", 0},
		{"SELECT avg(ln(value)) FROM measurements", "", "2201E", 0},
		{"SELECT substr('hello', -2)", "", "22011", 0},
		{"SELECT format('%I', 'a')", "", "0A000", 8},
		{"SELECT metadata || '{}' FROM sensors", "", "0A000", 17},
		{"SELECT * FROM jsonb_each('{}')", "", "42883", 15},
		{`SELECT value FROM json_each('{"a":true}')`, "", "42883", 19},
		{"SELECT x'ff'", "", "0A000", 8},
		{"SELECT B'101'", "", "0A000", 8},
		{"SELECT 1 UNION SELECT 2 INTERSECT SELECT 2", "", "0A000", 25},
		{"SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY installed_at) FROM sensors", "", "0A000", 8},
		{"SELECT ?", "[1]", "42601", 0},
		{"SELECT pg_sleep(1)", "", "42883", 8},
		{"SELECT $2", "[1]", "08P01", 0},
		{"SELECT 1", "[1]", "08P01", 0},
		{"-- nothing", "", "42601", 0},
		{"SELECT 1; SELECT 2", "", "42601", 11},
		{"SELECT 1;; DELETE FROM sensors", "", "42601", 10},
		{"SELECT 1\x00; SELECT 2", "", "22021", 9},
		{"SELECT abs(-9223372036854775807 - 1)", "", "22003", 0},
		{"SELECT hex(zeroblob(600000))", "", "FRAME_TOO_LARGE", 0},
		{"SELECT zeroblob(600000)", "", "FRAME_TOO_LARGE", 0},
		{"SELECT zeroblob(1000000000)", "", "54000", 0},
		{endless + "SELECT zeroblob(100000) || i FROM n ORDER BY 1", "", "53200", 0},
		{"DELETE FROM sensors", "", "25006", 0},
		{"WITH x AS (SELECT 1) UPDATE sensors SET name = '' RETURNING id", "", "25006", 0},
		{"CREATE TEMP TABLE t (x)", "", "25006", 0},
		{"PRAGMA temp_store = file", "", "25006", 0},
		{"BEGIN", "", "25006", 0},
		{"ATTACH '" + file + "' AS other", "", "25006", 0},
		{"VACUUM INTO '" + file + "'", "", "25006", 0},
		{"SELECT readfile('" + file + "')", "", "42883", 8},
	} {
		got := client.Run(c.sql, c.params, 100)
		if got.Ending() != c.code || got.Error.Position != c.position {
			t.Errorf("%s: got %s %+v, want %s at %d", c.sql, got.Ending(), got.Error, c.code, c.position)
		} else if testing.Verbose() {
			t.Log(got.Error)
		}
	}
	if _, err := os.Stat(file); err == nil {
		t.Error("a query made a file")
	}
	client.Run("SELECT count(*) FROM sensors WHERE name != ''", "", 1).Want(t, "complete", `"9"`)
}

func TestDeepNestingIsAnErrorOrAValue(t *testing.T) {
	client := connect(t)
	for _, sql := range []string{
		"SELECT " + strings.Repeat("(", 30000) + "1" + strings.Repeat(")", 30000),
		"SELECT 1" + strings.Repeat("+1", 30000),
		"SELECT " + strings.Repeat("(SELECT ", 900) + "1" + strings.Repeat(")", 900),
		"SELECT 1" + strings.Repeat("+0", 990),
		"SELECT json_valid('" + strings.Repeat("[", 999) + strings.Repeat("]", 999) + "')",
	} {
		if got := client.Run(sql, "", 1); got.Error == nil && got.Rows != "1" {
			t.Errorf("%.40s: got %s", sql, got.Rows)
		}
		client.Run("SELECT count(*) FROM sensors", "", 1).Want(t, "complete", `"9"`)
	}
}

func TestLimits(t *testing.T) {
	client := connect(t)
	client.Run("SELECT id FROM sensors WHERE id < 3", "", 2).Want(t, "complete", "1\n2")
	client.Run(endless+"SELECT i * 1.5 FROM n", "", 2).Want(t, "row_limit", "1.5\n3")
	client.Run("VALUES (0.5), (zeroblob(2000000))", "", 1).Want(t, "row_limit", "0.5")
	client.Run("SELECT json(column1) FROM (VALUES ('1'), ('{'))", "", 9).Want(t, "22P02", "1")

	if got := client.Run("SELECT recorded_at, value FROM measurements ORDER BY recorded_at DESC", "", 100); got.Ending() != "row_limit" ||
		!strings.HasPrefix(got.Rows, `"2026-03-21T23:35:00.000Z",`) {
		t.Errorf("the specification's example: got %s, %.40s", got.Ending(), got.Rows)
	}
	// A value that the announced type cannot carry ends the stream rather than being bent to it.
	if got := client.Run(endless+"SELECT iif(i < 150000, i, 0.5) FROM n", "", 200000); got.Ending() != "42804" {
		t.Errorf("a late change of type: got %s", got.Ending())
	}
}

func TestASlowQueryShowsItsRowsAndStopsWithItsClient(t *testing.T) {
	engine := demo.NewEngine()
	t.Cleanup(engine.Close)
	s := servertest.Start(t, server.Config{Engine: engine, MaxQueries: 1})
	stream := s.Begin(servertest.Request(endless+"SELECT i FROM n WHERE i = 1", "", 100))
	if !stream.Next() {
		t.Fatal(stream.Err())
	}
	servertest.Must(t, stream.Close())
	s.Run("SELECT 'next'", "", 1).Want(t, "complete", `"next"`) // needs the only slot
}

func TestCloseEndsARunningQuery(t *testing.T) {
	s := start(t)
	stream := servertest.Connect(t, s.URL, s.Access).Begin(servertest.Request(endless+"SELECT count(*) FROM n", "", 1))
	servertest.Must(t, s.Close())
	if stream.Next() || stream.Err() == nil {
		t.Error("an interrupted query passed for complete")
	}
}

func BenchmarkFirstQuery(b *testing.B) {
	for b.Loop() {
		session, err := demo.NewEngine().Open(b.Context(), "")
		servertest.Must(b, err)
		session.Close()
	}
}
