package format_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/rivo/uniseg"

	"peekq/internal/output/format"
	"peekq/internal/result"
)

func TestShow(t *testing.T) {
	for _, c := range []struct {
		t          result.TypeID
		cell, want string
		whole      bool
	}{
		{result.Text, `null`, `NULL`, true},
		{result.Text, `""`, `""`, false},
		{result.Text, `"NULL"`, `"NULL"`, false},
		{result.Text, `"a "`, `"a "`, false},
		{result.Text, `"  -> Seq Scan"`, `  -> Seq Scan`, false},
		{result.Text, `"wait…"`, `"wait…"`, false},
		{result.Text, `"\u0302"`, "\"\u0302\"", false},
		{result.Text, `"a\u200bb"`, `"a\u200bb"`, false},
		{result.Text, `"a\nb"`, `"a\nb"`, false},
		{result.Text, `"a\\nb"`, `a\nb`, false},
		{result.Text, `"caf\u00e9 \ud800!"`, "café \ufffd!", false},
		{result.Text, `"-12345678901234567890.5"`, `-12345678901234567890.5`, true},
		{result.Text, `"2026-03-01 12:00:00.123456+01"`, `2026-03-01 12:00:00.123456+01`, true},
		{result.Text, `"019c2f41-89d5-7a33-a6be-2a7115814f62"`, `019c2f41-89d5-7a33-a6be-2a7115814f62`, true},
		{result.BPChar, `"ab  "`, `ab  `, false},
		{result.BPChar, `"NULL  "`, `"NULL  "`, false},
		{result.BPChar, `"  "`, `"  "`, false},
		{result.Float8, `1.10e+300`, `1.10e+300`, true},
		{result.Numeric, `"NaN"`, `NaN`, true},
		{result.Date, `"2031-03-08T00:00:00.000Z"`, `2031-03-08`, true},
		{result.Date, `"2031-03-08T00:00:00Z"`, `2031-03-08`, true},
		{result.Date, `"2031-03-08T00:00:00.001Z"`, `2031-03-08T00:00:00.001Z`, true},
		{result.Date, `"2031-03-08T00:00:00+01:00"`, `2031-03-08T00:00:00+01:00`, true},
		{result.Date, `"2031-03-08T15:00:00.000Z"`, `2031-03-08T15:00:00.000Z`, true},
		{result.Date, `"infinity"`, `infinity`, true},
		{result.Timestamp, `"2031-03-08T00:00:00.000Z"`, `2031-03-08T00:00:00.000`, true},
		{result.Timestamp, `"-000043-03-15T12:00:00.000Z"`, `0044-03-15T12:00:00.000 BC`, true},
		{result.TimestampTZ, `"0000-12-31T12:00:00.000Z"`, `0001-12-31T12:00:00.000Z BC`, true},
		{result.Date, `"+012000-01-01T00:00:00.000Z"`, `12000-01-01`, true},
		{result.TimestampArray, `["2031-03-08T15:00:00.000Z",null]`, `["2031-03-08T15:00:00.000",null]`, false},
		{result.Bytea, `{"type":"Buffer","data":[0,200,27]}`, `\x00c81b`, false},
		{result.Bytea, `{"data":[255],"type":"Buffer"}`, `\xff`, false},
		{result.Bytea, `{"type":"Buffer","data":[256]}`, `{"type":"Buffer","data":[256]}`, false},
		{result.Bytea, `{"type":"Buffer","data":[1],"more":[2]}`, `{"type":"Buffer","data":[1],"more":[2]}`, false},
		{result.JSONB, `{"type":"Buffer","data":[1]}`, `{"type":"Buffer","data":[1]}`, false},
		{result.JSONB, `"true"`, `"true"`, false},
		{result.JSONB, "[\"\u202e\\\\\"]", `["\u202e\\"]`, false},
		{result.Interval, `{"years":1,"months":2,"days":-3,"seconds":6,"milliseconds":7.5}`, `1 year 2 mons -3 days +00:00:06.0075`, true},
		{result.Interval, `{"weeks":1}`, `{"weeks":1}`, false},
		{result.Interval, `{"days":1.5}`, `{"days":1.5}`, false},
		{result.Interval, `{"hours":1,"minutes":-1}`, `00:59:00`, true},
		{result.ByteaArray, `[[{"type":"Buffer","data":[1,2]}],[null]]`, `[["\\x0102"],[null]]`, false},
		{result.IntervalArray, `[{"days":1},{}]`, `["1 day","00:00:00"]`, false},
		{result.IntervalArray, `[{"days":1},{"a":{}}]`, `["1 day",{"a":{}}]`, false},
		{result.DateArray, `["2031-03-08T00:00:00.000Z","infinity"]`, `["2031-03-08","infinity"]`, false},
	} {
		if got := format.Show(result.Cell(c.cell), c.t); got.String() != c.want || got.Whole != c.whole {
			t.Errorf("%s %s: got %s (whole: %t), want %s (%t)", c.t, c.cell, got, got.Whole, c.want, c.whole)
		}
	}
}

