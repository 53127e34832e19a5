package format_test

import (
	"errors"
	"strings"
	"testing"

	"peekq/internal/output/format"
	"peekq/internal/result"
)

var narrow = format.Options{Terminal: true, Width: 20}

func TestPlanIsPlainAndWhole(t *testing.T) {
	line := "Seq Scan on t  (cost=0.00..35.50 rows=2550 width=4)"
	f := column(result.Text, quote(line), quote("  Filter: (a = '\x1b[2J"+strings.Repeat("x", 3000)+"')"))
	f.columns[0].Name = "QUERY PLAN"
	want := line + "\n  Filter: (a = '\\u001b[2J" + strings.Repeat("x", 3000) + "')\n"
	for _, name := range []format.Name{format.Table, format.Vertical} {
		if got := f.encodeFlushing(name, narrow, always); got != want {
			t.Errorf("%s: got %q", name, got)
		}
	}
	f.rows = append(f.rows, row(quote("  ->  Result  (cost=0.00..0.01 rows=1 width=4)"))) // a lone node is never coloured
	colored := f.encodeFlushing(format.Table, format.Options{Terminal: true, Width: 20, Color: true}, always)
	if !strings.HasPrefix(colored, "\x1b[31mSeq Scan on t\x1b[0m") || strings.Contains(colored, "\x1b[2J") {
		t.Errorf("in colour: %.200q", colored)
	}

	f.columns[0].Type, f.rows = result.JSON, []result.Row{row(`[{"Plan":{"Total Cost":0.10}}]`)}
	if got, want := f.encode(format.Table, narrow), "[\n  {\n    \"Plan\": {\n      \"Total Cost\": 0.10\n    }\n  }\n]\n"; got != want {
		t.Errorf("as JSON: got %q", got)
	}
}

func TestLoneCellOfSeveralLinesIsText(t *testing.T) {
	definition := quote(" SELECT a,\n\t\"D:\\x\" \x1b[2J\u202e AS a_name_wider_than_the_window\r\n   FROM t;\n")
	want := " SELECT a,\n\t\"D:\\x\" \\u001b[2J\\u202e AS a_name_wider_than_the_window\\r\n   FROM t;\n"
	if got := column(result.Text, definition).encodeFlushing(format.Table, narrow, always); got != want {
		t.Errorf("got %q", got)
	}
	for what, f := range map[string]fixture{
		"two rows":          column(result.Text, `"a\nb"`, `"c"`),
		"one line":          column(result.Text, `"a\n"`),
		"a string in jsonb": column(result.JSONB, `"a\nb"`),
	} {
		if got := f.encode(format.Table, narrow); !strings.Contains(got, `│ "a\n`) || len(lines(got)) != 5+len(f.rows) {
			t.Errorf("%s should be a table:\n%s", what, got)
		}
	}
}

func TestBlankLineBetweenResults(t *testing.T) {
	f := column(result.Int4, "1")
	for _, name := range []format.Name{format.Table, format.Vertical, format.Markdown} {
		var out format.Buffer
		encoder := format.New(name, format.Options{}, &out)
		for range 2 {
			must(errors.Join(encoder.Begin(f.columns), encoder.Row(f.rows[0]), encoder.End(false)))
		}
		if one := f.encode(name, format.Options{}); string(out.Bytes) != one+"\n"+one {
			t.Errorf("%s: got\n%s", name, out.Bytes)
		}
	}
}

func TestOddSpaceInANameIsAnEscape(t *testing.T) {
	f := column(result.Text, quote("1\u00a0000"))
	f.columns[0].Name = "unit\u00a0price"
	for _, name := range format.Names {
		want := `unit\u00a0price`
		if name == format.Markdown {
			want = "unit&#xa0;price"
		}
		if out := f.encode(name, format.Options{Terminal: true, Width: 80}); !strings.Contains(out, want) || !strings.Contains(out, "1\u00a0000") {
			t.Errorf("%s: want an escape in the name only:\n%s", name, out)
		}
	}
	if out := f.encode(format.CSV, format.Options{}); !strings.HasPrefix(out, "unit\u00a0price\n") {
		t.Errorf("a program should get the name as it is: %q", out)
	}
}

