package rules

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"peekq/internal/check/report"
	"peekq/internal/dev/pgtest"
	"peekq/internal/dev/servertest"
	"peekq/internal/result"
	"peekq/internal/server"
	"peekq/internal/server/postgres"
	"peekq/internal/sqlstream"
	"peekq/internal/sqltext"
)

// kinds gives each type's values as PostgreSQL reads them, and values to expect as a suite has them, in JSON.
// Patterns cannot be tested on the server where a stream has other text than PostgreSQL's.
var kinds = []struct {
	name, sqlType    string
	values, expected []string

	lacksMatches, lacksIn bool
}{
	{name: "int", sqlType: "int8",
		values:   []string{"0", "7", "-1", "9007199254740993", "9223372036854775807"},
		expected: []string{"0", "7", "7.0", "6.5", `"007"`, "-1", "9007199254740992", "1e19", `"Infinity"`, `"NaN"`, `"x"`}},
	{name: "oid", sqlType: "oid", values: []string{"1", "4294967295"}, expected: []string{"1", "-1", "1.5", "4294967295"}},
	{name: "numeric", sqlType: "numeric",
		values:   []string{"0", "1.5", "1.50", "-0.001", "NaN", "Infinity", "-Infinity", "0.30000000000000000001"},
		expected: []string{"0", "1.5", "0.3", "-1e-3", "1e999", `"NaN"`, `"Infinity"`, `"-Infinity"`}},
	{name: "float8", sqlType: "float8", lacksMatches: true,
		values:   []string{"0", "-0", "0.3", "0.30000000000000004", "0.1", "5e-324", "1e308", "NaN", "Infinity", "-Infinity"},
		expected: []string{"0", "0.3", "0.30000000000000001", "0.29999999999999999", "0.1", "1e-999", "1e999", "-1e999", `"NaN"`, `"Infinity"`}},
	{name: "float4", sqlType: "float4", lacksMatches: true,
		values: []string{"0.1", "0.3", "16777216", "NaN", "Infinity"}, expected: []string{"0.1", "0.100000001", "0.3", "16777217", "1e39", `"NaN"`}},
	{name: "timestamptz", sqlType: "timestamptz", lacksMatches: true, values: times, expected: expectedTimes},
	{name: "timestamp", sqlType: "timestamp", lacksMatches: true, values: times, expected: expectedTimes},
	{name: "date", sqlType: "date", lacksMatches: true, values: times, expected: expectedTimes},
	{name: "text", sqlType: "text", values: words, expected: expectedWords},
	{name: "case-blind text", sqlType: "text COLLATE blind", values: words, expected: expectedWords},
	{name: "padded", sqlType: "char(4)", values: words, expected: append([]string{`"a   "`}, expectedWords...)},
	{name: "varchar", sqlType: "varchar", values: words, expected: expectedWords},
	{name: "enum", sqlType: "mood", values: []string{"a", "so so"}, expected: expectedWords},
	{name: "composite", sqlType: "pair", values: []string{"(,)", "(1,)", "(1,a)"}, expected: []string{`"(,)"`, `"(1,a)"`}},
	{name: "inet", sqlType: "inet", values: []string{"192.0.2.1", "192.0.2.1/24"}, expected: []string{`"192.0.2.1"`, `"192.0.2.1/32"`}},
	{name: "uuid", sqlType: "uuid", values: []string{"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"}, expected: []string{`"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"`, `"a"`}},
	{name: "time", sqlType: "time", values: []string{"08:00", "08:00:00.5"}, expected: []string{`"08:00:00"`, `"08:00"`}},
	{name: "money", sqlType: "money", values: []string{"1", "-1000.5"}, expected: []string{`"$1.00"`, "1", `"-$1,000.50"`}},
	{name: "bool", sqlType: "bool", values: []string{"t", "f"}, expected: []string{"true", `"false"`, "1", `"yes"`}},
	{name: "jsonb", sqlType: "jsonb", lacksMatches: true, values: documents, expected: documents},
	{name: "json", sqlType: "json", lacksMatches: true, values: documents, expected: documents},
	{name: "interval", sqlType: "interval", lacksMatches: true, values: []string{"1 day", "24 hours", "-3 days"}, expected: []string{`{"days":1}`, `"-3 days"`}},
	{name: "intervals", sqlType: "interval[]", lacksMatches: true, values: []string{"{1 mon}", "{30 days}", "{1 day}"}, expected: []string{`[{"days":30}]`}},
	{name: "bytea", sqlType: "bytea", lacksMatches: true, values: []string{`\x00c8`, ""}, expected: []string{`"\\x00c8"`}},
	{name: "case-blind texts", sqlType: "text[] COLLATE blind", lacksMatches: true, values: []string{"{a}", "{A}", `{"a b",NULL}`}, expected: []string{`["a"]`, `["a b",null]`}},
	{name: "jsons", sqlType: "json[]", lacksMatches: true, values: []string{"{1}", "{1.0}", `{"{\"a\": 1}"}`}, expected: []string{"[1]", `[{"a":1}]`}},
	{name: "xml", sqlType: "xml", values: []string{"<a/>", "<a></a>"}, expected: []string{`"<a/>"`}},
	{name: "xmls", sqlType: "xml[]", lacksMatches: true, values: []string{"{<a/>}", "{<b/>}"}, expected: []string{`["<a/>"]`}},
	{name: "box", sqlType: "box", values: []string{"(0,0),(1,4)", "(0,0),(2,2)"}, expected: []string{`"(2,2),(0,0)"`}},
	{name: "point", sqlType: "point", lacksMatches: true, lacksIn: true, values: []string{"(0,0.1)", "(-0,0.1)", "(0,0.10000000000000002)"}, expected: []string{`{"x":0,"y":0.1}`}},
	{name: "points", sqlType: "point[]", lacksMatches: true, lacksIn: true, values: []string{`{"(0,1)"}`, `{"(1,0)"}`}, expected: []string{`[{"x":0,"y":1}]`}},
	{name: "circle", sqlType: "circle", lacksMatches: true, lacksIn: true, values: []string{"<(0,0),1>", "<(0,1),1>"}, expected: []string{`{"x":0,"y":0,"radius":1}`}},
	{name: "period", sqlType: "tstzrange", lacksMatches: true, lacksIn: true,
		values: []string{"[2031-03-08 00:00Z,)", "empty"}, expected: []string{`"[\"2031-03-08 00:00:00+00\",)"`, `"[\"2031-03-08 09:00:00+09\",)"`}},
	{name: "array", sqlType: "int8[]", lacksMatches: true, values: []string{"{}", "{1,2}", "{1,NULL}"}, expected: []string{"[]", "[1,2]", "[1,null]", "1"}},
}

