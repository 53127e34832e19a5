package postgres_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"pgregory.net/rapid"

	"peekq/internal/dev/servertest"
	"peekq/internal/result"
	"peekq/internal/server"
	"peekq/internal/server/postgres"
)

func TestEveryTypeAloneAndInAnArray(t *testing.T) { bothWays(t, testEveryTypeAloneAndInAnArray) }

func testEveryTypeAloneAndInAnArray(t *testing.T, s *servertest.Server) {
	for _, c := range []struct{ typ, literal, want string }{
		{"bool", "t", "true"},
		{"bool", "f", "false"},
		{"int2", "-32768", "-32768"},
		{"int4", "2147483647", "2147483647"},
		{"oid", "4294967295", "4294967295"},
		{"int8", "9007199254740993", `"9007199254740993"`},
		{"float4", "0.1", "0.1"},
		{"float8", "0.30000000000000004", "0.30000000000000004"},
		{"float8", "1e300", "1e+300"},
		{"float8", "0.0001", "0.0001"},
		{"float4", "0.0001", "0.0001"},
		{"float8", "0.00001", "1e-05"},
		{"float8", "123456789012345", "123456789012345"},
		{"float4", "1234567", "1.234567e+06"},
		{"float8", "-0", "-0"},
		{"float8", "nan", `"NaN"`},
		{"float4", "-inf", `"-Infinity"`},
		{"numeric", "NaN", `"NaN"`},
		{"numeric", "Infinity", `"Infinity"`},
		{"text", "", `""`},
		{"text", "NULL", `"NULL"`},
		{"text", "R&D <é東> \"q\" \\ {a,b}\n\x1b", `"R&D <é東> \"q\" \\ {a,b}\n\u001b"`},
		{"varchar", "a b", `"a b"`},
		{"char(3)", "a", `"a  "`},
		{"name", "pg", `"pg"`},
		{`"char"`, "x", `"x"`},
		{"date", "2026-03-01", `"2026-03-01T00:00:00.000Z"`},
		{"date", "0001-12-31 BC", `"0000-12-31T00:00:00.000Z"`},
		{"date", "0005-02-29 BC", `"-000004-02-29T00:00:00.000Z"`},
		{"date", "5874897-12-31", `"+5874897-12-31T00:00:00.000Z"`},
		{"date", "-infinity", `"-infinity"`},
		{"timestamp", "0099-03-01 12:00:00.5", `"0099-03-01T12:00:00.500Z"`},
		{"timestamp", "0044-03-15 12:30:00.000001 BC", `"-000043-03-15T12:30:00.000001Z"`},
		{"timestamptz", "2026-03-01 13:00:00.1234+01", `"2026-03-01T12:00:00.123400Z"`},
		{"timestamptz", "2026-03-01 12:00", `"2026-03-01T03:00:00.000Z"`},
		{"timestamptz", "10000-01-01 00:00+00", `"+010000-01-01T00:00:00.000Z"`},
		{"timestamptz", "4713-01-01 00:00+00 BC", `"-004712-01-01T00:00:00.000Z"`},
		{"timestamptz", "infinity", `"infinity"`},
		{"time", "24:00", `"24:00:00"`},
		{"timetz", "12:00+05:30", `"12:00:00+05:30"`},
		{"interval", "0", "{}"},
		{"interval", "1 day 2 hours", `{"days":1,"hours":2}`},
		{"interval", "-14 months 3 days -04:05:06.7", `{"years":-1,"months":-2,"days":3,"hours":-4,"minutes":-5,"seconds":-6,"milliseconds":-700}`},
		{"interval", "-1 microsecond", `{"milliseconds":-0.001}`},
		{"interval", "1 month 2562047788 hours 0.01234 seconds", `{"months":1,"hours":2562047788,"milliseconds":12.34}`},
		{"bytea", `\xdead00`, `{"type":"Buffer","data":[222,173,0]}`},
		{"bytea", "", `{"type":"Buffer","data":[]}`},
		{"json", `{ "n": 81234567890123457, "n": [1.10, 1e999, "\ud800 \u00e9 a b"] }`, `{"n":81234567890123457,"n":[1.10,1e999,"\ud800 \u00e9 a b"]}`},
		{"jsonb", `{"b": "x\"y", "a": null}`, `{"a":null,"b":"x\"y"}`},
		{"jsonb", `"NULL"`, `"NULL"`},
		{"jsonpath", "$.a", `"$.\"a\""`},
		{"xml", "<a/>", `"<a/>"`},
		{"uuid", "019C2F41-89D5-7A33-A6BE-2A7115814F62", `"019c2f41-89d5-7a33-a6be-2a7115814f62"`},
		{"money", "1234.5", `"$1,234.50"`},
		{"point", "(1,-2.5)", `{"x":1,"y":-2.5}`},
		{"point", "(NaN,Infinity)", `{"x":"NaN","y":"Infinity"}`},
		{"circle", "<(1,2),3>", `{"x":1,"y":2,"radius":3}`},
		{"box", "(1,1),(0,0)", `"(1,1),(0,0)"`},
		{"line", "{1,2,3}", `"{1,2,3}"`},
		{"lseg", "[(0,0),(1,1)]", `"[(0,0),(1,1)]"`},
		{"path", "[(0,0),(1,1)]", `"[(0,0),(1,1)]"`},
		{"polygon", "((0,0),(1,1),(1,0))", `"((0,0),(1,1),(1,0))"`},
		{"inet", "192.0.2.1/24", `"192.0.2.1/24"`},
		{"cidr", "2001:db8::/32", `"2001:db8::/32"`},
		{"macaddr", "08:00:2b:01:02:03", `"08:00:2b:01:02:03"`},
		{"varbit", "0101", `"0101"`},
		{"tsvector", "a b", `"'a' 'b'"`},
		{"int4range", "[1,3]", `"[1,4)"`},
		{"int4multirange", "{[1,2),[4,5)}", `"{[1,2),[4,5)}"`},
		{"int2vector", "1 2", `"1 2"`},
		{"regclass", "things", `"things"`},
		{"pg_lsn", "0/1", `"0/1"`},
		{"xid", "7", `"7"`},
		{"mood", "so so", `"so so"`},
		{"mood", "NULL", `"NULL"`},
		{"pair", `(1,"a b")`, `"(1,\"a b\")"`},
		{"small", "3", "3"},
		{"days", "{2026-03-01,NULL}", `["2026-03-01T00:00:00.000Z",null]`},
	} {
		t.Run(c.typ, func(t *testing.T) {
			params, err := json.Marshal([]string{c.literal})
			servertest.Must(t, err)
			sql := strings.ReplaceAll("SELECT $1::T AS a, ARRAY[$1::T, NULL, $1::T]::T[] AS b, NULL::T AS c, '{}'::T[] AS d", "::T", "::"+c.typ)
			s.Run(sql, string(params), 1).Want(t, "complete", c.want+",["+c.want+",null,"+c.want+"],null,[]")
		})
	}
}

