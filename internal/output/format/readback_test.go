package format_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"peekq/internal/dev/pgtest"
	"peekq/internal/output/format"
	"peekq/internal/result"
)

// pieces are what some format has to quote, escape or guard.
var pieces = []string{
	"a", "N", "n", "1", "NULL", " ", "  ", "\t", "\n", "\r", `"`, "'", ",", ";", `\`, `\.`, `\N`, `\n`, `\u001b`, ".", "=", "+", "-", "@", "＝",
	"|", "*", "**", "_", "`", "~~", "[", "]", "(x)", "!", "#", "$", "<", ">", "<b>", "<br>", "&", "&amp;", "&#65;", ":", "http://a.example/", "www.a.example",
	"\x1b", "\x7f", "\u0085", "\u009b", "\u00a0", "\u200b", "\u202e", "\u2028", "\u3000", "…", "é", "\u0302", "東京", "❤️", "👨‍👩‍👧", "🇫🇷", "\ufffd",
}

// awkwardTexts returns every piece and pair of pieces, and seeded longer mixes.
func awkwardTexts() []string {
	texts := append([]string{""}, pieces...)
	for _, a := range pieces {
		for _, b := range pieces {
			texts = append(texts, a+b)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 4000 {
		var text strings.Builder
		for range 3 + random.IntN(8) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		texts = append(texts, text.String())
	}
	return texts
}

// awkwardRows puts each text first and last in a row, around its number and a NULL.
func awkwardRows(texts []string) fixture {
	f := fixture{columns: []result.Column{
		{Name: "first", Type: result.Text}, {Name: "n", Type: result.Int4}, {Name: "nothing", Type: result.Text}, {Name: "l|a,\"s\tt", Type: result.Text},
	}}
	for i, text := range texts {
		f.rows = append(f.rows, row(quote(text), fmt.Sprint(i), "null", quote(text)))
	}
	return f
}

// wantRecords is awkwardRows with its header, as a parser without NULL should read it.
func wantRecords(texts []string, null string) [][]string {
	records := [][]string{{"first", "n", "nothing", "l|a,\"s\tt"}}
	for i, text := range texts {
		records = append(records, []string{text, fmt.Sprint(i), null, text})
	}
	return records
}

func compareRecords(t *testing.T, want, got [][]string) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("read %d records, want %d", len(got), len(want))
	}
	for i := range want {
		if !cmp.Equal(want[i], got[i]) {
			t.Fatalf("record %d reads back as %q, want %q", i, got[i], want[i])
		}
	}
}

func TestJSONReadsBack(t *testing.T) {
	texts := awkwardTexts()
	f := awkwardRows(texts)
	var want []map[string]any
	for i, text := range texts {
		want = append(want, map[string]any{"first": text, "n": float64(i), "nothing": nil, f.columns[3].Name: text})
	}
	for _, to := range destinations {
		for name, array := range map[format.Name]string{
			format.JSON:  f.encode(format.JSON, to.opts),
			format.JSONL: "[" + strings.Join(lines(f.encode(format.JSONL, to.opts)), ",") + "]",
		} {
			var got []map[string]any
			if err := json.Unmarshal([]byte(array), &got); err != nil {
				t.Fatalf("%s to a %s: %v", name, to.name, err)
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%s to a %s: -want +got:\n%s", name, to.name, diff)
			}
		}
	}
}