func TestDifferentValuesLookDifferent(t *testing.T) {
	cells := []string{"null"}
	for _, text := range awkwardTexts() {
		cells = append(cells, quote(text))
	}
	for _, name := range format.Names {
		for _, opts := range []format.Options{{Exact: true}, {Exact: true, Terminal: true}} {
			seen := map[string]string{}
			for _, cell := range cells {
				f := fixture{columns: []result.Column{{Name: "a", Type: result.Text}, {Name: "b"}}, rows: []result.Row{row(cell, "1")}}
				out := f.encode(name, opts)
				if other, ok := seen[out]; ok && other != cell {
					t.Fatalf("%s, %+v: %s and %s both give\n%s", name, opts, other, cell, out)
				}
				seen[out] = cell
			}
		}
	}
}

func TestFormulaGuard(t *testing.T) {
	for _, c := range []struct{ text, csv, tsv string }{
		{"=2*21", "'=2*21", `\=2*21`},
		{"+1+1", "'+1+1", `\+1+1`},
		{"-A1", "'-A1", `\-A1`},
		{"@SUM(1,2)", `"'@SUM(1,2)"`, `\@SUM(1,2)`},
		{"  =1", "'  =1", `\  =1`},
		{"＝1", "'＝1", `\＝1`},
		{"\t=1", "'\t=1", `\t=1`},
		{`"=1+1"`, `"""=1+1"""`, `\"=1+1"`},
		{"-8.5", "-8.5", "-8.5"},
		{"+.5E-3", "+.5E-3", "+.5E-3"},
		{"-1e", "'-1e", `\-1e`},
		{"-", "-", "-"},
		{"a=1", "a=1", "a=1"},
	} {
		for name, want := range map[format.Name]string{format.CSV: c.csv, format.TSV: c.tsv} {
			f := column(result.Text, quote(c.text))
			f.columns[0].Name = c.text
			encoder, out := begin(name, format.Options{}, f.columns)
			must(encoder.Row(f.rows[0]))
			got, guarded := string(out.Bytes), encoder.(format.Guard).Guarded()
			wantGuarded := 0
			if got != f.encode(name, format.Options{Exact: true}) {
				wantGuarded = 2
			}
			if got != want+"\n"+want+"\n" || guarded != wantGuarded {
				t.Errorf("%s of %q: got %q with %d guarded, want %q twice with %d", name, c.text, got, guarded, want, wantGuarded)
			}
		}
	}
}

func TestCSVRowOfOneNullIsNotBlank(t *testing.T) {
	if got := column(result.Text, "null").encode(format.CSV, format.Options{}); got != "v\n\"\"\n" {
		t.Errorf("got %q", got)
	}
}

func FuzzCell(f *testing.F) {
	types := []result.TypeID{
		result.Text, result.BPChar, result.Numeric, result.JSONB, result.Bytea, result.Date, result.Interval,
		result.ByteaArray, result.DateArray, result.IntervalArray,
	}
	for _, fixture := range goldenFixtures() {
		for _, r := range fixture.rows {
			for i, cell := range r {
				f.Add([]byte(cell), uint8(i*9))
				f.Add([]byte("["+string(cell)+"]"), uint8(1))
			}
		}
	}
	f.Add([]byte(quote(strings.Join(pieces, ""))), uint8(7))
	f.Fuzz(func(t *testing.T, data []byte, window uint8) {
		cell := jsontext.Value(data).Clone()
		if !utf8.Valid(cell) || cell.Compact() != nil {
			cell = result.AppendString(nil, data)
		}
		opts := format.Options{Terminal: true, Width: int(window) + 1}
		for _, typ := range types {
			field := format.Show(result.Cell(cell), typ)
			if want := uniseg.StringWidth(field.String()); field.Width != want || want == 0 {
				t.Fatalf("%s: %q has width %d, want %d and more than 0", typ, field, field.Width, want)
			}
			if (cell[0] == '[' || field.Text[0] == '"') && !json.Valid(field.Text) {
				t.Fatalf("%s: %s is not JSON", typ, field)
			}
			for _, name := range format.Names {
				checkSafe(t, format.TSV, column(typ, string(cell)).encode(name, opts)) // alone, it may be text with tabs
				out := column(typ, string(cell), string(cell)).encode(name, opts)
				checkSafe(t, name, out)
				if name == format.Table || name == format.Vertical {
					checkWidth(t, out, opts.Width)
				}
			}
		}
	})
}

// checkSafe fails if out, written without colour, could drive a terminal.
func checkSafe(t *testing.T, name format.Name, out string) {
	t.Helper()
	unsafe := func(r rune) bool {
		return unicode.In(r, unicode.Cc, unicode.Bidi_Control) && r != '\n' && (r != '\t' || name != format.TSV)
	}
	if !utf8.ValidString(out) || strings.ContainsFunc(out, unsafe) {
		t.Fatalf("%s is not safe on a terminal: %q", name, out)
	}
}

func TestTerminalOutputIsSafe(t *testing.T) {
	f := awkwardRows(awkwardTexts())
	f.columns[0].Name = strings.Join(pieces, "")
	for _, name := range format.Names {
		checkSafe(t, name, f.encode(name, format.Options{Terminal: true, Width: 100}))
	}
}
