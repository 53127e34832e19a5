package value_test

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"peekq/internal/dev/pgtest"
	"peekq/internal/dev/servertest"
	"peekq/internal/output/format"
	"peekq/internal/result"
	"peekq/internal/result/value"
	"peekq/internal/server"
	"peekq/internal/server/postgres"
)

// helpers draw from few choices, so that equal values in different spellings come up often.
const helpers = `
CREATE FUNCTION pick(VARIADIC choices text[]) RETURNS text VOLATILE LANGUAGE sql
  AS 'SELECT choices[1 + floor(random() * cardinality(choices))]';
CREATE FUNCTION n(low float8, high float8) RETURNS int8 VOLATILE LANGUAGE sql AS 'SELECT floor(low + random() * (high - low + 1))';
CREATE FUNCTION piece() RETURNS text VOLATILE LANGUAGE sql AS $$ SELECT pick('', 'a', 'B', ' ', 'NULL', 'null', '"', '''', ',', ';', '{', '}',
  '[', ']', '\', '\N', '\.', E'\t', E'\n', E'\r', E'\x0b', E'\x1b', '=', '-', '@', '1', 'é', '東', '😀', U&'\FFFD', U&'\00A0') $$;
CREATE FUNCTION words() RETURNS text VOLATILE LANGUAGE sql AS 'SELECT piece() || pick('''', piece()) || pick('''', piece())';
CREATE FUNCTION finite() RETURNS text VOLATILE LANGUAGE sql AS $$ SELECT pick('0', '-0', '1', '1.0', '1.00', '-1', '0.1', '10', '1e30', '-1e-30',
  '9007199254740993', '9007199254740992', (random() * 200 - 100)::text, (random() * 10 ^ n(-30, 30))::text) $$;
CREATE FUNCTION number() RETURNS text VOLATILE LANGUAGE sql AS $$ SELECT pick(finite(), finite(), finite(), pick('NaN', 'Infinity', '-Infinity')) $$;
CREATE FUNCTION xy() RETURNS text VOLATILE LANGUAGE sql AS $$ SELECT format('(%s,%s)', finite(), finite()) $$;
CREATE FUNCTION day() RETURNS text VOLATILE LANGUAGE sql AS $$ SELECT to_char(pick(n(1, 4712)::text, '1', '2031', '2031')::int, 'FM0000') || '-0' || n(1, 3) || '-2' || n(7, 8) $$;
CREATE FUNCTION clock() RETURNS text VOLATILE LANGUAGE sql AS $$ SELECT pick('00:00', '12:00', '13:00', '23:59:59.999999', '12:00:00.5', (interval '1 day' * random())::text) $$;
CREATE FUNCTION zone() RETURNS text VOLATILE LANGUAGE sql AS $$ SELECT pick('+00', '+01', '-03:30', '+05:30:15') $$;
CREATE FUNCTION moment(suffix text) RETURNS text VOLATILE LANGUAGE sql AS $$ SELECT pick(day() || suffix, day() || suffix, day() || suffix || ' BC',
  n(10000, 294000) || '-01-01' || suffix, pick('infinity', '-infinity')) $$;
CREATE FUNCTION document(depth int) RETURNS text VOLATILE LANGUAGE plpgsql AS $$ BEGIN
  CASE n(0, CASE WHEN depth > 0 THEN 5 ELSE 2 END)
    WHEN 0 THEN RETURN pick('true', 'false', '"1"', '[]', '{}', '[null]');
    WHEN 1 THEN RETURN pick('1', '1.0', '10e-1', '-0.5', '12345678901234567890.5');
    WHEN 2 THEN RETURN to_json(pick('a', words()))::text;
    WHEN 3 THEN RETURN format('[%s,%s]', document(depth - 1), document(depth - 1));
    WHEN 4 THEN RETURN format('{"a":%s,"b":1}', document(depth - 1));
    ELSE RETURN format('{"b":1.0,"a":%s}', document(depth - 1));
  END CASE; END $$;
CREATE FUNCTION bounded(low text, high text) RETURNS text VOLATILE LANGUAGE sql
  AS $$ SELECT pick('empty', format('%s%s,%s%s', pick('[', '('), pick('', low), pick('', high), pick(']', ')'))) $$;
CREATE TYPE mood AS ENUM ('sad', 'so so', 'NULL', '=1');
CREATE TYPE pair AS (n int, label text);
CREATE DOMAIN span AS interval;
CREATE DOMAIN blob AS bytea`

