package catalog

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"peekq/internal/dev/pgtest"
	"peekq/internal/dev/servertest"
	"peekq/internal/dev/testkit"
	"peekq/internal/fault"
	"peekq/internal/output/grid"
	"peekq/internal/result"
	"peekq/internal/server"
	"peekq/internal/server/demo"
	"peekq/internal/server/postgres"
	"peekq/internal/sqlstream"
)

func measured(t *testing.T, s service, sql string) *source {
	t.Helper()
	src, err := New(s).openSource(t.Context(), sqlstream.Request{SQL: sql})
	servertest.Must(t, err)
	servertest.Must(t, src.measure(t.Context()))
	return src
}

// lines returns each row of the result from its type on, as JSON cells between spaces.
func lines(src *source) []string {
	var all []string
	table := src.result()
	for _, row := range table.All() {
		var line []byte
		for _, cell := range row[1:] {
			line = append(append(line, ' '), cell...)
		}
		all = append(all, string(line[1:]))
	}
	return all
}

func shown(t *testing.T, found answer, width int) string {
	t.Helper()
	view := overview{Options: grid.Options{Width: width}}
	servertest.Must(t, found.show(t.Context(), &view))
	return string(view.text)
}

func TestFiguresOfEachKindOfType(t *testing.T) {
	s := serveAs(t, pgtest.Reader)
	long := strings.Repeat("é", longestText)
	for _, c := range []struct{ values, cast, want string }{
		{"1, 2, 2, 9, NULL", "int", `"integer" 5 1 3 1 9 3.5 2`},
		{"-2147483648, 2147483647", "int", `"integer" 2 0 2 -2147483648 2147483647 -0.5 -0.5`},
		{"9223372036854775806, 9223372036854775807", "int8",
			`"bigint" 2 0 2 "9223372036854775806" "9223372036854775807" "9223372036854775806.5" "9223372036854775806.5"`},
		{"1, 2, 2", "int8", `"bigint" 3 0 2 1 2 1.6666666666666667 2`},
		{"0, 1e-300, 1e299", "float8", `"double precision" 3 0 3 0 1e+299 3.3333333333333335e+298 1e-300`},
		{"1e-400, 1, 2", "numeric", `"numeric" 3 0 3 0.` + strings.Repeat("0", 399) + `1 2 1 1`},
		{"'2031-03-01 10:00:00.000400'", "timestamp", `"timestamp without time zone" 1 0 1` + strings.Repeat(` "2031-03-01T10:00:00.000400"`, 4)},
		{"'2000000000 days', '2000000001 days'", "interval", `"interval" 2 0 2 "2000000000 days" "2000000001 days" "2000000000 days 12:00:00" "2000000000 days"`},
		{"'1 year 2 days -00:01:01.5', '1 mon'", "interval", `"interval" 2 0 2 "1 mon" "1 year 2 days -00:01:01.5" "6 mons 16 days -00:00:30.75" "1 mon"`},
		{"1.0, 1.00, 2.25, 100", "numeric", `"numeric" 4 0 3 1.00 100 26.0625 1.625`},
		{"100, 100", "numeric", `"numeric" 2 0 1 100 100 100 100`},
		{"'1', 'NaN', '-Infinity'", "numeric", `"numeric" 3 0 3 "-Infinity" "NaN" "NaN" 1`},
		{"0.1, 0.2", "float8", `"double precision" 2 0 2 0.1 0.2 0.15000000000000002 0.15`},
		{"1.5e308, 1.5e308, 1e200, -1e200", "float8", `"double precision" 4 0 3 -1e+200 1.5e+308 7.5e+307 7.5e+307`},
		{"'1', 'Infinity'", "float8", `"double precision" 2 0 2 1 "Infinity" "Infinity" "Infinity"`},
		{"'1', 'NaN'", "float8", `"double precision" 2 0 2 1 "NaN" "NaN" "NaN"`},
		{"0.5, 1.5", "float4", `"real" 2 0 2 0.5 1.5 1 1`},
		{"1.50, 2.00", "money", `"money" 2 0 2 1.50 2.00 1.75 1.75`},
		{"7, 9", "oid", `"oid" 2 0 2 7 9 8 8`},
		{"'2031-03-01', '2031-03-02', '2031-03-09'", "date", `"date" 3 0 3 "2031-03-01" "2031-03-09" "2031-03-04" "2031-03-02"`},
		{"'2031-03-01', 'infinity'", "date", `"date" 2 0 2 "2031-03-01" "infinity" "infinity" "2031-03-01"`},
		{"'-infinity', 'infinity'", "date", `"date" 2 0 2 "-infinity" "infinity" null "-infinity"`},
		{"'2031-03-01 10:00', '2031-03-01 11:00'", "timestamp",
			`"timestamp without time zone" 2 0 2 "2031-03-01T10:00:00.000" "2031-03-01T11:00:00.000" "2031-03-01T10:30:00.000" "2031-03-01T10:00:00.000"`},
		{"'2031-03-01 10:00+09', '2031-03-01 03:00Z'", "timestamptz",
			`"timestamp with time zone" 2 0 2 "2031-03-01T01:00:00.000Z" "2031-03-01T03:00:00.000Z" "2031-03-01T02:00:00.000Z" "2031-03-01T01:00:00.000Z"`},
		{"'10:00', '11:00'", "time", `"time without time zone" 2 0 2 "10:00:00" "11:00:00" "10:30:00" "10:00:00"`},
		{"'10:00Z', '11:00Z'", "timetz", `"time with time zone" 2 0 2 "10:00:00+00" "11:00:00+00" null "10:00:00+00"`},
		{"'1 day', '24 hours', '4 days'", "interval", `"interval" 3 0 2 "24:00:00" "4 days" "1 day 24:00:00" "24:00:00"`},
		{"true, true, NULL", "bool", `"boolean" 3 1 1 "true" "true" null null`},
		{"true, false", "bool", `"boolean" 2 0 2 "false" "true" null null`},
		{"'', 'b', 'b'", "text", `"text" 3 0 2 "" "b" null null`},
		{"'" + long + "', repeat('é', 1000000)", "text", `"text" 2 0 2 "` + long + `" "` + long + `…" null null`},
		{"'glad', 'sad', 'fine'", "mood", `"mood" 3 0 3 "sad" "glad" null null`},
		{"'10.0.0.9', '10.0.0.10'", "cidr", `"cidr" 2 0 2 "10.0.0.9/32" "10.0.0.10/32" null null`},
		{"repeat('f', 32), repeat('0', 32)", "uuid", `"uuid" 2 0 2 "00000000-0000-0000-0000-000000000000" "ffffffff-ffff-ffff-ffff-ffffffffffff" null null`},
		{"'{1.0}', '{1.00}', '{2}'", "numeric[]", `"numeric[]" 3 0 2 "{1.0}" "{2}" null null`},
		{`'{"a":1}', '{"a": 1}', 'null', NULL`, "jsonb", `"jsonb" 4 1 2 null null null null`},
		{`'{"a":1}', '{"a":1}', '"\u0000"'`, "json", `"json" 3 0 2 null null null null`},
		{"'(1,2)', '(1,2)', '(2,1)', NULL", "point", `"point" 4 1 2 null null null null`},
		{"'ab', 'ab'", "bytea", `"bytea" 2 0 1 null null null null`},
	} {
		src := measured(t, s, fmt.Sprintf("SELECT CAST(v AS %s) AS v FROM unnest(ARRAY[%s]) v", c.cast, c.values))
		if got := lines(src)[0]; got != c.want {
			t.Errorf("%.60s as %s:\nwant %s\ngot  %s", c.values, c.cast, c.want, got)
		}
		shown(t, src, 80)
	}
}

