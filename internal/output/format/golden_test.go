package format_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"peekq/internal/output/format"
	"peekq/internal/result"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func goldenFixtures() []fixture {
	orders := []result.Column{
		{Name: "id", Type: result.Int8}, {Name: "Customer", Type: result.Text}, {Name: "total", Type: result.Numeric},
		{Name: "placed_at", Type: result.TimestampTZ}, {Name: "note", Type: result.Text},
	}
	return []fixture{
		{"orders", orders, []result.Row{
			row(`"9007199254740993"`, `"R&D <lab>"`, `"1.10"`, `"2026-03-01T12:00:00.123Z"`, `null`),
			row(`"2"`, `"東京"`, `"-8.5"`, `"2026-03-02T08:30:00.000Z"`, `""`),
			row(`"3"`, `"\u2764\ufe0f o\u0302"`, `"NaN"`, `null`, `"NULL"`),
			row(`"4"`, `"Lyon, FR"`, `null`, `null`, `"leave it with the neighbour at number twelve, after six"`),
		}},
		{"types", []result.Column{
			{Name: "bytes", Type: result.Bytea}, {Name: "day", Type: result.Date}, {Name: "span", Type: result.Interval},
			{Name: "doc", Type: result.JSONB}, {Name: "days", Type: result.DateArray}, {Name: "ok", Type: result.Bool},
			{Name: "x", Type: result.Float8}, {Name: "mood", Type: 16385},
		}, []result.Row{
			row(`{"type":"Buffer","data":[0,200,27]}`, `"2031-03-08T00:00:00.000Z"`, `{"days":1,"hours":2}`,
				`{"n":81234567890123457}`, `["2031-03-08T00:00:00.000Z",null]`, `true`, `1.10`, `"calm"`),
			row(`{"type":"Buffer","data":[]}`, `"2031-03-08T15:00:00.000Z"`, `{}`, `"1"`, `[]`, `false`, `null`, `null`),
		}},
		{"text", []result.Column{{Name: "=case\x1b", Type: result.Text}, {Name: "value", Type: result.Text}}, []result.Row{
			row(`"controls"`, `"x\ty\nD:\\temp"`),
			row(`"as typed"`, `"x\\ty\\nD:\\temp"`),
			row(`"terminal"`, `"ok\u001b[2J\rno\u009b"`),
			row(`"markup"`, `"on|off\n*auto* <b> a_b _c_"`),
			row(`"formula"`, `"=2*21"`),
			row(`"spaces"`, `" padded "`),
			row(`"quotes"`, `"\"\""`),
		}},
		{"no rows", orders, nil},
		{"no columns", nil, []result.Row{{}, {}}},
	}
}

func TestGolden(t *testing.T) {
	terminal := func(width int) format.Options { return format.Options{Terminal: true, Width: width} }
	type variant struct {
		file string
		name format.Name
		opts format.Options
	}
	variants := []variant{
		{"table-40", format.Table, terminal(40)},
		{"table-80", format.Table, terminal(80)},
		{"table-color", format.Table, format.Options{Terminal: true, Width: 80, Color: true}},
		{"table-ascii-no-header", format.Table, format.Options{ASCII: true, NoHeader: true}},
		{"vertical-20", format.Vertical, terminal(20)},
		{"vertical-60", format.Vertical, terminal(60)},
		{"csv-terminal", format.CSV, terminal(80)},
		{"csv-exact-no-header", format.CSV, format.Options{Exact: true, NoHeader: true}},
	}
	for _, name := range format.Names {
		variants = append(variants, variant{file: string(name), name: name})
	}
	for _, v := range variants {
		t.Run(v.file, func(t *testing.T) {
			var got strings.Builder
			for _, f := range goldenFixtures() {
				fmt.Fprintf(&got, "== %s\n%s", f.name, f.encode(v.name, v.opts))
			}
			path := filepath.Join("testdata", v.file+".golden")
			if *update {
				if err := os.WriteFile(path, []byte(got.String()), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(string(want), got.String()); diff != "" {
				t.Errorf("-want +got (-update accepts it):\n%s", diff)
			}
		})
	}
}