// generators holds, for each type, SQL for the text of a random value.
func generators() map[string]string {
	sql := map[string]string{
		"bool":        `pick('t', 'f')`,
		"int2":        `pick('0', '-32768', '32767', n(-11, 11)::text)`,
		"int4":        `pick('-2147483648', n(-11, 11)::text, n(-2e9, 2e9)::text)`,
		"int8":        `pick('-9223372036854775808', '9007199254740993', '9007199254740992', n(-11, 11)::text, n(-9e18, 9e18)::text)`,
		"numeric":     `pick(number(), number(), '1e200', '-1e200', '1e-200', '2e-200', '-1e-200', '1e127', '1e126', '1e125', '1e-127', '1e-128')`,
		"money":       `pick('-92233720368547758.08', '1000', n(-3, 3)::text, (random() * 1e5 - 5e4)::numeric(9, 2)::text)`,
		"date":        `pick(moment(''), moment(''), '5874897-12-31')`,
		"time":        `pick(clock(), clock(), '24:00:00')`,
		"timetz":      `clock() || zone()`,
		"timestamp":   `moment(' ' || clock())`,
		"timestamptz": `moment(' ' || clock() || zone())`,
		"interval": `pick('1 day', '24 hours', '1 mon', '30 days', '-1 day 1 sec', '-23:59:59', '0', '2562047788:00:54.775807', '-178000000 years',
			format('%s mons %s days %s', n(-30, 30), n(-3, 3), pick('+', '-') || clock()))`,
		"bytea":         `'\x' || pick('', '00', '0000', '0001', 'ff', md5(random()::text))`,
		"uuid":          `md5(n(0, 50)::text)`,
		"point":         `format('(%s,%s)', number(), number())`,
		"circle":        `format('<%s,%s>', xy(), n(0, 9))`,
		"line":          `format('{1,%s,%s}', finite(), finite())`,
		"xml":           `xmlelement(name a, translate(words(), E'\x0b\x1b', ''))::text`,
		"jsonpath":      `pick('$.a[*] ? (@ > 1)', '-1', '$."a b"')`,
		"inet":          `pick('10.0.0.' || n(0, 255), '::1', '10.1.2.3/8')`,
		"cidr":          `pick('10.' || n(0, 255) || '.0.0/16', '2001:db8::/32')`,
		"macaddr":       `left(md5(random()::text), 12)`,
		"macaddr8":      `left(md5(random()::text), 16)`,
		"bit":           `n(0, 1)::text`,
		"varbit":        `left(n(0, 255)::bit(8)::text, n(0, 8)::int)`,
		"tsvector":      `to_tsvector('simple', words() || ' fat cats')::text`,
		"tsquery":       `pick('a & !b', '''x y'':*', 'a <-> b')`,
		"tid":           `format('(%s,%s)', n(0, 4e9), n(0, 6e4))`,
		"pg_lsn":        `n(0, 99) || '/' || n(0, 9999)`,
		"aclitem":       `pick('=r/', 'pg_monitor=arw*/') || current_user`,
		"regclass":      `pick('pg_class', 'information_schema.tables')`,
		"regtype":       `pick('int4', 'timestamptz', 'text[]')`,
		"regproc":       `'now'`,
		"regprocedure":  `'substr(text,int4)'`,
		"regoper":       `'||/'`,
		"regoperator":   `pick('-(int4,int4)', '=(text,text)')`,
		"regconfig":     `'english'`,
		"regdictionary": `'simple'`,
		"regnamespace":  `'public'`,
		"regrole":       `'pg_monitor'`,
		"regcollation":  `'"C"'`,
		"char":          `pick('', 'a', '"', '\', ',', '=', E'\t')`,
		"mood":          `pick('sad', 'so so', 'NULL', '=1')`,
		"pair":          `(n(-5, 5), words())::text`,
	}
	sql["span"], sql["blob"] = sql["interval"], sql["bytea"]
	for types, generator := range map[string]string{
		"float4 float8":                      `number()`,
		"text varchar bpchar name refcursor": `words()`,
		"json jsonb":                         `document(2)`,
		"oid xid xid8 cid":                   `n(0, 4e9)::text`,
		"int2vector oidvector":               `pick(n(0, 9)::text, n(0, 9) || ' ' || n(0, 9))`,
		"lseg box":                           `xy() || ',' || xy()`,
		"path polygon":                       `format('(%s,%s,%s)', xy(), xy(), xy())`,
		"txid_snapshot pg_snapshot":          `pick('10:20:', '10:20:12,15')`,
	} {
		for name := range strings.FieldsSeq(types) {
			sql[name] = generator
		}
	}
	for prefix, bounds := range map[string]string{
		"int4": `n(-9, 0)::text, n(1, 9)::text`, "int8": `n(-9e18, 0)::text, n(1, 9)::text`, "num": `'-1.50', '1e30'`,
		"date": `day() || ' BC', day()`, "ts": `day() || ' BC', day() || ' ' || clock()`, "tstz": `'-infinity', day() || ' ' || clock() || zone()`,
	} {
		sql[prefix+"range"] = "bounded(" + bounds + ")"
		sql[prefix+"multirange"] = "'{' || bounded(" + bounds + ") || '}'"
	}
	return sql
}

