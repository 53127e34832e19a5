package diff

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"peekq/internal/dev/pgtest"
	"peekq/internal/dev/property"
	"peekq/internal/dev/servertest"
	"peekq/internal/fault"
	"peekq/internal/result"
	"peekq/internal/server"
	"peekq/internal/server/postgres"
	"peekq/internal/sqlstream"
)

// The two sides differ in every setting that changes how a value is spelled, and each has an enum and a domain of its own.
const fixtures = `
CREATE SCHEMA reader AUTHORIZATION reader;
CREATE TYPE reader.mood AS ENUM ('sad', 'fine');
CREATE DOMAIN reader.amount AS numeric;
CREATE TYPE reader.stay AS (since date, price float8, at timestamptz);
ALTER ROLE reader SET DateStyle = 'SQL, MDY';
CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
CREATE ROLE other LOGIN IN ROLE pg_read_all_data;
CREATE SCHEMA other AUTHORIZATION other;
CREATE TYPE other.mood AS ENUM ('fine', 'sad');
CREATE DOMAIN other.amount AS numeric;
CREATE TYPE other.stay AS (since date, price float8, at timestamptz);
ALTER ROLE reader SET extra_float_digits = -5;
ALTER ROLE other SET extra_float_digits = -5;
ALTER ROLE other SET TimeZone = 'Asia/Tokyo';
ALTER ROLE other SET DateStyle = 'SQL, DMY';
ALTER ROLE other SET IntervalStyle = 'iso_8601';
ALTER ROLE other SET bytea_output = 'escape'`

// servers are two servers in front of a real PostgreSQL.
type servers struct {
	cluster *pgtest.Cluster
	clients [2]sqlstream.Client
	fetched atomic.Int64 // rows, in every response
	rounds  atomic.Int64 // requests for tallies
}

func startServers(t *testing.T) *servers {
	s := &servers{cluster: pgtest.New(t)}
	servertest.Must(t, s.cluster.Exec(fixtures))
	for side, role := range []string{pgtest.Reader, "other"} {
		engine, err := postgres.Connect(t.Context(), postgres.Config{DSN: s.cluster.DSN(role), MaxConnections: 4})
		servertest.Must(t, err)
		t.Cleanup(engine.Close)
		s.clients[side] = servertest.Start(t, server.Config{Engine: engine}).Client.Client
	}
	return s
}

// small is a response that holds room bytes, so that a few hundred rows are a large result.
type small struct {
	result.Writer
	room    int
	fetched *atomic.Int64
}

func (w *small) Row(row result.Row) error {
	if w.room -= frameBytes + len(result.Pack(nil, row)); w.room < 0 {
		return fault.New(fault.Truncated, "truncated")
	}
	w.fetched.Add(1)
	return w.Writer.Row(row)
}

func (s *servers) side(side int, sql string, room int) Side {
	return Server([]string{"a", "b"}[side], sql, func(ctx context.Context, sql string, w result.Writer) error {
		if side == left && strings.Contains(sql, "sum(hash)") {
			s.rounds.Add(1)
		}
		rows, err := s.clients[side].Query(ctx, servertest.Request(sql, "", sqlstream.MaxSafeInteger), sqlstream.ReaderOptions{})
		if err != nil {
			return err
		}
		defer rows.Close()
		return result.Copy(&small{w, room, &s.fetched}, rows)
	})
}

func (s *servers) compare(a, b string, room int, opts Options) (*Report, error) {
	s.fetched.Store(0)
	s.rounds.Store(0)
	return Compare(context.Background(), s.side(left, a, room), s.side(right, b, room), opts)
}

func TestBuckets(t *testing.T) {
	s := startServers(t)
	t.Run("agree with fetching every row", s.agreeWithFetching)
	t.Run("see each difference that a weaker hash would miss", s.seeSmallDifferences)
	t.Run("see what a response hides", s.seeWhatResponsesHide)
	t.Run("see JSON's null among other changes", s.seeJSONNullAmongOtherChanges)
	t.Run("fetch little of a result that the planner knows to be large", s.fetchLittle)
	t.Run("take more rounds for many differences", s.takeMoreRounds)
	t.Run("go on when every bucket of the first round differs", s.outgrowTheFirstRound)
	t.Run("report only true differences when there are too many", s.reportPart)
	t.Run("refuse a key that both sides repeat", s.refuseRepeatedKey)
	t.Run("notice rows that change between requests", s.noticeChanges)
	t.Run("give way to the plain comparison", s.giveWay)
}

