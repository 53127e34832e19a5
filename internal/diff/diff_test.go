package diff

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"peekq/internal/dev/property"
	"peekq/internal/fault"
	"peekq/internal/output/grid"
	"peekq/internal/result"
	"peekq/internal/term"
)

// table builds a result from "id int4, name text" and rows such as `1|"a"`. An unknown type is an enum of the given id.
func table(header string, rows ...string) *result.Table {
	t, builtin := &result.Table{Columns: []result.Column{}}, result.BuiltinTypes()
	for column := range strings.SplitSeq(header, ", ") {
		name, typeName, _ := strings.Cut(column, " ")
		id, known := builtin[typeName]
		if !known {
			_, _ = fmt.Sscan(typeName, &id)
		}
		t.Columns = append(t.Columns, result.Column{Name: name, Type: id})
	}
	for _, text := range rows {
		var row result.Row
		for cell := range strings.SplitSeq(text, "|") {
			row = append(row, result.Cell(cell))
		}
		_ = t.Row(row)
	}
	return t
}

// lines returns t's rows as table takes them.
func lines(t *result.Table) (rows []string) {
	for _, row := range t.All() {
		var cells []string
		for _, cell := range row {
			cells = append(cells, string(cell))
		}
		rows = append(rows, strings.Join(cells, "|"))
	}
	return rows
}

func written(r *Report) []string {
	var t result.Table
	_ = r.Write(&t, false)
	return lines(&t)
}

func compareTables(tb interface{ Fatal(...any) }, a, b *result.Table, opts Options) *Report {
	report, err := Compare(context.Background(), InMemory("a", a), InMemory("b", b), opts)
	if err != nil {
		tb.Fatal(err)
	}
	return report
}