var (
	times = []string{"2031-03-08 00:00:00Z", "2031-03-08 15:00:00.000001Z", "2031-03-07 23:00:00Z", "infinity", "-infinity",
		time.Now().UTC().Add(-72 * time.Hour).Format(time.RFC3339), time.Now().UTC().Add(72 * time.Hour).Format(time.RFC3339)}
	expectedTimes = []string{`"2031-03-08"`, `"2031-03-08T09:00:00+09:00"`, `"2031-03-08 15:00:00.000001"`, `"2031-03-08 15:00:00.0000011"`, `"infinity"`}
	words         = []string{"a", "A", "a ", "", "007", "é", "a\nb", "'; -"}
	expectedWords = []string{`"a"`, `""`, "7", `"007"`, `"é"`, `"so so"`, `"'; -"`, `["a"]`}
	documents     = []string{"null", "1", "1.0", "2", `"1"`, `"a"`, "true", `{"a":1,"b":[2]}`, `{"b":[2.0],"a":1}`}
)

// fixtures has a table for each kind, with NULL and each value twice. The names need quotes.
func fixtures() string {
	sql := `CREATE TYPE mood AS ENUM ('a', 'so so'); CREATE TYPE pair AS (n int, label text);
		CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
		ALTER DATABASE postgres SET TimeZone = 'Asia/Tokyo';`
	for _, kind := range kinds {
		table := sqltext.QuoteName(`A "` + kind.name)
		sql += fmt.Sprintf(`CREATE TABLE %s (id serial, "The value" %s); INSERT INTO %[1]s ("The value") VALUES (NULL), (NULL)`, table, kind.sqlType)
		for _, value := range kind.values {
			sql += fmt.Sprintf(", ($v$%s$v$), ($v$%[1]s$v$)", value)
		}
		sql += fmt.Sprintf("; CREATE VIEW %s AS SELECT * FROM %s WHERE id = 3;", sqltext.QuoteName("first "+kind.name), table)
	}
	return sql + indexedTables
}