// cases holds, for each type, values that are easily taken for their neighbours, or at the
// ends for NULL. Those in one string, apart by ~, are equal.
var cases = map[string][]string{
	"text":           {"''", "'é'", "'a '", "'a'", "'A'", "'NULL'"},
	"int8":           {"0", "4294967297", "1", "-1"},
	"numeric":        {"1~1.0~1.00", "-1", "1.5", "2", "'NaN'"},
	"amount":         {"1~1.0", "-1"},
	"float8":         {"0~'-0'", "0.1", "0.10000000000000002", "'Infinity'", "'NaN'"},
	"timestamptz":    {"'2026-03-01 00:00Z'", "'2026-03-01 00:00:00.000001Z'", "'infinity'"},
	"tstzrange":      {"'[2026-03-01Z,2026-03-02Z)'", "'[2026-03-01Z,2026-03-02Z]'", "'[2026-03-01Z,)'", "'[2026-03-01Z,infinity)'", "'empty'"},
	"tstzmultirange": {"'{[2026-03-01Z,2026-03-02Z),[2026-04-01Z,)}'", "'{[2026-03-01Z,2026-03-02Z)}'", "'{}'"},
	"interval":       {"'1 day'", "'24 hours'", "'1 year'~'12 months'", "'360 days'"},
	"bytea":          {`'\x00'`, `'\x'`, `'\x5c'`},
	"mood":           {"'sad'", "'fine'"},
	"json":           {`'{"a":1,"b":2}'~'{"b":2, "a":1}'`, `'{"a":"1"}'`},
	"jsonb":          {`'[1]'~'[1.0]'`, `'[-1]'`},
	"jsonb[]":        {"'{1}'~'{1.0}'", "'{}'"},
	"float8[]":       {"'{}'", "'{0.1}'", "'{0.10000000000000002}'", "'{NULL}'"},
	"point":          {"'(0.1,2)'", "'(0.10000000000000002,2)'"},
	"daterange":      {"'[2026-01-02,)'", "'[2026-02-01,)'", "'empty'"},
	"polygon":        {"'((0.1,0),(1,1))'", "'((0.10000000000000002,0),(1,1))'"},
	"mood[]":         {"'{sad}'", "'{fine}'", "'{}'", "'{NULL}'"},
	"stay":           {"'(2026-01-02,0.1,2026-03-01Z)'", "'(2026-02-01,0.1,2026-03-01Z)'", "'(2026-02-01,0.10000000000000002,2026-03-01Z)'", "'(,,)'"},
	"stay[]":         {`'{"(2026-01-02,,)"}'`, `'{"(2026-02-01,,)"}'`},
	"inet":           {"'192.0.2.1'", "'192.0.2.1/24'"},
}

// padded returns rows that both sides have, followed by the given ones.
func padded(types []string, rows [][]string) string {
	sql := "SELECT n AS id, n::text AS label"
	for i, t := range types {
		sql += fmt.Sprintf(", (%s)::%s AS v%d", strings.Split(cases[t][0], "~")[0], t, i)
	}
	sql += " FROM generate_series(100, 500) n"
	for _, row := range rows {
		sql += fmt.Sprintf(" UNION ALL SELECT %s, 'extra'", row[0])
		for i, t := range types {
			sql += fmt.Sprintf(", (%s)::%s", row[i+1], t)
		}
	}
	return sql
}

const smallRoom = 20_000

