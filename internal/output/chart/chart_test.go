package chart_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"
	"github.com/jedib0t/go-pretty/v6/text"
	"github.com/rivo/uniseg"
	"pgregory.net/rapid"

	"peekq/internal/dev/property"
	"peekq/internal/fault"
	"peekq/internal/output/chart"
	"peekq/internal/output/format"
	"peekq/internal/result"
)

var update = flag.Bool("update", false, "rewrite the golden files")

type types = []result.TypeID

// fixture is a result whose columns are named a, b, c and so on. A row is its cells with | between them.
type fixture struct {
	name      string
	types     types
	rows      []string
	truncated bool
}

func (f fixture) draw(opts format.Options, height int) (string, error) {
	var (
		out   format.Buffer
		table = result.Table{Columns: []result.Column{}}
	)
	for i, t := range f.types {
		table.Columns = append(table.Columns, result.Column{Name: string(rune('a' + i)), Type: t})
	}
	for _, cells := range f.rows {
		var row result.Row
		for cell := range strings.SplitSeq(cells, "|") {
			row = append(row, result.Cell(cell))
		}
		_ = table.Row(row)
	}
	e := chart.New(opts, height, &out)
	err := result.Copy(e, table.Rows())
	if err == nil {
		err = e.End(f.truncated)
	}
	return string(out.Bytes), err
}