// indexedTables all have a unique index on v. Only that of the first two rules a repeat out.
const indexedTables = `
CREATE TABLE kept (id int, v int UNIQUE); INSERT INTO kept VALUES (1, 1), (2, 2), (3, NULL);
CREATE TABLE divided (id int, v int UNIQUE) PARTITION BY RANGE (v); CREATE TABLE share PARTITION OF divided DEFAULT; INSERT INTO divided VALUES (1, 1);
CREATE TABLE partial (id int, v int); CREATE UNIQUE INDEX ON partial (v) WHERE id = 1;
CREATE TABLE wider (id int, v int, UNIQUE (v, id));
CREATE TABLE computed (id int, v int); CREATE UNIQUE INDEX ON computed ((v + id));
CREATE TABLE deferred (id int, v int UNIQUE DEFERRABLE);
CREATE TABLE inherited (id int, v int UNIQUE); CREATE TABLE heir () INHERITS (inherited);
CREATE TABLE unfinished (id int, v int) PARTITION BY RANGE (v); CREATE TABLE piece PARTITION OF unfinished DEFAULT; CREATE UNIQUE INDEX ON ONLY unfinished (v);
CREATE TABLE orphaned (id int, v int REFERENCES kept (v));
SET session_replication_role = replica;
INSERT INTO partial VALUES (1, 7), (2, 7); INSERT INTO wider TABLE partial; INSERT INTO computed TABLE partial; INSERT INTO deferred TABLE partial;
INSERT INTO heir TABLE partial; INSERT INTO unfinished TABLE partial; INSERT INTO orphaned TABLE partial;
RESET session_replication_role;`

var database = pgtest.Shared{Fixtures: fixtures()}

func TestMain(m *testing.M) {
	code := m.Run()
	if err := database.Close(); err != nil {
		panic(err)
	}
	os.Exit(code)
}

// counter runs statements, and keeps their text.
type counter struct {
	client sqlstream.Client
	sent   []string
}

func (c *counter) Run(ctx context.Context, request sqlstream.Request, w result.Writer) error {
	c.sent, request.ID = append(c.sent, request.SQL), sqlstream.NewRequestID()
	rows, err := c.client.Query(ctx, request, sqlstream.ReaderOptions{})
	if err != nil {
		return err
	}
	defer rows.Close()
	return result.Copy(w, rows)
}

func connect(tb testing.TB) *counter {
	tb.Helper()
	engine, err := postgres.Connect(tb.Context(), postgres.Config{DSN: database.Get(tb).DSN(pgtest.Reader), MaxConnections: 1})
	servertest.Must(tb, err)
	tb.Cleanup(engine.Close)
	return &counter{client: servertest.Start(tb, server.Config{Engine: engine}).Client.Client}
}

func literalOf(text string) Literal {
	literal := Literal{JSON: result.Cell(text)}
	if !strings.Contains("n[{", text[:1]) {
		literal.Text = []byte(literal.JSON.String())
	}
	return literal
}

func judgeOnServer(ctx context.Context, db *counter, source Source, rules []Rule) ([]report.Mismatch, error) {
	remote, err := source.Open(ctx, db, strings.Clone, func() []string { return []string{"id"} })
	if err != nil {
		return nil, err
	}
	_, unmet, err := remote.Judge(ctx, rules)
	return unmet, err
}