func TestValues(t *testing.T) { bothWays(t, testValues) }

func testValues(t *testing.T, s *servertest.Server) {
	for sql, want := range map[string]string{
		"SELECT 1.10 AS a, ARRAY[1.10, 12345678901234567890.5] AS b, ARRAY[2.50::price] AS c": `"1.10",[1.10,12345678901234567890.5],[2.50]`,
		"SELECT '{{1,2},{3,NULL}}'::int[] AS a, '[-1:0][2:2]={{a},{b}}'::text[] AS b":         `[[1,2],[3,null]],[["a"],["b"]]`,
		"SELECT ROW(1, 'a') AS a, ARRAY[ROW(1, 'a')] AS b, pg_sleep(0) AS c, noisy() AS d":    `"(1,a)",["(1,a)"],"",1`,
		"SELECT FROM things": "",
		// A query that changes the spellings under the engine still gets no wrong value.
		"SELECT set_config('TimeZone', 'Asia/Kolkata', true) AS z, '2026-01-01 23:00Z'::timestamptz AS a, '1800-01-01Z'::timestamptz AS b": `"Asia/Kolkata","2026-01-01T23:00:00.000Z","1800-01-01T00:00:00.000Z"`,
		"SELECT '[2:3][1:2]={{2026-03-01,NULL},{infinity,1999-12-31}}'::date[]":                                                            `[["2026-03-01T00:00:00.000Z",null],["infinity","1999-12-31T00:00:00.000Z"]]`,
		"SELECT ARRAY[ARRAY[1::small]::smalls]":                                                                                            "[[1]]",   // an array of a domain over an array of a domain over a domain
		"SELECT ARRAY[things] FROM things":                                                                                                 `["(1)"]`, // a type that is not among the common ones
	} {
		s.Run(sql, "", 1).Want(t, "complete", want)
	}
	if got := s.Run("SELECT count(*), 1::small, ARRAY[1.5], now()", "", 1).Types; !slices.Equal(got, []result.TypeID{20, 23, 1231, 1184}) {
		t.Errorf("types: got %d", got)
	}
	deep := strings.Repeat("[", 9999) + strings.Repeat("]", 9999)
	s.Run("SELECT $1::json", `["`+deep+`"]`, 1).Want(t, "complete", `"`+deep+`"`)
}