func TestGolden(t *testing.T) {
	xy, labelled := types{result.Int4, result.Float8}, types{result.Text, result.Numeric}
	fixtures := []fixture{
		{name: "constant line", types: xy, rows: []string{"1|7", "2|7", "3|7"}},
		{name: "constant bars", types: labelled, rows: []string{`"x"|7`, `"y"|7`, `"z"|7`}},
		{name: "constant histogram", types: xy[1:], rows: []string{"7", "7", "7"}},
		{name: "one row", types: xy, rows: []string{"2031|-0.25"}},
		{name: "no rows", types: xy},
		{name: "only NULL", types: xy, rows: []string{"1|null", "null|1"}},
		{name: "gaps", types: xy, rows: []string{"1|-3", "2|null", `3|"NaN"`, "4|5", "5|4"}},
		{name: "signs", types: labelled, rows: []string{`"東京"|-3`, `null|null`, `""|"NaN"`, `"a\u001b[2J"|5`, `"zero"|0`, `"tiny"|"0.0000333333333333333"`}},
		{name: "two numbers, truncated", types: types{result.Text, result.Bool, result.Int8, result.Int8}, truncated: true,
			rows: []string{`"x"|true|"1500000"|"900000"`, `"y"|false|"400000"|"-300000"`}},
		{name: "uneven days, out of order", types: types{result.Date, result.Int4},
			rows: []string{`"2031-12-01"|0`, `"2031-01-01"|0`, `"2031-02-01"|10`}},
		{name: "a line for each text", types: types{result.Time, result.Text, result.Int4},
			rows: []string{`"08:00:00"|"up"|0`, `"12:00:00"|"up"|40`, `"08:00:00"|"down"|40`, `"12:00:00"|"down"|0`}},
		{name: "values on the edges of bins", types: xy[1:], rows: []string{"0.1", "0.3", "0.3", "0.6", "0.7", "0.7", "0.7", "null"}},
		{name: "a repeated x makes no trend", types: xy, rows: []string{"1|0", "1|8", "2|8", "2|null", "2|0", "3|4"}},
		{name: "more digits than a float has", types: types{result.Int8}, rows: []string{`"81234567890123457"`, `"81234567890123458"`}},
		{name: "too large for an axis", types: labelled, rows: []string{`"x"|1e308`, `"y"|1`}},
		{name: "a whole day", types: types{result.Time, result.Int4}, rows: []string{`"00:00:00"|0`, `"24:00:00"|2`}},
		{name: "microseconds", types: types{result.Timestamp, result.Int4}, rows: []string{`"2031-03-08T00:00:00.000001Z"|0`, `"2031-03-08T00:00:00.0005Z"|2`}},
		{name: "before the year 1", types: types{result.Date, result.Int4}, rows: []string{`"0044-03-15 BC"|0`, `"0030-01-01"|2`}},
		{name: "a bin for each integer", types: xy[:1], rows: []string{"-1", "1", "1", "2"}},
	}
	for file, opts := range map[string]format.Options{"unicode": {Width: 50}, "ascii": {Width: 40, ASCII: true}} {
		var got strings.Builder
		for _, f := range fixtures {
			out, err := f.draw(opts, 16)
			if err != nil {
				t.Fatal(err)
			}
			fmt.Fprintf(&got, "== %s\n%s", f.name, out)
		}
		path := filepath.Join("testdata", file+".golden")
		if *update {
			if err := os.WriteFile(path, []byte(got.String()), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		want, err := os.ReadFile(path)
		if diff := cmp.Diff(string(want), got.String()); diff != "" || err != nil {
			t.Errorf("%s: -want +got (-update accepts it): %v\n%s", file, err, diff)
		}
	}
}

func TestSpikesSurvive(t *testing.T) {
	f := fixture{types: types{result.Int4, result.Int4}}
	for x := range 100_001 {
		f.rows = append(f.rows, fmt.Sprint(x, "|0"))
	}
	f.rows[25_000], f.rows[25_001] = "25000|100", "25001|-100"
	out, _ := f.draw(format.Options{Width: 47, ASCII: true}, 0)
	for _, want := range []string{"\n 100 +          *\n", "\n-100 +          *\n"} {
		if !strings.Contains(out, want) {
			t.Errorf("no %q in\n%s", want, out)
		}
	}
}

func TestASCIIMarksACutLabelInASCII(t *testing.T) {
	f := fixture{types: types{result.Text, result.Int4}, rows: []string{`"` + strings.Repeat("x", 99) + `"|1`}}
	out, _ := f.draw(format.Options{Width: 40, ASCII: true}, 0)
	if !strings.Contains(out, "x.. 1 |") || strings.ContainsFunc(out, func(r rune) bool { return r > '~' }) {
		t.Error(out)
	}
}

func TestRefusals(t *testing.T) {
	nine := fixture{types: types{result.Int4, result.Int4, result.Int4}}
	nine.types[1] = result.Text
	for i := range 9 {
		nine.rows = append(nine.rows, fmt.Sprintf(`1|"%d"|1`, i))
	}
	for want, f := range map[string]fixture{
		"no columns":              {},
		"a (int4), b (text)":      {types: types{result.Int4, result.Text}},
		"must follow":             {types: types{result.Text, result.Int4, result.Text, result.Int4}},
		"at most 8":               {types: slices.Repeat(types{result.Int4}, 10)},
		`"b" has more than the 8`: nine,
	} {
		if out, err := f.draw(format.Options{}, 0); fault.KindOf(err) != fault.Usage || !strings.Contains(err.Error(), want) || out != "" {
			t.Errorf("got %v and %q, want a usage error with %q", err, out, want)
		}
	}
}

func anyFixture(t *rapid.T) fixture {
	numbers := rapid.OneOf(
		rapid.SampledFrom([]string{"null", `"NaN"`, `"Infinity"`, "0", "7", "1e305", "-1e305", "1.7e308", "5e-324", "1e-289", `"9007199254740993"`,
			"1000000000000000", "1000000000000016", "0.1", "0.10000000000001", `{}`}),
		rapid.Map(rapid.Float64(), func(v float64) string { return fmt.Sprint(v) }),
		rapid.Map(rapid.IntRange(-20, 3000), func(n int) string { return fmt.Sprint(n) }))
	instants := rapid.SampledFrom([]string{"null", `"infinity"`, `"2031-03-08"`, `"2031-03-09"`, `"2031-03-08T00:00:00.000001Z"`, `"2031-03-08T00:00:00.5Z"`,
		`"2031-03-08T05:00:00Z"`, `"2031-09-01"`, `"1899-12-31"`, `"4713-01-01 BC"`, `"+294276-12-31T00:00:00.000Z"`})
	cells := map[result.TypeID]*rapid.Generator[string]{
		result.Float8: numbers, result.Date: instants, result.TimestampTZ: instants,
		result.Time: rapid.SampledFrom([]string{`"00:00:00"`, `"00:00:01.5"`, `"24:00:00"`}),
		result.Text: rapid.SampledFrom([]string{"null", `""`, `"\u001b[2J"`, `"` + strings.Repeat("東京", 60) + `"`}),
	}
	f := fixture{truncated: rapid.Bool().Draw(t, "truncated"), types: rapid.SampledFrom([]types{
		{result.Float8}, {result.Float8, result.Float8}, {result.Date, result.Float8}, {result.Time, result.Float8},
		{result.TimestampTZ, result.Float8, result.Float8}, {result.TimestampTZ, result.Text, result.Float8},
		{result.Text, result.Float8}, {result.Text, result.Float8, result.Float8},
	}).Draw(t, "types")}
	for range rapid.IntRange(0, 6).Draw(t, "rows") {
		var row []string
		for _, typ := range f.types {
			row = append(row, cells[typ].Draw(t, "cell"))
		}
		f.rows = append(f.rows, strings.Join(row, "|"))
	}
	return f
}

func checkAnyChart(t *rapid.T) {
	f := anyFixture(t)
	opts, height := format.Options{Width: rapid.IntRange(20, 220).Draw(t, "width"), ASCII: rapid.Bool().Draw(t, "ascii")}, rapid.IntRange(0, 60).Draw(t, "height")
	out, err := f.draw(opts, height)
	if err != nil || strings.Contains(out, "TRUNCATED") != f.truncated {
		t.Fatalf("got %v and\n%s", err, out)
	}
	for line := range strings.SplitSeq(out, "\n") {
		if uniseg.StringWidth(line) > opts.Width || strings.ContainsFunc(line, unicode.IsControl) {
			t.Fatalf("%q is too wide or unsafe in\n%s", line, out)
		}
	}
	if f.types[0] != result.Text { // bars keep the order of the rows
		rand.New(rand.NewPCG(1, 2)).Shuffle(len(f.rows), func(i, j int) { f.rows[i], f.rows[j] = f.rows[j], f.rows[i] })
	}
	opts.Color = true
	if again, _ := f.draw(opts, height); text.StripEscape(again) != out {
		t.Fatalf("colour and another order change\n%s\nto\n%s", out, again)
	}
}

func TestAnyChartFitsItsWindow(t *testing.T) { property.Check(t, 100, checkAnyChart) }