func TestTheServerGivesTheVerdictsOfAStream(t *testing.T) {
	db := connect(t)
	for _, kind := range kinds {
		// Every rule that the kind's expected values make is judged on each set of rows.
		tests := []Test{NotNull{}, Unique{}, MaxAge(time.Hour), MaxAge(120 * time.Hour), In{literalOf("null")},
			Matches{regexp.MustCompile(`^a$`)}, Matches{regexp.MustCompile(`\d$|^t`)}, Matches{regexp.MustCompile(`.*`)}, Matches{regexp.MustCompile(`\+09`)}}
		var list In
		for _, text := range kind.expected {
			list = append(list, literalOf(text))
			tests = append(tests, In{literalOf(text)})
			if literalOf(text).CanBound() {
				for _, side := range []Side{Above, Below} {
					tests = append(tests, Bound{literalOf(text), side, false}, Bound{literalOf(text), side, true})
				}
			}
		}
		var rules []Rule
		for i, test := range append(tests, list) {
			for _, nullable := range []bool{false, true} {
				rules = append(rules, Rule{Name: fmt.Sprint(i, nullable), Column: "The value", Nullable: nullable, Test: test})
			}
		}

		count := 2 + 2*len(kind.values)
		sets := [][]int{{}, {1, 2}, nil}
		for id := 1; id <= count; id++ {
			sets[2] = append(sets[2], id)
		}
		for seed := range 2 {
			sets = append(sets, rapid.SliceOfN(rapid.IntRange(1, count), 1, 8).Example(seed))
		}
		for _, ids := range sets {
			param, _ := json.Marshal(ids)
			source := Source{Table: sqltext.TableName{Name: `A "` + kind.name}, Where: "id = ANY($2) -- a comment", Params: []result.Cell{nil, param}}
			var table result.Table
			servertest.Must(t, db.Run(t.Context(), source.Select(100), &table))
			stream := NewStream(rules, Describer{table.Columns, strings.Clone})
			for _, row := range table.All() {
				stream.Row(row)
			}
			remote, err := source.Open(t.Context(), db, strings.Clone, nil)
			servertest.Must(t, err)
			findings, _ := newFindings(rules, remote.Columns, strings.Clone)
			rows, err := remote.count(t.Context(), findings)
			if err != nil || rows != int64(table.Len()) {
				t.Fatalf("%s %v: %d rows, %v", kind.name, ids, rows, err)
			}
			for i, got := range findings {
				want := stream.findings[i]
				_, isMatches := got.Test.(Matches)
				_, isIn := got.Test.(In)
				switch {
				case got.broken == want.broken && got.onlyNulls == want.onlyNulls:
				case got.untestable && got.broken > want.broken && (isMatches && kind.lacksMatches || isIn && kind.lacksIn):
				default:
					t.Errorf("%s %v, %s (nullable: %v): %d rows break it on the server, and %d in a stream", kind.name, ids, got.Test.expected(), got.Nullable, got.broken, want.broken)
				}
			}
		}
	}
}

// Each table has every value twice, and NULL too. Its view has the first value.
func TestEveryTypeCanBeAKeyAndAReference(t *testing.T) {
	db := connect(t)
	for _, kind := range kinds {
		source := Source{Table: sqltext.TableName{Name: `A "` + kind.name}}
		unmet, err := judgeOnServer(t.Context(), db, source, []Rule{
			{Name: "unique", Column: "The value", Test: Unique{}},
			{Name: "itself", Column: "The value", Test: References{source.Table, "The value"}},
			{Name: "first", Column: "The value", Test: References{sqltext.TableName{Name: "first " + kind.name}, "The value"}},
		})
		servertest.Must(t, err)
		remote, err := source.Open(t.Context(), db, strings.Clone, nil)
		servertest.Must(t, err)
		repeated, err := remote.JudgeKey(t.Context(), []string{"The value"}, 1)
		servertest.Must(t, err)
		var broken []string
		for _, m := range append(unmet, repeated...) {
			if broken = append(broken, m.Assertion); !strings.HasPrefix(m.Rows[0].Text, "The value = ") {
				t.Errorf("%s, %s: got the sample %v", kind.name, m.Assertion, m.Rows)
			}
		}
		want := "unique first key"
		if len(kind.values) == 1 {
			want = "unique key"
		}
		if got := strings.Join(broken, " "); got != want {
			t.Errorf("%s: got %q, want %q", kind.name, got, want)
		}
	}
}