func TestTheEngineNamesTheTypesOfItsResults(t *testing.T) {
	engine, err := postgres.Connect(t.Context(), postgres.Config{DSN: shared(t).DSN("plain"), MaxConnections: 1})
	servertest.Must(t, err)
	t.Cleanup(engine.Close)
	var names []string
	for _, id := range servertest.Start(t, server.Config{Engine: engine}).Run("SELECT 'sad'::mood, ARRAY[3::small], 1", "", 1).Types {
		names = append(names, engine.TypeName(id))
	}
	if !slices.Equal(names, []string{"mood", "small[]", ""}) {
		t.Errorf("got %q", names)
	}
}

func TestParameters(t *testing.T) { bothWays(t, testParameters) }

func testParameters(t *testing.T, s *servertest.Server) {
	for _, c := range []struct{ sql, params, ending, rows string }{
		{"SELECT $1 + 1 AS a, $2 AS b, $3 AS c, $4 AS d, NOT $5 AS e", `["41","",null,"007",true]`, "complete", `42,"",null,"007",false`},
		{"SELECT $1::int8 AS a, $2::numeric AS b", "[9007199254740993,1.10]", "complete", `"9007199254740993","1.10"`},
		{"SELECT $1::jsonb AS a, $2::jsonb[] AS b", `[{"n":[81234567890123457]},[{"q":"\"\\"}]]`, "complete", `{"n":[81234567890123457]},[{"q":"\"\\"}]`},
		{"SELECT 2 = ANY($1) AS a, $2::int[] AS b, $3::text[] AS c", `[[1,2],[[1,null],[3,4]],[]]`, "complete", "true,[[1,null],[3,4]],[]"},
		{"SELECT $1 AS a", `["'; DROP TABLE things; --"]`, "complete", `"'; DROP TABLE things; --"`},
		{"SELECT $1::int AS a, $2::int8[] AS b, $3::text[] AS c", `[1.0,[0.0,-1e3],[1.00000000000000000001,1e-999999999,1e999999999,"1.0"]]`, "complete",
			`1,["0","-1000"],["1.00000000000000000001","1e-999999999","1e999999999","1.0"]`},
		{"SELECT $1::int", `["x"]`, "22P02", ""},
		{"SELECT $1", `["a\u0000b"]`, "22021", ""},
		{"SELECT $1", "", "08P01", ""},
		{"SELECT 1", "[1]", "08P01", ""},
	} {
		s.Run(c.sql, c.params, 1).Want(t, c.ending, c.rows)
	}
}

func TestTextArraysComeBackAsSent(t *testing.T) { bothWays(t, testTextArraysComeBackAsSent) }

func testTextArraysComeBackAsSent(t *testing.T, s *servertest.Server) {
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{`"`, `\`, "{", "}", ",", " ", "NULL", "null", "[1:2]=", "東", "\n", "'"}), 0, 4)
	text := rapid.Ptr(rapid.Map(pieces, func(p []string) string { return strings.Join(p, "") }), true)
	for seed := range 100 {
		array, err := json.Marshal(rapid.SliceOfN(text, 0, 5).Example(seed))
		servertest.Must(t, err)
		s.Run("SELECT $1::text[]", "["+string(array)+"]", 1).Want(t, "complete", string(array))
	}
}