func TestEveryTypeOfPostgresWithAndWithoutRows(t *testing.T) {
	columns, err := shared.Get(t).Value(`SELECT string_agg(format('NULL::%s AS t%s', oid::regtype, oid), ', ') FROM pg_type t
		WHERE typtype NOT IN ('p', 'c') AND NOT EXISTS (SELECT FROM pg_type e WHERE e.oid = t.typelem AND e.typtype IN ('p', 'c'))`)
	servertest.Must(t, err)
	s := serveAs(t, pgtest.Reader)
	for rows := range 2 {
		got := lines(measured(t, s, fmt.Sprintf("SELECT %s, NULL::record AS r, NULL::customers AS c LIMIT %d", columns, rows)))
		for _, line := range got {
			if !strings.HasSuffix(line, fmt.Sprintf(`" %d %[1]d 0 null null null null`, rows)) {
				t.Errorf("got %s", line)
			}
		}
		if len(got) < 150 {
			t.Errorf("got only %d types", len(got))
		}
	}
	wantEqual(t, []string{`"record" 2 0 2 null null null null`}, lines(measured(t, s, "SELECT (n, point(n, 1)) AS r FROM generate_series(1, 2) n")))
	wantEqual(t, nil, lines(measured(t, s, `sales."Élan_100%"`)))
}