func TestOnlyAnIndexThatRulesRepeatsOutIsTrusted(t *testing.T) {
	db := connect(t)
	const repeated = "broken by 1 row of 2"
	for _, c := range []struct{ table, where, want string }{
		{"kept", "", ""}, {"divided", "", ""}, {"kept", "id = 3", "NULL in every row"},
		{"partial", "", repeated}, {"wider", "", repeated}, {"computed", "", repeated},
		{"deferred", "", repeated}, {"inherited", "", repeated}, {"unfinished", "", repeated},
	} {
		db.sent = nil
		unmet, err := judgeOnServer(t.Context(), db, Source{Table: sqltext.TableName{Name: c.table}, Where: c.where}, []Rule{{Column: "v", Test: Unique{}}})
		got := ""
		for _, m := range unmet {
			got += m.Actual
		}
		if searched := strings.Contains(strings.Join(db.sent, ""), "count(DISTINCT"); err != nil || got != c.want || searched != (c.want == repeated) {
			t.Errorf("%s: got %q, %v after %q", c.table, got, err, db.sent)
		}
	}
}

func TestAReferenceGoesByTheParentsCollation(t *testing.T) {
	db := connect(t)
	for _, c := range []struct {
		collation, parent string
		holds             bool
	}{{"blind", "first text", false}, {`"C"`, "first case-blind text", true}} {
		source := Source{SQL: "SELECT 1 AS id, 'A' COLLATE " + c.collation + " AS v"}
		unmet, err := judgeOnServer(t.Context(), db, source, []Rule{{Column: "v", Test: References{sqltext.TableName{Name: c.parent}, "The value"}}})
		if err != nil || (unmet == nil) != c.holds {
			t.Errorf("%v: got %v, %v", c, unmet, err)
		}
	}
}

func TestNotNullTakesJSONThatJSONBRefuses(t *testing.T) {
	unmet, err := judgeOnServer(t.Context(), connect(t), Source{SQL: `SELECT '["\u0000"]'::json AS v`}, []Rule{{Column: "v", Test: NotNull{}}})
	if err != nil || unmet != nil {
		t.Errorf("got %v, %v", unmet, err)
	}
}

func TestAValidForeignKeyIsNotTrusted(t *testing.T) {
	rules := []Rule{{Column: "v", Test: References{sqltext.TableName{Name: "kept"}, "v"}}}
	unmet, err := judgeOnServer(t.Context(), connect(t), Source{Table: sqltext.TableName{Name: "orphaned"}}, rules)
	if err != nil || len(unmet) != 1 || unmet[0].Actual != "broken by 2 rows of 2" {
		t.Errorf("got %v, %v", unmet, err)
	}
}

func TestOneScanServesTheRulesOnSingleRows(t *testing.T) {
	db := connect(t)
	source := Source{Table: sqltext.TableName{Schema: "public", Name: `A "int`}, Params: []result.Cell{result.Cell(`"x'y"`)}}
	unmet, err := judgeOnServer(t.Context(), db, source, []Rule{
		{Name: "holds", Column: "id", Test: Bound{literalOf("1"), Above, false}},
		{Name: "in", Column: "id", Test: In{literalOf("424242")}},
		{Name: "always", Test: Always(`"The value" < 7 AND $1 <> ''`)},
	})
	want := `[{in 0 one of [424242] broken by 12 rows of 12 [{0 id = 1} {0 id = 2} {0 id = 3}] [] } ` +
		`{always 0 "The value" < 7 AND $1 <> '' broken by 8 rows of 12 [{0 The value = null, id = 1} {0 The value = null, id = 2} {0 The value = 7, id = 5}] [] }]`
	if got := fmt.Sprint(unmet); err != nil || got != want {
		t.Errorf("got %s, %v", got, err)
	}
	// The columns, the scan, and two samples.
	if sent := strings.Join(db.sent, "\n"); len(db.sent) != 4 || strings.Contains(sent, "424242") || strings.Contains(sent, "x'y") {
		t.Errorf("sent %s", sent)
	}
}

func TestMoreRulesThanOneRequestHolds(t *testing.T) {
	rules := slices.Repeat([]Rule{{Name: "holds", Column: "id", Test: Bound{literalOf("1"), Above, false}}}, 2000)
	rules[1500] = Rule{Name: "broken", Column: "id", Test: Bound{literalOf("1"), Above, true}}
	unmet, err := judgeOnServer(t.Context(), connect(t), Source{Table: sqltext.TableName{Name: `A "int`}}, rules)
	if err != nil || len(unmet) != 1 || unmet[0].Assertion != "broken" {
		t.Errorf("got %v, %v", unmet, err)
	}
}