func TestLabelOfAnEnumTakesNoRoom(t *testing.T) {
	const enum result.TypeID = 16389
	if got := lines(column(enum, `"ok"`).encode(format.Table, format.Options{}))[4]; got != "│ ok │" {
		t.Errorf("got %s", got)
	}
	if got := column(enum, `"rather pleased"`).encode(format.Table, format.Options{}); !strings.Contains(got, "type 16389") {
		t.Errorf("the label fits, and should show:\n%s", got)
	}
}

func TestQuantitiesAreNeverGuarded(t *testing.T) {
	for _, c := range []struct {
		t          result.TypeID
		cell, want string
	}{
		{result.Float8, `"-Infinity"`, "-Infinity"},
		{result.Interval, `{"days":-3}`, "-3 days"},
		{result.Interval, `{"hours":-1}`, "-01:00:00"},
		{result.Date, `"-infinity"`, "-infinity"},
		{result.Money, `"-$8.50"`, "-$8.50"},
		// A person could have written these, whatever the server calls them.
		{result.Text, `"-Infinity"`, "'-Infinity"},
		{result.Numeric, `"=2*21"`, "'=2*21"},
		{result.Interval, `"-1+A1"`, "'-1+A1"},
		{result.Money, `"-SUM(A1)"`, "'-SUM(A1)"},
	} {
		f := column(c.t, c.cell)
		for name, want := range map[format.Name]string{format.CSV: c.want, format.TSV: strings.Replace(c.want, "'", `\`, 1)} {
			if got := f.encode(name, format.Options{NoHeader: true}); got != want+"\n" {
				t.Errorf("%s of %v %s: got %q, want %q", name, c.t, c.cell, got, want)
			}
		}
	}
}

func TestTimestampHasItsZOnlyIfExact(t *testing.T) {
	const moment = `"2031-03-08T15:00:00.000Z"`
	f := fixture{
		columns: []result.Column{{Name: "a", Type: result.Timestamp}, {Name: "b", Type: result.TimestampArray}},
		rows:    []result.Row{row(moment, "["+moment+"]")},
	}
	for _, name := range format.Names {
		for exact, want := range map[bool]int{false: 0, true: 2} {
			for _, width := range []int{0, 35} { // at 35, a table turns to vertical
				out := f.encode(name, format.Options{Exact: exact, Width: width})
				if strings.Count(out, "2031-03-08T15:00:00.000") != 2 || strings.Count(out, "000Z") != want {
					t.Errorf("%s, exact %v:\n%s", name, exact, out)
				}
			}
		}
	}
}

// A large cell must come out as a small one does, and without the buffer holding it whole.
func TestLargeCellIsWrittenInPieces(t *testing.T) {
	const repeats = 100_000
	for _, unit := range []string{"a\x7f\x7f\x7f\x7f東b", "a\"\n\\ <|,\u202e東b", "plain 東 text b"} {
		for _, name := range format.Names {
			for _, opts := range []format.Options{{NoHeader: true}, {NoHeader: true, Terminal: true}} {
				encode := func(n int) (all string, largest int) {
					var written []byte
					out := &format.Buffer{Drain: func(block []byte) ([]byte, error) {
						written, largest = append(written, block...), max(largest, len(block))
						return block[:0], nil
					}}
					encoder := format.New(name, opts, out)
					must(encoder.Begin([]result.Column{{Name: "v", Type: result.Text}, {Name: "n", Type: result.Int4}}))
					must(encoder.Row(row(quote("START"+strings.Repeat(unit, n)+"END"), "1")))
					must(encoder.End(false))
					_, all, _ = strings.Cut(string(written)+string(out.Bytes), "START")
					all, _, _ = strings.Cut(all, "END")
					return all, largest
				}
				small, _ := encode(1)
				large, largest := encode(repeats)
				if small == "" || large != strings.Repeat(small, repeats) || largest > 3*format.BlockBytes {
					t.Errorf("%s, %+v, of %q: %d bytes for %d × %q, in blocks of up to %d", name, opts, unit, len(large), repeats, small, largest)
				}
			}
		}
	}
}