// Each of these columns is sorted in a quicker way, unless that would change a figure.
func TestShortCutsKeepTheFigures(t *testing.T) {
	db, s := shared.Get(t), serveAs(t, pgtest.Reader)
	servertest.Must(t, db.Exec(`CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
		CREATE TABLE close (short numeric(15, 2), long numeric(19, 2), word text COLLATE caseless);
		INSERT INTO close VALUES (9999999999999.98, 99999999999999999.98, 'a'), (9999999999999.99, 99999999999999999.99, 'A')`))
	defer func() { servertest.Must(t, db.Exec("DROP TABLE close; DROP COLLATION caseless")) }()
	columns := measured(t, s, "close").columns
	wantEqual(t, []int64{2, 2, 1}, []int64{columns[0].distinct, columns[1].distinct, columns[2].distinct})
	wantEqual(t, "9999999999999.985 99999999999999999.985", columns[0].median.String()+" "+columns[1].median.String())
}

func TestMedianOfAnyCount(t *testing.T) {
	s, random := serveAs(t, pgtest.Reader), rand.New(rand.NewPCG(1, 2))
	var columns, want []string
	for count := 1; count <= 40; count++ {
		values := random.Perm(1000)[:count]
		columns = append(columns, fmt.Sprintf("(ARRAY%s)[n] AS c%d", strings.ReplaceAll(fmt.Sprint(values), " ", ","), count))
		slices.Sort(values)
		want = append(want, fmt.Sprint(float64(values[(count-1)/2]+values[count/2])/2))
	}
	var got []string
	for _, column := range measured(t, s, "SELECT "+strings.Join(columns, ", ")+" FROM generate_series(1, 40) n").columns {
		got = append(got, column.median.String())
	}
	wantEqual(t, want, got)
}

func TestTheWidestTableAndTheLongestQuery(t *testing.T) {
	var columns []string
	for i := range 1600 {
		columns = append(columns, fmt.Sprintf(`n + %d AS "%063d"`, i, i))
	}
	db := shared.Get(t)
	servertest.Must(t, db.Exec("CREATE TABLE wide AS SELECT "+strings.Join(columns, ", ")+" FROM generate_series(1, 3) n"))
	defer func() { servertest.Must(t, db.Exec("DROP TABLE wide")) }()
	s := serveAs(t, pgtest.Reader)
	const padded = "SELECT %s FROM wide WHERE '%s' <> ''; -- the end"
	for sql, count := range map[string]int{
		"wide": 1600,
		fmt.Sprintf(padded, strings.ReplaceAll(strings.Join(columns[:60], ", "), "n + ", `"`+strings.Repeat("0", 63)+`" + `), strings.Repeat("x", 54_000)): 60,
	} {
		src := measured(t, s, sql)
		got := lines(src)
		wantEqual(t, count, len(got))
		for i, line := range got {
			wantEqual(t, fmt.Sprintf(`"integer" 3 0 3 %d %d %d %[3]d`, i+1, i+3, i+2), line)
		}
		wantEqual(t, count, strings.Count(shown(t, src, 0), "▇▇▇"))
	}
}

func TestAQueryKeepsItsParametersAndRepeatedNames(t *testing.T) {
	c := New(serveAs(t, pgtest.Reader))
	src, err := c.openSource(t.Context(), sqlstream.Request{SQL: "WITH t AS (SELECT $1::int AS n) SELECT n, 'sad'::mood AS n FROM t", Params: []byte(`["7"]`)})
	servertest.Must(t, err)
	servertest.Must(t, src.measure(t.Context()))
	wantEqual(t, []string{`"integer" 1 0 1 7 7 7 7`, `"mood" 1 0 1 "sad" "sad" null null`}, lines(src))

	for _, sql := range []string{"SELECT 1; SELECT 2", "SELECT 1) a, (SELECT 2", "DELETE FROM orders", "two words", ""} {
		if _, err := c.openSource(t.Context(), sqlstream.Request{SQL: sql}); fault.KindOf(err) != fault.Usage {
			t.Errorf("%q: want a usage error, got %v", sql, err)
		}
	}
}