// database holds a table of random values for each type, and serves it.
type database struct {
	conn   *pgx.Conn
	server *servertest.Server
}

func (db database) exec(t *testing.T, sql string) {
	t.Helper()
	_, err := db.conn.Exec(t.Context(), sql)
	servertest.Must(t, err)
}

func (db database) texts(t *testing.T, sql string) []string {
	t.Helper()
	rows, _ := db.conn.Query(t.Context(), sql, pgx.QueryExecModeSimpleProtocol)
	texts, err := pgx.CollectRows(rows, pgx.RowTo[string])
	servertest.Must(t, err)
	return texts
}

func (db database) served(t *testing.T, sql string) *result.Table {
	t.Helper()
	var table result.Table
	servertest.Must(t, result.Copy(&table, db.server.Begin(servertest.Request(sql, "", 1000))))
	return &table
}

const randomRows = 120

func TestAgainstPostgreSQL(t *testing.T) {
	cluster := pgtest.New(t)
	conn, err := pgx.Connect(t.Context(), cluster.DSN(pgtest.Superuser))
	servertest.Must(t, err)
	defer func() { _ = conn.Close(t.Context()) }()
	engine, err := postgres.Connect(t.Context(), postgres.Config{DSN: cluster.DSN(pgtest.Reader), MaxConnections: 1})
	servertest.Must(t, err)
	t.Cleanup(engine.Close)
	db := database{conn, servertest.Start(t, server.Config{Engine: engine})}
	db.exec(t, helpers+"; SET TimeZone = 'Asia/Kolkata'; SELECT setseed(0.5)")

	sql := generators()
	// The types without an array, and gtsvector, are internal: nothing can be read as one.
	for _, name := range db.texts(t, "SELECT typname::text FROM pg_type WHERE oid < 10000 AND typtype IN ('b', 'r', 'm') AND typarray <> 0") {
		if sql[name] == "" && name != "gtsvector" {
			t.Errorf("no random values of %s", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(sql)) {
		t.Run(name, func(t *testing.T) {
			v := fmt.Sprintf(`(%s)::text::"%s"`, sql[name], name)
			db.exec(t, fmt.Sprintf(`CREATE TABLE "of_%[1]s" AS SELECT i, CASE WHEN i %% 20 > 0 THEN %[2]s END AS v,
				CASE i %% 4 WHEN 0 THEN '{}' WHEN 1 THEN ('{NULL}'::"_%[1]s" || %[2]s) ELSE ('{}'::"_%[1]s" || %[2]s || %[2]s) END AS list
				FROM generate_series(1, %[3]d) i`, name, v, randomRows))
			db.checkCopy(t, name)
			ordered := "bool int2 int4 int8 oid float4 float8 numeric money date time timetz timestamp timestamptz interval bytea uuid text varchar bpchar name jsonb"
			if slices.Contains(strings.Fields(ordered), name) {
				db.checkOrder(t, name, "v")
				db.checkOrder(t, name, "list")
			}
		})
	}
}

// checkCopy wants COPY to read the tsv of a table's values, alone and in arrays, as the same values.
func (db database) checkCopy(t *testing.T, name string) {
	query := fmt.Sprintf(`SELECT *, (SELECT array_agg(l) FROM (VALUES (list), (list)) AS twice (l) WHERE i %% 4 > 0) AS grid FROM "of_%s" ORDER BY i`, name)
	for _, opts := range []format.Options{{NoHeader: true}, {NoHeader: true, Exact: true}} {
		var out format.Buffer
		servertest.Must(t, result.Copy(format.New(format.TSV, opts, &out), db.served(t, query).Rows()))
		db.exec(t, "DROP TABLE IF EXISTS copied; CREATE TEMP TABLE copied AS "+query+" LIMIT 0")
		if _, err := db.conn.PgConn().CopyFrom(t.Context(), bytes.NewReader(out.Bytes), "COPY copied FROM STDIN"); err != nil {
			t.Fatalf("%v in\n%s", err, out.Bytes)
		}
		want, got := db.texts(t, "SELECT r::text FROM ("+query+") r"), db.texts(t, "SELECT copied::text FROM copied ORDER BY i")
		if len(got) != randomRows {
			t.Fatalf("COPY read %d rows, want %d", len(got), randomRows)
		}
		for i := range want {
			if got[i] != want[i] {
				t.Fatalf("COPY read %s as\n%s", want[i], got[i])
			}
		}
	}
}

// checkOrder wants every pair of values to compare as their ranks in PostgreSQL do.
func (db database) checkOrder(t *testing.T, name, column string) {
	table := db.served(t, fmt.Sprintf(`SELECT %[2]s, (dense_rank() OVER (ORDER BY %[2]s))::int FROM "of_%[1]s"`, name, column))
	if table.Len() != randomRows {
		t.Fatalf("got %d rows, want %d", table.Len(), randomRows)
	}
	typ := table.Columns[0].Type
	for _, a := range table.All() {
		for _, b := range table.All() {
			rankA, _ := strconv.Atoi(a[1].String())
			rankB, _ := strconv.Atoi(b[1].String())
			want, got := cmp.Compare(rankA, rankB), value.Compare(a[0], b[0], typ)
			// json has an order of its own, and so have intervals that PostgreSQL takes to be equally long.
			if name == "jsonb" && want != 0 || name == "interval" && (want == 0 || column == "list") && !bytes.Equal(a[0], b[0]) {
				want = cmp.Or(-value.Compare(b[0], a[0], typ), 2)
			}
			byKey := bytes.Compare(value.AppendKey(nil, a[0], typ), value.AppendKey(nil, b[0], typ))
			if got != want || byKey != want {
				t.Fatalf("%s against %s: Compare gives %d and the keys %d; want %d", a[0], b[0], got, byKey, want)
			}
		}
	}
}