var subjects = []string{"", "a", "A", "ab", "a b", "a\nb", "a\n", "\n", "é", "É", "aé", "٣", "3", "_", "k", "\u212a", "\b", "\u00a0", "\v", "-]\\^", "😀",
	strings.Repeat("a", 255), strings.Repeat("a", 256), strings.Repeat("a", 300), strings.Repeat("a", 301)}

// disagreement returns how PostgreSQL's verdict on a text differs from RE2's, or nil.
func disagreement(ctx context.Context, db *counter, pattern *regexp.Regexp, texts []string) error {
	params, _ := json.Marshal([]any{texts, postgresPattern(pattern)})
	request := servertest.Request(`SELECT t COLLATE "C" ~ $2 AS matches FROM unnest($1::text[]) WITH ORDINALITY u (t, n) ORDER BY n`, string(params), 100)
	var table result.Table
	if err := db.Run(ctx, request, &table); err != nil || table.Len() != len(texts) {
		return fmt.Errorf("%q gave %d rows: %w", pattern, table.Len(), err)
	}
	for i, row := range table.All() {
		if got := row[0].String(); got != fmt.Sprint(pattern.MatchString(texts[i])) {
			return fmt.Errorf("%q as %q gives %s on %q", pattern, postgresPattern(pattern), got, texts[i])
		}
	}
	return nil
}

func TestPatternsMeanWhatTheyDoInRE2(t *testing.T) {
	db := connect(t)
	atom := rapid.SampledFrom([]string{"a", "b", "é", "k", " ", ".", "(?s:.)", `\d`, `\D`, `\w`, `\W`, `\s`, `\S`, `\b`, `\B`, "^", "$", `\A`, `\z`, "(?m:^)", "(?m:$)",
		`\pL`, `\PL`, "[^a]", "[[:alpha:]]", `[-\]\\^]`, `[\x{80}-\x{10FFFF}]`, `[^\x00-\x{10FFFF}]`, `[\x00-a]`, `\n`, `\x08`, "😀", "(?i:a)", "(?i:k)", "(?i:É)", "()"})
	piece := rapid.Custom(func(t *rapid.T) string {
		return "(?:" + strings.Join(rapid.SliceOfN(atom, 1, 2).Draw(t, "atoms"), rapid.SampledFrom([]string{"", "|"}).Draw(t, "join")) + ")" +
			rapid.SampledFrom([]string{"", "", "*", "+", "?", "+?", "{2}", "{0,1}", "{0}"}).Draw(t, "count")
	})
	patterns := []string{`^a{256}$`, `^a{0,300}$`, `^a{256,}$`, `^a{250,300}$`, `^[^@]{1,1000}$`, `\Q***=a\E`, `(?i)^\Qa B\E$`}
	for seed := range 400 {
		pattern := strings.Join(rapid.SliceOfN(piece, 1, 3).Example(seed), "")
		patterns = append(patterns, [...]string{pattern, "^" + pattern + "$"}[seed%2])
	}
	for _, pattern := range patterns {
		if err := disagreement(t.Context(), db, regexp.MustCompile(pattern), subjects); err != nil {
			t.Error(err)
		}
	}
}

// FuzzPattern holds that PostgreSQL never gives a translated pattern another verdict. It may refuse one as too complex.
func FuzzPattern(f *testing.F) {
	db := connect(f)
	f.Add(`(?im)^\bé.{2,300}$`, "x\nÉab")
	f.Add(`[^\pN\x{D800}]\B`, "a٣")
	f.Fuzz(func(t *testing.T, source, text string) {
		pattern, err := regexp.Compile(source)
		if err != nil || len(source) > 40 || len(text) > 1000 || !utf8.ValidString(text) || strings.Contains(text, "\x00") {
			t.Skip()
		}
		if err := disagreement(t.Context(), db, pattern, []string{text}); err != nil && !strings.Contains(err.Error(), "too complex") {
			t.Error(err)
		}
	})
}