func TestAServerThatRunsOneQueryAtATime(t *testing.T) {
	db := shared.Get(t)
	servertest.Must(t, db.Exec(`CREATE TABLE hold (); CREATE FUNCTION held() RETURNS int LANGUAGE plpgsql AS
		$$ BEGIN WHILE EXISTS (TABLE hold) LOOP PERFORM pg_sleep(0.01); END LOOP; RETURN 1; END $$`))
	defer func() { servertest.Must(t, db.Exec("DROP TABLE hold; DROP FUNCTION held")) }()
	engine, err := postgres.Connect(t.Context(), postgres.Config{DSN: db.DSN(pgtest.Reader), MaxConnections: 1})
	servertest.Must(t, err)
	t.Cleanup(engine.Close)
	busy := servertest.Start(t, server.Config{Engine: engine, MaxQueries: 1, QueueTimeout: time.Second})
	src := measured(t, service{client: busy.Client.Client}, "SELECT 1 AS a, 2 AS b FROM held(), generate_series(1, 2)")

	servertest.Must(t, db.Exec("INSERT INTO hold DEFAULT VALUES"))
	src.large = true
	done := make(chan error, 1)
	go func() { done <- src.distribute(t.Context()) }()
	testkit.Eventually(t, "a request to be turned away", func() bool { return strings.Contains(busy.Log(), "TOO_MANY_QUERIES") })
	servertest.Must(t, db.Exec("DELETE FROM hold"))
	servertest.Must(t, <-done)
	wantEqual(t, "1 (100%) 2 (100%)", src.columns[0].commonest()+" "+src.columns[1].commonest())
}

func TestAllFiguresAreOfOneMoment(t *testing.T) {
	db := shared.Get(t)
	for _, width := range []int{4, 3 * mostStacks} {
		var columns, updates []string
		for i := range width {
			columns, updates = append(columns, fmt.Sprintf("n AS c%d", i)), append(updates, fmt.Sprintf("c%d = c0 + 1", i))
		}
		servertest.Must(t, db.Exec("CREATE TABLE busy AS SELECT "+strings.Join(columns, ", ")+" FROM generate_series(1, 3) n"))
		s := &changing{service: serveAs(t, pgtest.Reader), change: func() error { return db.Exec("UPDATE busy SET " + strings.Join(updates, ", ")) }}
		for sql, large := range map[string]bool{"busy": true, "SELECT " + strings.Join(columns, ", ") + " FROM random() n": false} {
			src, err := New(s).openSource(t.Context(), sqlstream.Request{SQL: sql})
			servertest.Must(t, err)
			src.large = large
			servertest.Must(t, src.measure(t.Context()))
			got := lines(src)
			wantEqual(t, slices.Repeat(got[:1], width), got)
			if src.columns[0].distinct == 0 {
				t.Errorf("got %s", got[0])
			}
		}
		servertest.Must(t, db.Exec("DROP TABLE busy"))
	}
}

func TestADistributionOfLaterRowsIsOwnedUpTo(t *testing.T) {
	db := shared.Get(t)
	for change, moved := range map[string]bool{"SELECT 1": false, "INSERT INTO busy VALUES (1)": true, "UPDATE busy SET n = 1": true} {
		servertest.Must(t, db.Exec("CREATE TABLE busy (n) AS VALUES (1), (1), (2), (NULL)"))
		src := measured(t, serveAs(t, pgtest.Reader), "busy")
		servertest.Must(t, errors.Join(db.Exec(change), src.distribute(t.Context()), db.Exec("DROP TABLE busy")))
		wantEqual(t, moved, src.moved)
	}
}

// Columns that share their aggregates, or go to another worker, keep the figures that they have alone.
func TestStacksAndPartsKeepTheFigures(t *testing.T) {
	s := serveAs(t, pgtest.Reader)
	kinds := []string{`w COLLATE "C"`, `w COLLATE "und-x-icu"`, "w", `ARRAY[w COLLATE "und-x-icu"]`, "ARRAY[w]", "n", "nullif(n, 1) * 1.5", "n > 1",
		"CAST(n AS money)", "date '2031-03-01' + n", "point(n, 1)", "to_json(w)", "(enum_range(NULL::mood))[n]"}
	for _, rows := range []string{" FROM (VALUES (1, 'a'), (2, 'B'), (3, 'c')) v (n, w)", " FROM (VALUES (1, 'a')) v (n, w) WHERE false"} {
		want := lines(measured(t, s, "SELECT "+strings.Join(kinds, ", ")+rows))
		for _, times := range []int{1, 11} {
			src, err := New(s).openSource(t.Context(), sqlstream.Request{SQL: "SELECT " + strings.Join(slices.Repeat(kinds, times), ", ") + rows})
			servertest.Must(t, err)
			src.large = true
			servertest.Must(t, src.measure(t.Context()))
			wantEqual(t, slices.Repeat(want, times), lines(src))
		}
	}
}

