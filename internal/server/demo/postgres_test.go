package demo_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"peekq/internal/dev/pgtest"
	"peekq/internal/dev/servertest"
	"peekq/internal/result"
	"peekq/internal/server"
	"peekq/internal/server/postgres"
)

// withSameData returns a server in front of a PostgreSQL that has the demo's tables.
func withSameData(t *testing.T, demo servertest.Client) servertest.Client {
	cluster := pgtest.New(t)
	servertest.Must(t, cluster.Exec(`ALTER DATABASE postgres SET TimeZone = UTC;
		CREATE TABLE sensors (id int PRIMARY KEY, name text NOT NULL, location text, unit text NOT NULL, active bool NOT NULL, installed_at timestamptz NOT NULL, metadata jsonb);
		CREATE TABLE measurements (id bigint PRIMARY KEY, sensor_id int NOT NULL REFERENCES sensors, recorded_at timestamptz NOT NULL, value float8 NOT NULL)`))
	for _, table := range []string{"sensors", "measurements"} {
		stream := demo.Begin(servertest.Request("SELECT * FROM "+table, "", 5000))
		var objects []string
		for stream.Next() {
			var members []string
			for i, column := range stream.Columns() {
				members = append(members, `"`+column.Name+`":`+string(stream.Row()[i]))
			}
			objects = append(objects, "{"+strings.Join(members, ",")+"}")
		}
		servertest.Must(t, cluster.Exec("INSERT INTO "+table+" SELECT * FROM json_populate_recordset(NULL::"+table+", $$["+strings.Join(objects, ",")+"]$$)"))
	}
	engine, err := postgres.Connect(t.Context(), postgres.Config{DSN: cluster.DSN(pgtest.Superuser), MaxConnections: 4})
	servertest.Must(t, err)
	t.Cleanup(engine.Close)
	return servertest.Start(t, server.Config{Engine: engine}).Client
}