func (s *servers) agreeWithFetching(t *testing.T) {
	names := slices.Sorted(maps.Keys(cases))
	property.Check(t, 100, func(t *rapid.T) {
		types := rapid.SliceOfN(rapid.SampledFrom(names), 2, 2).Draw(t, "types")
		opts := Options{
			Key:       rapid.SampledFrom([][]string{nil, {"id"}, {"v0", "id"}}).Draw(t, "key"),
			Ignore:    rapid.SampledFrom([][]string{nil, nil, {"v1"}}).Draw(t, "ignore"),
			Tolerance: rapid.SampledFrom([]string{"", "0.5", "1"}).Draw(t, "tolerance"),
		}
		var rows [2][][]string
		for id := range rapid.IntRange(0, 5).Draw(t, "rows") {
			pair := [2][]string{{fmt.Sprint(id)}, {fmt.Sprint(id)}}
			for _, name := range types {
				values := rapid.SampledFrom(append([]string{"NULL"}, cases[name]...))
				value := values.Draw(t, "value")
				for side := range pair {
					pair[side] = append(pair[side], rapid.SampledFrom(strings.Split(value, "~")).Draw(t, "spelling"))
					if rapid.IntRange(0, 3).Draw(t, "change") == 3 {
						value = values.Draw(t, "value")
					}
				}
			}
			for side := range rows {
				copies := rapid.SampledFrom([]int{1, 1, 1, 1, 1, 1, 0, 2}).Draw(t, "copies")
				rows[side] = append(rows[side], slices.Repeat(pair[side:side+1], copies)...)
			}
		}
		a, b := padded(types, rows[left]), "SELECT v1, label, v0, id FROM ("+padded(types, rows[right])+") t; -- in another order"

		want, wantErr := s.compare(a, b, sqlstream.ByteCeiling, opts)
		got, err := s.compare(a, b, smallRoom, opts)
		switch {
		case wantErr != nil:
			if fault.KindOf(wantErr) != fault.Usage || fault.KindOf(err) != fault.Usage {
				t.Fatalf("got %v, and from fetching %v", err, wantErr)
			}
		case err != nil || s.rounds.Load() == 0:
			t.Fatalf("got %v (%q) after %d rounds", err, fault.Hints(err), s.rounds.Load())
		case got.Verdict() != want.Verdict() || !slices.Equal(written(got), written(want)):
			t.Fatalf("got %s\nwant %s\n%s", got.Verdict(), want.Verdict(), cmp.Diff(written(want), written(got)))
		}
	})
}

func (s *servers) seeSmallDifferences(t *testing.T) {
	for name, values := range cases {
		with := func(value string) string {
			return padded([]string{name}, [][]string{{"0", strings.Split(value, "~")[0]}})
		}
		// One pair at a time, or another difference might have the bucket fetched.
		ring := append(slices.Clone(values), "NULL")
		for i, a := range ring {
			b := ring[(i+1)%len(ring)]
			report, err := s.compare(with(a), with(b), smallRoom, Options{Key: []string{"id"}})
			if err != nil || report.changed != 1 || s.rounds.Load() == 0 {
				t.Errorf("%s %s and %s: got %v after %d rounds", name, a, b, err, s.rounds.Load())
			}
		}
	}
}

// likeNodePostgres is a response in which NaN and the infinities are NULL.
type likeNodePostgres struct {
	result.Writer
	columns []result.Column
}

func (w *likeNodePostgres) Begin(columns []result.Column) error {
	w.columns = columns
	return w.Writer.Begin(columns)
}

func (w *likeNodePostgres) Row(row result.Row) error {
	for i, cell := range row {
		if w.columns[i].Type != result.Text && slices.Contains([]string{"NaN", "infinity", "-infinity"}, cell.String()) {
			row[i] = result.Cell("null")
		}
	}
	return w.Writer.Row(row)
}