func TestCSVReadsBack(t *testing.T) {
	texts := awkwardTexts()
	got, err := csv.NewReader(strings.NewReader(awkwardRows(texts).encode(format.CSV, format.Options{Exact: true}))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for i := range texts {
		texts[i] = strings.ReplaceAll(texts[i], "\r\n", "\n") // encoding/csv does this even between quotes
	}
	compareRecords(t, wantRecords(texts, ""), got)
}

func TestMarkdownReadsBack(t *testing.T) {
	texts := awkwardTexts()
	var page bytes.Buffer
	renderer := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	if err := renderer.Convert([]byte(awkwardRows(texts).encode(format.Markdown, format.Options{})), &page); err != nil {
		t.Fatal(err)
	}
	// XML cannot hold these two, and leaves every other tag in a cell for the comparison to find.
	protect := strings.NewReplacer("\x1b", "␛", "\r", "&#13;", "<br>", "\n", "<em>NULL</em>", "∅")
	var table struct {
		Header []string `xml:"thead>tr>th"`
		Rows   []struct {
			Cells []string `xml:"td"`
		} `xml:"tbody>tr"`
	}
	if err := xml.Unmarshal([]byte(protect.Replace(page.String())), &table); err != nil {
		t.Fatal(err)
	}
	got := [][]string{table.Header}
	for _, r := range table.Rows {
		got = append(got, r.Cells)
	}
	for i := range texts {
		texts[i] = strings.ReplaceAll(texts[i], "\x1b", "␛")
	}
	compareRecords(t, wantRecords(texts, "∅"), got)
}

func TestPostgreSQLReadsBack(t *testing.T) {
	conn, err := pgx.Connect(t.Context(), pgtest.New(t).DSN(pgtest.Superuser))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close(t.Context()) }()

	// load copies data into a new table, and returns the result of query as text.
	load := func(t *testing.T, columns, options, data, query string) (records [][]string) {
		t.Helper()
		if _, err := conn.Exec(t.Context(), "drop table if exists t; create table t ("+columns+")"); err != nil {
			t.Fatal(err)
		}
		if _, err := conn.PgConn().CopyFrom(t.Context(), strings.NewReader(data), "copy t from stdin "+options); err != nil {
			t.Fatal(err)
		}
		read := conn.PgConn().ExecParams(t.Context(), query, nil, nil, nil, nil).Read()
		if read.Err != nil {
			t.Fatal(read.Err)
		}
		for _, values := range read.Rows {
			var record []string
			for _, value := range values {
				if value == nil {
					value = []byte("∅")
				}
				record = append(record, string(value))
			}
			records = append(records, record)
		}
		return records
	}

	for _, c := range []struct {
		name    format.Name
		opts    format.Options
		options string
	}{
		{format.TSV, format.Options{NoHeader: true}, ""}, // the guard must not change a value
		{format.CSV, format.Options{Exact: true}, "(format csv, header)"},
	} {
		t.Run(string(c.name), func(t *testing.T) {
			texts := awkwardTexts()
			got := load(t, "a text, n int, b text, c text", c.options, awkwardRows(texts).encode(c.name, c.opts), "select * from t order by n")
			compareRecords(t, wantRecords(texts, "∅")[1:], got)

			got = load(t, "a text", c.options, column(result.Text, `"\\."`, `""`, `"last"`).encode(c.name, c.opts), "table t")
			compareRecords(t, [][]string{{`\.`}, {""}, {"last"}}, got)

			typed := fixture{
				columns: []result.Column{{Name: "b", Type: result.Bytea}, {Name: "d", Type: result.Date}, {Name: "j", Type: result.JSON}, {Name: "n", Type: result.Numeric}},
				rows: []result.Row{
					row(`{"type":"Buffer","data":[0,200,27]}`, `"2031-03-08T00:00:00.000Z"`, `{"a":"x\n\"y"}`, `"-1.10"`),
					row(`{"type":"Buffer","data":[]}`, `null`, `"1"`, `"NaN"`),
				},
			}
			got = load(t, "b bytea, d date, j json, n numeric", c.options, typed.encode(c.name, c.opts), "table t")
			compareRecords(t, [][]string{{`\x00c81b`, "2031-03-08", `{"a":"x\n\"y"}`, "-1.10"}, {`\x`, "∅", `"1"`, "NaN"}}, got)
		})
	}

	t.Run("intervals are spelled as it spells them", func(t *testing.T) {
		var data strings.Builder
		for _, months := range []int{0, 1, -1, 12, -12, 14, -27} {
			for _, days := range []int{0, 1, -1, 400} {
				for _, clock := range []string{"0", "1:00", "-0:01", "100:02:03", "0:00:00.000001", "-0:00:59.5", "0:00:10.123456", "2562047787:00:00"} {
					fmt.Fprintf(&data, "%+d mons %+d days %s\n", months, days, strings.Replace("+"+clock, "+-", "-", 1))
				}
			}
		}
		records := load(t, "v interval", "", data.String(), `select v, json_strip_nulls(json_build_object(
			'years', nullif(extract(year from v), 0), 'months', nullif(extract(month from v), 0), 'days', nullif(extract(day from v), 0),
			'hours', nullif(extract(hour from v), 0), 'minutes', nullif(extract(minute from v), 0),
			'seconds', nullif(trunc(extract(second from v)), 0), 'milliseconds', nullif(extract(milliseconds from v) % 1000, 0))) from t`)
		if len(records) == 0 {
			t.Fatal("no intervals")
		}
		for _, record := range records {
			if got := format.Show(result.Cell(record[1]), result.Interval).String(); got != record[0] {
				t.Errorf("%s is spelled %q, want %q", record[1], got, record[0])
			}
		}
	})
}