func TestDifferences(t *testing.T) {
	byID := Options{Key: []string{"id"}}
	for _, c := range []struct {
		name string
		a, b *result.Table
		opts Options
		want []string
	}{
		{
			name: "values compare by type",
			a:    table("n numeric, at timestamptz, doc jsonb, s text", `"1.0"|"2026-03-01T12:00:00.000Z"|{"a":1,"b":2}|"é"`),
			b:    table("n numeric, at timestamptz, doc jsonb, s text", `"1.00"|"2026-03-01T13:00:00+01:00"|{"b":2.0,"a":1}|"\u00e9"`),
		},
		{
			name: "a range of instants is the same in every time zone",
			a:    table("r tstzrange", `"[\"2025-01-01 00:00:00+00\",infinity)"`, `"empty"`, `"(,\"2025-01-01 00:00:00+00\")"`),
			b:    table("r tstzrange", `"[\"2025-01-01 09:00:00+09\",infinity)"`, `"empty"`, `"(,\"2025-01-01 09:00:00+09\")"`),
		},
		{
			name: "each changed cell is named, in the order of the key's values",
			a:    table("id int8, s text, n numeric", `"10"|""|"9007199254740993"`, `"9"|"007"|"1"`, `"1"|"x"|"1"`),
			b:    table("n numeric, id int8, s text", `"1"|"9"|"7"`, `"9007199254740992"|"10"|null`, `"2.50"|"2"|"y"`),
			opts: byID,
			want: []string{
				`"left_only"|{"id":1}|null|{"id":1,"s":"x","n":1}|null`,
				`"right_only"|{"id":2}|null|null|{"id":2,"s":"y","n":2.50}`,
				`"changed"|{"id":9}|"s"|"007"|"7"`,
				`"changed"|{"id":10}|"s"|""|null`,
				`"changed"|{"id":10}|"n"|"9007199254740993"|"9007199254740992"`,
			},
		},
		{
			name: "without a key, NULL matches NULL and each copy counts",
			a:    table("k text, n int4", `"k"|1`, `"k"|2`, `null|3`, `"z"|0`),
			b:    table("k text, n int4", `"k"|1`, `null|3`, `"z"|0`, `"z"|0`),
			want: []string{`"left_only"|null|null|{"k":"k","n":2}|null`, `"right_only"|null|null|null|{"k":"z","n":0}`},
		},
		{
			name: "a NULL key matches a NULL key",
			a:    table("id text, n int4", `null|3`), b: table("id text, n int4", `null|4`), opts: byID,
			want: []string{`"changed"|{"id":null}|"n"|3|4`},
		},
		{
			name: "columns come first, and the shared ones are still compared",
			a:    table("id int4, old text, code int4, n int4", `1|"x"|7|1`),
			b:    table("id int8, code text, n int4, new bool", `"1"|"7"|2|true`),
			opts: byID,
			want: []string{
				`"column"|null|"id"|"int4"|"int8"`, `"column"|null|"old"|"text"|null`, `"column"|null|"code"|"int4"|"text"`,
				`"column"|null|"new"|null|"bool"`, `"changed"|{"id":1}|"n"|1|2`,
			},
		},
		{
			name: "a key that one side lacks is a difference",
			a:    table("id int4, n int4", `1|5`), b: table("n int4", `5`), opts: byID,
			want: []string{`"column"|null|"id"|"int4"|null`},
		},
		{name: "an enum has another id in each database", a: table("s 16390", `"paid"`), b: table("s 20001", `"paid"`)},
		{name: "an enum is not text", a: table("s 16390"), b: table("s text"), want: []string{`"column"|null|"s"|"user-defined"|"text"`}},
		{
			name: "an ignored column may be missing",
			a:    table("id int4, at text, old text", `1|"x"|"y"`), b: table("id int4, at int4", `1|2`), opts: Options{Ignore: []string{"at", "old"}},
		},
		{
			name: "the tolerance is exact, and only for numbers outside the key",
			a:    table("id float8, n float8, s text", `1|0.1|"1"`, `2|0.1|"1"`, `3|"NaN"|"1"`, `4|null|"1"`, `5|0|"1"`),
			b:    table("id float8, n float8, s text", `1|0.4|"1"`, `2|0.4000000000000001|"1.1"`, `3|"NaN"|"1"`, `4|0|"1"`, `5.1|0|"1"`),
			opts: Options{Key: []string{"id"}, Tolerance: "0.3"},
			want: []string{
				`"changed"|{"id":2}|"n"|0.1|0.4000000000000001`, `"changed"|{"id":2}|"s"|"1"|"1.1"`, `"changed"|{"id":4}|"n"|null|0`,
				`"left_only"|{"id":5}|null|{"id":5,"n":0,"s":"1"}|null`, `"right_only"|{"id":5.1}|null|null|{"id":5.1,"n":0,"s":"1"}`,
			},
		},
		{name: "equal values do not block near ones", a: table("n int4", "1", "2"), b: table("n int4", "2", "3"), opts: Options{Tolerance: "1"}},
		{
			name: "the row that is gone is the one left over",
			a:    table("n int4", "1", "2", "3", "9"), b: table("n int4", "1", "3", "10"), opts: Options{Tolerance: "1"},
			want: []string{`"left_only"|null|null|{"n":2}|null`},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			report := compareTables(t, c.a, c.b, c.opts)
			if d := cmp.Diff(c.want, written(report)); d != "" || report.Same() != (c.want == nil) {
				t.Errorf("same: %v; differences (-want +got):\n%s", report.Same(), d)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	repeats, unique := table("k text, n numeric", `"k"|"1"`, `"k"|"2"`, `null|"1.0"`), table("k text, n numeric", `"k"|"1"`, `null|"3"`)
	for _, c := range []struct {
		a, b *result.Table
		opts Options
		want string
	}{
		{repeats, unique, Options{Key: []string{"k"}}, "left side, a: more than one row has the key k=k"},
		{unique, repeats, Options{Key: []string{"k"}}, "right side, b: more than one row has the key k=k"},
		{table("k text, n numeric"), repeats, Options{Key: []string{"n"}}, "right side, b: more than one row has the key n=1.0"},
		{unique, unique, Options{Key: []string{"id"}}, `the result has no column "id"`},
		{unique, unique, Options{Ignore: []string{"N"}}, `the result has no column "N"`},
		{unique, unique, Options{Key: []string{"k"}, Ignore: []string{"k"}}, `the column "k" is both a key and ignored`},
		{unique, unique, Options{Key: []string{"k", "k"}}, `the key names the column "k" twice`},
		{unique, unique, Options{Tolerance: "1%"}, `want a tolerance of 0 or more, such as 0.001, got "1%"`},
		{unique, unique, Options{Tolerance: "-1"}, `want a tolerance of 0 or more, such as 0.001, got "-1"`},
	} {
		report, err := Compare(t.Context(), InMemory("a", c.a), InMemory("b", c.b), c.opts)
		if report != nil || fault.KindOf(err) != fault.Usage || err.Error() != c.want {
			t.Errorf("got %v, want the usage error %s", err, c.want)
		}
	}
}

func endingWith(name string, t *result.Table, err error) Side {
	return Stored(name, func(_ context.Context, w result.Writer) error {
		return errors.Join(result.Copy(w, t.Rows()), err)
	})
}

func TestACutSideProvesOnlyWhatItSent(t *testing.T) {
	cut := fault.New(fault.Truncated, "truncated")
	a, b := table("id int4, n int4", "1|1", "2|2", "3|3"), table("id int4, n int4", "1|1", "2|5", "4|4")
	report, err := Compare(t.Context(), InMemory("a", a), endingWith("b", b, cut), Options{Key: []string{"id"}})
	want := []string{`"changed"|{"id":2}|"n"|2|5`, `"right_only"|{"id":4}|null|null|{"id":4,"n":4}`}
	if fault.KindOf(err) != fault.Truncated || err.Error() != "right side, b: truncated" || !slices.Equal(written(report), want) {
		t.Errorf("got %v and %q", err, written(report))
	}
	report, err = Compare(t.Context(), endingWith("a", a, cut), endingWith("b", a, cut), Options{})
	if fault.KindOf(err) != fault.Truncated || report.Same() {
		t.Errorf("two sides that were cut alike gave %v and %q", err, report.Verdict())
	}
}

func TestAFailingSideStopsTheOther(t *testing.T) {
	waits := Stored("a", func(ctx context.Context, _ result.Writer) error {
		<-ctx.Done()
		return context.Cause(ctx)
	})
	report, err := Compare(t.Context(), waits, endingWith("b", table("n int4"), fault.New(fault.Denied, "HTTP 401")), Options{})
	if report != nil || fault.KindOf(err) != fault.Denied || err.Error() != "right side, b: HTTP 401" {
		t.Errorf("got %v", err)
	}
}

// TestAgainstBruteForce holds the rows left over to those of the best pairing, and the output to be free of the rows' order.
func TestAgainstBruteForce(t *testing.T) {
	property.Check(t, 100, func(t *rapid.T) {
		tolerance := rapid.IntRange(0, 2).Draw(t, "tolerance")
		var numbers [2][][3]int // a group, and two numbers, of which 0 is NULL
		var texts [2][]string
		for side := range numbers {
			for range rapid.IntRange(0, 9).Draw(t, "rows") {
				n := [3]int{rapid.IntRange(0, 5).Draw(t, "group") / 5, rapid.IntRange(0, 5).Draw(t, "x"), rapid.IntRange(1, 4).Draw(t, "y")}
				x := fmt.Sprintf(`"%d%s"`, n[1], rapid.SampledFrom([]string{"", ".0"}).Draw(t, "scale"))
				if n[1] == 0 {
					x = "null"
				}
				numbers[side], texts[side] = append(numbers[side], n), append(texts[side], fmt.Sprintf(`"%d"|%s|%d`, n[0], x, n[2]))
			}
		}
		opts := Options{Tolerance: fmt.Sprint(tolerance)}
		if rapid.Bool().Draw(t, "one number") {
			opts.Ignore = []string{"y"}
		}
		near := func(a, b [3]int) bool {
			within := func(i int) bool { return max(a[i]-b[i], b[i]-a[i]) <= tolerance }
			return a[0] == b[0] && (a[1] == 0) == (b[1] == 0) && within(1) && (opts.Ignore != nil || within(2))
		}
		known := map[[2]int]int{}
		var best func(i, taken int) int
		best = func(i, taken int) int {
			most, done := known[[2]int{i, taken}]
			if done || i == len(numbers[left]) {
				return most
			}
			most = best(i+1, taken)
			for j, other := range numbers[right] {
				if taken&(1<<j) == 0 && near(numbers[left][i], other) {
					most = max(most, 1+best(i+1, taken|1<<j))
				}
			}
			known[[2]int{i, taken}] = most
			return most
		}

		const header = "g text, x numeric, y float8"
		report := compareTables(t, table(header, texts[left]...), table(header, texts[right]...), opts)
		pairs := best(0, 0)
		if want := [2]int64{int64(len(texts[left]) - pairs), int64(len(texts[right]) - pairs)}; report.only != want {
			t.Fatalf("%q and %q leave %v, want %v", texts[left], texts[right], report.only, want)
		}
		shuffled := func(side int) *result.Table { return table(header, rapid.Permutation(texts[side]).Draw(t, "order")...) }
		if d := cmp.Diff(written(report), written(compareTables(t, shuffled(left), shuffled(right), opts))); d != "" {
			t.Fatalf("the order of arrival shows:\n%s", d)
		}
	})
}

func TestManyDifferencesComeInOrder(t *testing.T) {
	const count = 5000
	var rows, want []string
	for i := range count {
		n := i * 7919 % count
		rows = append(rows, fmt.Sprintf("%d|%d", n/2500, n))
		want = append(want, fmt.Sprintf(`"left_only"|null|null|{"half":%d,"n":%d}|null`, i/2500, i))
	}
	if d := cmp.Diff(want, written(compareTables(t, table("half int4, n int4", rows...), table("half int4, n int4"), Options{}))); d != "" {
		t.Error(d)
	}
}

func sampleReport(t *testing.T) *Report {
	long := strings.Repeat("all the same so far, ", 6)
	return compareTables(t,
		table("id int4, note text, at timestamptz, old bool", `1|"`+long+`then A"|"2026-03-01T12:00:00.000Z"|true`, `2|"s3cret\u001b[2J"|null|true`),
		table("id int4, note text, at timestamptz", `1|"`+long+`then B"|null`, `3|""|null`),
		Options{Key: []string{"id"}})
}

func TestLines(t *testing.T) {
	report := sampleReport(t)
	want := []string{
		"column old: bool in a, missing in b",
		"id=1: note is …e same so far, then A in a, …e same so far, then B in b; at is 2026-03-01T12:00:00.000Z in a, NULL in b",
		`only in a: id=2, note="***\u001b[2J", at=NULL`,
	}
	if d := cmp.Diff(want, report.Lines(3, strings.NewReplacer("s3cret", "***").Replace)); d != "" {
		t.Error(d)
	}
	if want := "a and b differ: 1 column changed, 1 row changed, 1 row only in a, 1 row only in b, 0 rows the same"; report.Verdict() != want {
		t.Errorf("got %q", report.Verdict())
	}
}

func TestViewFitsAndShowsTheDifference(t *testing.T) {
	for width := 30; width <= 200; width += 10 {
		view := string(sampleReport(t).View(grid.Options{Width: width}))
		for line := range strings.Lines(view) {
			if line = strings.TrimSuffix(line, "\n"); term.Width(line) > width || term.Escape(line) != line {
				t.Errorf("at %d columns: %q", width, line)
			}
		}
		for _, want := range []string{"(missing)", "then A", "then B", "- a", "+ b"} {
			if !strings.Contains(view, want) {
				t.Errorf("at %d columns there is no %q in\n%s", width, want, view)
			}
		}
	}
}