func (s *servers) seeWhatResponsesHide(t *testing.T) {
	for _, c := range []struct{ t, a, b, want string }{
		{"jsonb", "'null'", "NULL", `"null"|null`},
		{"json", "NULL", "' null'", `null|"null"`},
		{"float8", "'NaN'", "NULL", `"NaN"|null`},
		{"timestamptz", "'infinity'", "'-infinity'", `"infinity"|"-infinity"`},
		{"float8[]", "'[0:0]={1}'", "'{1}'", `"[0:0]"|null`},
		{"jsonb[]", "'{1,NULL}'", `'{1,"null"}'`, `null|"2=null"`},
	} {
		const asSnapshot = sqlstream.ByteCeiling - 1 // the right side is kept in a file
		for _, room := range []int{smallRoom, sqlstream.ByteCeiling, asSnapshot} {
			path := filepath.Join(t.TempDir(), "s.jsonl") // each comparison must update it
			compare := func(a, b string, opts Options) *Report {
				var sides [2]Side
				for side, literal := range []string{a, b} {
					sql := padded([]string{c.t}, [][]string{{"0", literal}})
					run := s.side(side, sql, room).run
					sides[side] = Server("server", sql, func(ctx context.Context, sql string, w result.Writer) error {
						return run(ctx, sql, &likeNodePostgres{Writer: w})
					})
				}
				if room == asSnapshot {
					_, err := UpdateSnapshot(t.Context(), path, sides[right], opts)
					servertest.Must(t, err)
					sides[right] = savedFile(path)
				}
				report, err := Compare(t.Context(), sides[left], sides[right], opts)
				servertest.Must(t, err)
				return report
			}
			got := written(compare(c.a, c.b, Options{Key: []string{"id"}, Ignore: []string{"label"}}))
			if want := []string{`"changed"|{"id":0}|"v0::text"|` + c.want}; !slices.Equal(got, want) {
				t.Errorf("%s in %d bytes: got %q, want %q", c.t, room, got, want)
			}
			if compare(c.a, c.b, Options{}).Same() || !compare(c.a, c.a, Options{}).Same() || !compare(c.b, c.b, Options{}).Same() {
				t.Errorf("%s in %d bytes: a verdict without a key is wrong", c.t, room)
			}
		}
	}
}

func (s *servers) seeJSONNullAmongOtherChanges(t *testing.T) {
	rows := func(first, second string) string {
		return padded([]string{"jsonb"}, [][]string{{"1", first}, {"2", second}})
	}
	for second, want := range map[string][]string{
		"'null'": {`"changed"|{"id":1}|"v0"|1|2`},
		"NULL":   {`"changed"|{"id":1}|"v0"|1|2`, `"changed"|{"id":2}|"v0::text"|"null"|null`},
	} {
		report, err := s.compare(rows("'1'", "'null'"), rows("'2'", second), smallRoom, Options{Key: []string{"id"}})
		if err != nil || !slices.Equal(written(report), want) {
			t.Errorf("with %s: got %v and %v", second, err, report)
		}
	}
}

// numbered returns count rows, in which v is 1 where changed holds.
func numbered(count int, changed string) string {
	return fmt.Sprintf("SELECT n AS id, (%s)::int AS v FROM generate_series(1, %d) n", changed, count)
}

func (s *servers) fetchLittle(t *testing.T) {
	wide := func(sql string) string { return "SELECT *, repeat('x', 1500) AS padding FROM (" + sql + ") t" }
	report, err := s.compare(wide(numbered(50_000, "false")), wide(numbered(49_999, "n = 777")), sqlstream.ByteCeiling,
		Options{Key: []string{"id"}, Ignore: []string{"padding"}})
	want := []string{`"changed"|{"id":777}|"v"|0|1`, `"left_only"|{"id":50000}|null|{"id":50000,"v":0}|null`}
	if err != nil || !slices.Equal(written(report), want) || report.rows != [2]int64{50_000, 49_999} {
		t.Fatalf("got %v and %v", err, report)
	}
	if most := int64(2 * (sampleRows + 1<<firstRoundBits + 100)); s.fetched.Load() > most {
		t.Errorf("fetched %d rows, want at most %d", s.fetched.Load(), most)
	}
}

func (s *servers) takeMoreRounds(t *testing.T) {
	report, err := s.compare(numbered(5000, "false"), numbered(5000, "n % 125 = 0"), smallRoom, Options{Key: []string{"id"}})
	if err != nil || report.Counts() != "40 rows changed" || s.rounds.Load() < 2 {
		t.Errorf("got %v and %v after %d rounds", err, report, s.rounds.Load())
	}
}