func TestALargeTableGetsParallelWorkers(t *testing.T) {
	db := shared.Get(t)
	servertest.Must(t, db.Exec("CREATE TABLE large AS SELECT n AS a, n AS b, n AS c FROM generate_series(1, 300000) n; ANALYZE large"))
	defer func() { servertest.Must(t, db.Exec("DROP TABLE large")) }()
	src, err := New(serveAs(t, pgtest.Reader)).openSource(t.Context(), sqlstream.Request{SQL: "large"})
	servertest.Must(t, err)
	var plan result.Table
	servertest.Must(t, src.run(t.Context(), "EXPLAIN (VERBOSE, FORMAT YAML) "+src.figuresSQL(deal(src.stacks(1), src.workers())), &plan))
	text := plan.At(0, nil)[0].String()
	wantEqual(t, []int{1, 1, 3}, []int{strings.Count(text, "Workers Planned: 2"), strings.Count(text, "Parallel Aware: true"), strings.Count(text, "count(DISTINCT")})
}

// changing changes the database before each request.
type changing struct {
	sync.Mutex
	service
	change func() error
}

func (g *changing) Run(ctx context.Context, request sqlstream.Request, w result.Writer) error {
	g.Lock()
	defer g.Unlock()
	return errors.Join(g.change(), g.service.Run(ctx, request, w))
}

func TestStatsNeedNoPgCatalog(t *testing.T) {
	s := serveAs(t, pgtest.Reader)
	wantEqual(t, lines(measured(t, s, "customers")), lines(measured(t, s.withoutPgCatalog(), "customers")))
	wantEqual(t, []string{`"int4" 2 0 2 1 2 1.5 1.5`}, lines(measured(t, s.withoutPgCatalog(), "SELECT id FROM customers")))
}

func TestSparklinesAndCommonestValues(t *testing.T) {
	src := measured(t, serveAs(t, pgtest.Reader), `SELECT n % 25 AS even, CASE n WHEN 1 THEN 'NaN' WHEN 2 THEN 1e6 ELSE n END AS outlier,
		CASE n WHEN 1 THEN 'infinity' ELSE date '2031-01-01' + n / 10 % 100 END AS day, n % 4 = 0 AS flag,
		CASE WHEN n < 600 THEN '東京' WHEN n < 999 THEN NULL ELSE 'two'||chr(10)||'lines' END AS city, 7 AS same, md5(n::text) AS hash
		FROM generate_series(1, 1000) n`)
	servertest.Must(t, src.distribute(t.Context()))
	var got []string
	for _, column := range src.columns {
		got = append(got, column.sparkline(false)+column.commonest())
	}
	wantEqual(t, []string{
		"▇▇▇▇▇▇▇▇▇▇▇▇▄", "▇                  ▁", "▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇",
		"false (75%), true (25%)", `東京 (60%), NULL (40%), "two\nlines" (<1%)`, "7 (100%)", "",
	}, got)
}

// The demo has other SQL for the same figures, which PostgreSQL checks on the same rows.
func TestTheDemoAgreesWithPostgres(t *testing.T) {
	engine := demo.NewEngine()
	t.Cleanup(engine.Close)
	sample := service{client: servertest.Start(t, server.Config{Engine: engine}).Client.Client}
	const sql = `SELECT m.id, sensor_id, recorded_at, round(value) * 2 AS twice, location, active
		FROM measurements m JOIN sensors s ON s.id = sensor_id WHERE m.id <= 130`
	var copied result.Table
	servertest.Must(t, sample.Run(t.Context(), sqlstream.Request{SQL: sql, Limit: 1000}, &copied))
	var rows []string
	for _, row := range copied.All() {
		rows = append(rows, fmt.Sprintf("(%s::int8, %s, '%s'::timestamptz, %s::float8, nullif('%s', 'null'), %s)", row[0], row[1], row[2], row[3], row[4], row[5]))
	}
	want := measured(t, serveAs(t, pgtest.Reader), "VALUES "+strings.Join(rows, ", "))
	got := measured(t, sample, sql)
	servertest.Must(t, errors.Join(want.distribute(t.Context()), got.distribute(t.Context())))
	for i, column := range got.columns {
		sum := func(c *sourceColumn) string {
			return fmt.Sprint(c.rows, c.nulls, c.distinct, c.min, c.max, rounded(c.mean), c.median, c.bins, c.commonest())
		}
		wantEqual(t, sum(want.columns[i]), sum(column))
	}
	wantEqual(t, `"bigint" 4032 0 4032 1 4032 2016.5 2016.5`, lines(measured(t, sample, "measurements"))[0])
	wantEqual(t, 7, len(lines(measured(t, sample, "SELECT * FROM sensors WHERE id < 0"))))
}