func TestAnswersAsPostgreSQLDoes(t *testing.T) {
	demo := connect(t)
	reference := withSameData(t, demo)
	const perSensor = "SELECT sensor_id FROM measurements GROUP BY 1 HAVING "
	for _, c := range [][]string{
		// Lexical rules.
		{"SELECT 1 AS a -- one\r, 2 AS b"},
		{`SELECT /* a /* b */ ; */ E'it\'s\t\u00e9''\q\101' AS a, $x$ $$ ' $x$ AS b`},

		// Names.
		{"SELECT count(*), count(location), max(id) AS count_2, count(*) FILTER (WHERE active) FROM public.sensors"},
		{"SELECT * FROM sensors s JOIN measurements m ON m.sensor_id = s.id WHERE m.id = 8"},
		{"SELECT (s.id), s.id::text, CAST(name AS text), row_number() OVER (ORDER BY id), upper(unit) u FROM sensors s ORDER BY 1"},
		{"SELECT count FROM (SELECT count(*) FROM sensors) c"},

		// Strings take the type of what they are compared with.
		{perSensor + "count(*) = $1 ORDER BY 1", "504"},
		{perSensor + "$1 = count(*) AND count(*) <> $2 ORDER BY 1", "504", "503"},
		{perSensor + "count(*) IN ($1, $2) AND sum(sensor_id) NOT IN ($2) ORDER BY 1", "3", "504"},
		{perSensor + "count(*) = '504' AND avg(value) > '1000'"},
		{perSensor + "CASE count(*) WHEN $1 THEN true END AND count(*) IS NOT DISTINCT FROM $1 ORDER BY 1", "504"},
		{"SELECT n FROM (SELECT count(*) AS n FROM sensors) c WHERE n = $1", "9"},
		{"SELECT id FROM sensors WHERE active = $1 OR active = 'f' OR active IN ($1)", "false"},
		{"SELECT id FROM sensors WHERE metadata ->> 'floor' = $1 OR metadata ->> 'floor' = '6' ORDER BY 1", "2"},
		{"SELECT count(*) FROM measurements WHERE to_char(recorded_at, 'YYYY') > $1 OR to_char(recorded_at, 'MM') = $2", "2026", "3"},
		{"SELECT id FROM sensors WHERE location < $1", "5"},
		{"SELECT count(*) FROM measurements WHERE value <> 'NaN' AND value < $1 AND value > '-Infinity' AND sensor_id = '01'", "NaN"},

		// Times.
		{"SELECT date_trunc('week', recorded_at), count(*) FROM measurements GROUP BY 1 ORDER BY 1"},
		{"SELECT date_trunc('quarter', installed_at) AS q, date_trunc('month', installed_at) AS m, date_trunc('HOUR', installed_at) AS h FROM sensors ORDER BY id"},
		{"SELECT recorded_at::date, max(value) FROM measurements WHERE recorded_at::date >= '2026-03-20' GROUP BY 1 ORDER BY 1"},
		{"SELECT count(*) FROM measurements WHERE date_trunc('day', recorded_at) = '2026-03-02' AND recorded_at >= timestamptz '2026-03-02 12:00'"},
		{"SELECT count(*) FROM measurements WHERE recorded_at > (SELECT max(recorded_at) FROM measurements) - interval '1 week 90 mins'"},
		{"SELECT '2026-01-31 10:00'::timestamp with time zone + interval '1 month' - '1 day'::interval AS a, date '2026-03-01' - 1 AS b, CAST('2026-03-01' AS date) AS c"},
		{"SELECT d, (d - 1) AS before FROM (SELECT installed_at::date AS d FROM sensors) days ORDER BY 1"},
		{"SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY value), 9007199254740993::numeric::text AS n FROM measurements WHERE id < 4"},
		{"TABLE measurements ORDER BY 1 LIMIT 3"},
		{"SELECT id FROM sensors WHERE id + 0 BETWEEN 1 AND ($1) ORDER BY 1", "2"},
		{"SELECT now() = now() AS a, now() - interval '7 days' < now() AS b, now()::date = current_date AS c, to_timestamp(86400.5)"},
		{"SELECT extract(dow FROM installed_at)::int AS a, date_part('epoch', installed_at) AS b, date_part('week', installed_at) AS c FROM sensors ORDER BY id"},
		{"SELECT to_char(installed_at, 'Dy DD Mon yyyy, Month HH24:MI:SS HH12 AM IW') FROM sensors ORDER BY id"},

		// Text and numbers.
		{"SELECT left(location, 2), right(location, -2), left(name, -20) AS none, lpad(name, 7, 'xy'), rpad(name, 7), reverse(location) FROM sensors ORDER BY id"},
		{"SELECT split_part(location, ', ', 2), split_part(name, ' ', -1) AS z, initcap(name), md5(name), strpos(name, 'o'), char_length(location), repeat(unit, 2) FROM sensors ORDER BY id"},
		{"SELECT id, name ~ '^b' AS a, name !~* 'R' AS b, location ~ 'L' AS c, starts_with(name, 's'), active::text FROM sensors WHERE name ILIKE '%O%' ORDER BY id"},
		{"SELECT 2.5::int AS a, '7'::bigint AS b, 1::float / 4 AS c, 'yes'::bool AS d, '[1, 2]'::jsonb AS e, greatest(1, NULL, 3), least('b', 'a'), floor(2.5::float)"},
		{"SELECT round(stddev(value)::numeric, 6)::float AS a, avg(value)::numeric(9, 2)::float AS b, bool_and(value > 0), bool_or(value > 0) FROM measurements"},
		{"SELECT to_json(current_schemas(false)), json_build_object('a', 1), string_agg(name, '+' ORDER BY id) FROM sensors"},
		{"SELECT 5.5::float - 5.5 % 2 AS a, -7 / 2 AS b, 2 * 7 / -2 * 3 AS c, 7 % $1 AS d, NULL / 0 AS e, 100 / count(*) OVER () / 2 AS f, 9 / s.id AS g FROM sensors s WHERE id = 2", "4"},
		{"SELECT (CAST(count(*) AS numeric) / 2)::float AS a, CAST(2.7 AS int) AS b, round(1234.5, -2)::float AS c, round(1.005, 2)::float AS d, round(-0.001, 1)::float AS e FROM sensors"},
		{"SELECT 'n=' || 1 + 2 * id || '!' AS a, -id * 3 || 'x' AS b, metadata ->> 'model' || active AS c, concat(active, NULL, 2::float) FROM sensors ORDER BY id"},
		{"SELECT extract(year FROM installed_at) || '-' || extract(month FROM installed_at) AS a, installed_at::text FROM sensors ORDER BY id"},
		{`SELECT name LIKE 'B%' AS a, location ILIKE 'LY' || '%' AS b, unit NOT ILIKE '\%r_' AS c, unit LIKE '!%%' ESCAPE '!' AS d, name LIKE 'r..f' AS e FROM sensors ORDER BY id`},
		{"SELECT min(random()) >= 0 AND max(random()) < 1 AND count(DISTINCT random()) > 1 AS a, current_timestamp = now() AS b FROM sensors"},
		{"SELECT CASE WHEN id > 1 THEN true ELSE false END AS a, coalesce(active, false), lag(active) OVER (ORDER BY id) FROM sensors ORDER BY id"},
		{"SELECT nullif(n, $1) IS NULL AS a, coalesce(nullif(9, n), $2) > 10 AS b FROM (SELECT count(*) AS n FROM sensors) c", "9", "5"},
		{"SELECT nullif(metadata ->> 'floor', $1) IS NULL AS a, coalesce(installed_at, now()) > '2024-05-14 09:00' AS b FROM sensors ORDER BY id", "0"},
		{"SELECT json_agg(active ORDER BY id DESC), json_agg(json_build_object('m', metadata)) AS m FROM sensors WHERE id IN (7, 9)"},
		{"SELECT coalesce(NULL::int, $1) > 10 AS a, CAST(1 AS character varying) AS b, CAST('9007199254740993' AS numeric)::text AS c", "5"},
		{"SELECT count(*) FROM (SELECT to_char(recorded_at, 'HH24') AS recorded_at FROM measurements) m WHERE recorded_at = '05'"},

		// The type of a number decides how it divides and rounds. A cast to float hides how a numeric is sent.
		{"SELECT 0.1 + 0.2 = 0.3 AS a, (1000.1 - 1000)::text AS b, (7.5 % -2)::float AS c, round(123456789012345678, 0)::text AS d, 2 - 3 - 4 * -2 AS e"},
		{"SELECT count(*) FROM measurements WHERE value::numeric * 100 = floor(value::numeric * 100) AND value::numeric % 0.1 = 0"},
		{"SELECT unit, round(100 * count(*) / sum(count(*)) OVER (), 2) || '%' AS share FROM sensors GROUP BY unit ORDER BY 1"},
		{"WITH c AS (SELECT count(*) AS n FROM sensors GROUP BY unit) SELECT (sum(n) / count(*))::float AS a, max(n) / 2 AS b FROM c"},
		{"SELECT (CASE WHEN id > 1 THEN 1 ELSE 0.5 END / 2)::float AS a, floor(id) / 2 AS b, coalesce(NULL::float, id) / 2 AS c FROM sensors ORDER BY id"},
		{"SELECT sum(round(value)) AS a, sum(value::int) AS b, sum(round(value::numeric))::float AS c, 5::numeric(10, 2)::text AS d, 'x' || 1.50 AS e FROM measurements"},

		// As text, a float has an exponent when it is large or small. A numeric and a number in jsonb never have one.
		{"SELECT 1e15::float::text AS a, 999999999999999::float::text AS b, 0.0001::float::text AS c, (-0.00009::float)::text AS d, 9007199254740993::float::text AS e, 'inf'::float::text AS f"},
		{"SELECT 'v' || power(10, 15) AS a, concat(min(value) / 1e9) AS b, (stddev(id) / 1e9::float)::text LIKE '%e-06' AS c FROM measurements"},
		{`SELECT 1e21::text AS a, 1e-7 || '' AS b, 1e20::float::numeric::text AS c, 'inf'::numeric::text AS d, to_jsonb(1e-7::float)::text AS e, '{"a":1E3}'::jsonb ->> 'a' AS f`},

		// Parts of text, and patterns.
		{`SELECT substring(name, '\w+') AS a, substring(name FROM '[[:upper:]]([[:alpha:]]+)') AS b, substring(name FROM 2 FOR 3) AS c, substr(name, 0, 3) AS d FROM sensors ORDER BY id`},
		{`SELECT substring('abcd', 'a|abc') AS a, substring('abab', 'a.*?b') AS b, 'a b' ~ 'a\b' AS c, 'u, e' ~ '^[\w, ]+$' AS d, '\w' ~ '^\\w' AS e, format('%s %s', true, 5::float)`},

		// JSON.
		{`SELECT id FROM sensors WHERE metadata = '{"tags": [], "floor": 0.0, "model": "HM-31"}' OR metadata = $1 OR metadata -> 'floor' = '6' ORDER BY 1`, "{ }"},
		{`SELECT metadata::text, metadata ->> 'tags' AS a, metadata -> 'alarm' ->> 'above' AS b, metadata ->> 'floor' > '10' AS c, '{"a":true}'::jsonb ->> 'a' AS d FROM sensors ORDER BY id`},
		{"SELECT coalesce(metadata -> 'floor', '10') AS floor, count(*) FROM sensors GROUP BY 1 ORDER BY 1"},
		{"SELECT json_agg(id) FILTER (WHERE false) AS a, jsonb_build_object('at', min(installed_at), 'n', 1)::text AS b FROM sensors"},

		// Dates and timestamps have no zone.
		{"SELECT timestamp '2026-03-01 12:00+05' AS a, '2026-03-01 23:00-05'::date AS b, (date '2026-03-01' + interval '1 hour')::text AS c, date_trunc('day', timestamp '2026-03-01 12:00')::text AS d"},
		{"SELECT date(recorded_at) + 1 AS a, to_char(max(recorded_at), 'SSSS') AS b FROM measurements WHERE recorded_at::date = '2026-03-02 12:00' GROUP BY 1"},

		// Grouping that is valid.
		{"SELECT s.name, unit AS u, count(*) FROM sensors s GROUP BY s.id ORDER BY 1"},
		{"SELECT s.name AS n, unit, active, count(*), count(*) OVER () AS groups FROM sensors s GROUP BY n, 2, s.active ORDER BY 1"},

		// NULL sorts as the greatest value.
		{"SELECT id, rank() OVER (ORDER BY location ROWS 1 PRECEDING) AS rows FROM sensors ORDER BY location DESC, rows, id LIMIT 4"},
		{"SELECT id FROM sensors ORDER BY location NULLS FIRST, metadata ->> 'model', id;"},

		// The catalogue.
		{`SELECT table_schema, table_name, table_type FROM information_schema.tables WHERE table_schema = 'public' ORDER BY 2`},
		{`SELECT table_name, column_name, ordinal_position, column_default, is_nullable, data_type, udt_name, domain_name, character_maximum_length, numeric_precision, numeric_scale
			FROM information_schema.columns WHERE table_schema = 'public' ORDER BY 1, 3`},
		{`SELECT constraint_name, constraint_type, k.table_name, k.column_name, position_in_unique_constraint, unique_constraint_name, u.table_name, u.column_name
			FROM information_schema.table_constraints c JOIN information_schema.key_column_usage k USING (constraint_name)
			JOIN information_schema.constraint_column_usage u USING (constraint_name)
			LEFT JOIN information_schema.referential_constraints USING (constraint_name) WHERE c.table_schema = 'public' ORDER BY 1`},
	} {
		params, err := json.Marshal(c[1:])
		servertest.Must(t, err)
		answer := func(client servertest.Client) (servertest.Result, []string) {
			stream := client.Begin(servertest.Request(c[0], string(params), 100))
			var names []string
			for _, column := range stream.Columns() {
				names = append(names, column.Name)
			}
			return stream.Finish(), names
		}
		got, gotNames := answer(demo)
		want, wantNames := answer(reference)
		if want.Ending() != "complete" || want.Rows == "" || got.Ending() != "complete" || got.Rows != want.Rows || !slices.Equal(gotNames, wantNames) {
			t.Errorf("%s\nthe demo: %v %q\n%s\nPostgreSQL: %v %q\n%s", c[0], got.Error, gotNames, got.Rows, want.Error, wantNames, want.Rows)
		}
	}
	if got := demo.Run("SELECT id = ANY($1), recorded_at::date, now() FROM measurements", "[[1,2]]", 1).Types; !slices.Equal(got, []result.TypeID{result.Bool, result.Date, result.TimestampTZ}) {
		t.Errorf("types: got %v", got)
	}
}