func (s *servers) outgrowTheFirstRound(t *testing.T) {
	const room = tallyBytes << laterRoundBits // about 70,000 rows
	report, err := s.compare(numbered(120_000, "false"), numbered(120_000, "n % 3 = 0"), room, Options{Key: []string{"id"}})
	if err != nil || report.Counts() != "40,000 rows changed" {
		t.Errorf("got %v after %d rounds", err, s.rounds.Load())
	}
}

func (s *servers) reportPart(t *testing.T) {
	// Equal values are spelled differently too, so a row that lost its partner to another bucket would show.
	a, b := "SELECT n::numeric AS id, 0 AS v FROM generate_series(1, 5000) n", "SELECT n + 0.00 AS id, n % 2 AS v FROM generate_series(1, 5000) n"
	for _, key := range [][]string{nil, {"id"}} {
		all, err := s.compare(a, b, sqlstream.ByteCeiling, Options{Key: key})
		servertest.Must(t, err)
		part, err := s.compare(a, b, smallRoom, Options{Key: key})
		if fault.KindOf(err) != fault.Truncated || !part.Partial || len(part.differing) < 20 {
			t.Fatalf("got %v and %v", err, part)
		}
		truth := written(all)
		for _, line := range written(part) {
			if !slices.Contains(truth, line) {
				t.Errorf("%s is no difference", line)
			}
		}
	}
}

func (s *servers) refuseRepeatedKey(t *testing.T) {
	sql := numbered(1000, "false") + " UNION ALL SELECT 999, 1"
	if _, err := s.compare(sql, sql, smallRoom, Options{Key: []string{"id"}}); fault.KindOf(err) != fault.Usage || !strings.HasSuffix(err.Error(), "the key id=999") {
		t.Errorf("got %v", err)
	}
	sql = "SELECT (letter || n) COLLATE public.blind AS id FROM generate_series(1, 500) n, unnest('{a,A}'::text[]) letter"
	if report, err := s.compare(sql, sql, smallRoom, Options{Key: []string{"id"}}); err != nil || !report.Same() {
		t.Errorf("with keys that only a collation takes for one: got %v", err)
	}
}

// noticeChanges mends a difference just before it is fetched, and makes another in a bucket that was skipped.
func (s *servers) noticeChanges(t *testing.T) {
	servertest.Must(t, s.cluster.Exec("CREATE TABLE public.moving AS "+numbered(1000, "n = 1")))
	for moves, want := range map[int]fault.Kind{1: fault.Failed, 2: fault.Truncated} {
		moving := s.side(right, "TABLE moving", smallRoom)
		run := moving.run
		moving.run = func(ctx context.Context, sql string, w result.Writer) error {
			if strings.HasSuffix(sql, "ORDER BY bucket") && moves > 0 {
				moves--
				if err := s.cluster.Exec("UPDATE moving SET v = (id = (SELECT id + 1 FROM moving WHERE v = 1))::int"); err != nil {
					return err
				}
			}
			return run(ctx, sql, w)
		}
		report, err := Compare(t.Context(), s.side(left, numbered(1000, "false"), smallRoom), moving, Options{Key: []string{"id"}})
		if fault.KindOf(err) != want || report.Same() || err == nil && report.changed != 1 {
			t.Errorf("got %v and %q", err, report.Verdict())
		}
	}
}

func (s *servers) giveWay(t *testing.T) {
	sql := numbered(1000, "false")
	limited := s.side(right, sql, smallRoom)
	limited.Limited = true
	for name, other := range map[string]Side{"a limit": limited, "a stored side": InMemory("b", table("id int4, v int4", "1|0"))} {
		s.rounds.Store(0)
		report, err := Compare(t.Context(), s.side(left, sql, smallRoom), other, Options{})
		if fault.KindOf(err) != fault.Truncated || report.Same() || s.rounds.Load() > 0 {
			t.Errorf("with %s: got %v after %d rounds", name, err, s.rounds.Load())
		}
	}
	report, err := s.compare("SHOW ALL", "SHOW ALL", 1000, Options{})
	if fault.KindOf(err) != fault.Truncated || report.Same() || !strings.Contains(strings.Join(fault.Hints(err), ""), "hashes") {
		t.Errorf("with a statement that cannot be a subquery: got %v, %q", err, fault.Hints(err))
	}
}
