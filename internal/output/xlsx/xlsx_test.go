package xlsx_test

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"
	"pgregory.net/rapid"

	"peekq/internal/fault"
	"peekq/internal/output/format"
	"peekq/internal/output/xlsx"
	"peekq/internal/result"
)

// column returns a result of one column, named v.
func column(t result.TypeID, cells ...string) *result.Table {
	table := &result.Table{Columns: []result.Column{{Name: "v", Type: t}}}
	for _, cell := range cells {
		_ = table.Row(result.Row{result.Cell(cell)})
	}
	return table
}

func quote(text string) string { return string(result.AppendString(nil, text)) }

// encode marks the second result as truncated.
func encode(opts format.Options, tables ...*result.Table) ([]byte, error) {
	var out format.Buffer
	e := xlsx.New(opts, &out)
	for i, table := range tables {
		if err := result.Copy(e, table.Rows()); err != nil {
			return nil, err
		}
		if err := e.End(i == 1); err != nil {
			return nil, err
		}
	}
	err := e.Close()
	return out.Bytes, err
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// open also checks that every part is well-formed, since excelize forgives more than Excel.
func open(opts format.Options, tables ...*result.Table) *excelize.File {
	book := must(encode(opts, tables...))
	for _, part := range must(zip.NewReader(bytes.NewReader(book), int64(len(book)))).File {
		for decoder := xml.NewDecoder(must(part.Open())); ; {
			token, err := decoder.Token()
			if errors.Is(err, io.EOF) {
				break
			}
			must(token, err)
		}
	}
	return must(excelize.OpenReader(bytes.NewReader(book)))
}

const first = "Result 1"

func TestCells(t *testing.T) {
	const number, text, boolean = excelize.CellTypeUnset, excelize.CellTypeInlineString, excelize.CellTypeBool
	cases := []struct {
		t          result.TypeID
		cell       string
		kind       excelize.CellType
		raw, shown string // shown is empty if it is raw
	}{
		{result.Int8, `"81234567890123457"`, text, "81234567890123457", ""},
		{result.Int8, `"1000000000000000"`, text, "1000000000000000", ""},
		{result.Int8, `"-999999999999999"`, number, "-999999999999999", ""},
		{result.Int4, `0`, number, "0", ""},
		{result.Numeric, `"1.10"`, number, "1.10", ""},
		{result.Numeric, `"-0.000000000000001"`, number, "-0.000000000000001", ""},
		{result.Numeric, `"5.5000000000000000"`, number, "5.5000000000000000", "5.5"},
		{result.Numeric, `"33.3333333333333333"`, text, "33.3333333333333333", ""},
		{result.Numeric, `"0.` + strings.Repeat("0", 400) + `1"`, text, "0." + strings.Repeat("0", 400) + "1", ""},
		{result.Numeric, `"NaN"`, text, "NaN", ""},
		{result.Float8, `"-Infinity"`, text, "-Infinity", ""},
		{result.Float8, `0.30000000000000004`, number, "0.30000000000000004", "0.3"},
		{result.Float8, `1.5e+300`, number, "1.5e+300", "1.5E+300"},
		{result.Float8, `5e-324`, text, "5e-324", ""},
		{result.Int4, `"</v><f>1+1</f><v>"`, text, "</v><f>1+1</f><v>", ""},
		{result.Text, `"00420"`, text, "00420", ""},
		{result.Text, `"=1+1"`, text, "=1+1", ""},
		{result.Text, `"2031-03-08"`, text, "2031-03-08", ""},
		{result.Text, `""`, text, "", ""},
		{result.Text, `null`, number, "", ""},
		{result.Bool, `true`, boolean, "1", "TRUE"},
		{result.Bool, `false`, boolean, "0", "FALSE"},
		{result.JSONB, `true`, text, "true", ""},
		{result.JSONB, `{"n":81234567890123457}`, text, `{"n":81234567890123457}`, ""},
		{result.Date, `"2031-03-08T00:00:00.000Z"`, number, "47915", "2031-03-08"},
		{result.Date, `"1900-03-01T00:00:00.000Z"`, number, "61", "1900-03-01"},
		{result.Date, `"1900-02-28T00:00:00.000Z"`, text, "1900-02-28", ""},
		{result.Date, `"1899-12-31T00:00:00.000Z"`, text, "1899-12-31", ""},
		{result.Date, `"2031-03-07T15:00:00.000Z"`, number, "47914.625", "2031-03-07 15:00:00 UTC"},
		{result.Date, `"infinity"`, text, "infinity", ""},
		{result.Timestamp, `"2031-03-08T18:00:00.000Z"`, number, "47915.75", "2031-03-08 18:00:00"},
		{result.TimestampTZ, `"2031-03-08T06:00:00.000Z"`, number, "47915.25", "2031-03-08 06:00:00 UTC"},
		{result.TimestampTZ, `"9999-12-31T23:59:59.999999Z"`, text, "9999-12-31T23:59:59.999999Z", ""},
		{result.Timestamp, `"2031-03-08T23:59:59.999999Z"`, text, "2031-03-08T23:59:59.999999", ""},
		{result.Time, `"18:00:00"`, number, "0.75", "18:00:00"},
		{result.Time, `"24:00:00"`, number, "1", "24:00:00"},
		{result.Time, `"23:59:59.9999"`, text, "23:59:59.9999", ""},
		{result.Interval, `{"days":3}`, text, "3 days", ""},
		{result.Bytea, `{"type":"Buffer","data":[0,200]}`, text, `\x00c8`, ""},
	}
	var table result.Table
	var row result.Row
	for _, c := range cases {
		table.Columns, row = append(table.Columns, result.Column{Name: "v", Type: c.t}), append(row, result.Cell(c.cell))
	}
	table.Add(row)
	book := open(format.Options{}, &table)
	for i, c := range cases {
		if c.shown == "" {
			c.shown = c.raw
		}
		at := must(excelize.CoordinatesToCellName(i+1, 2))
		raw, shown := must(book.GetCellValue(first, at, excelize.Options{RawCellValue: true})), must(book.GetCellValue(first, at))
		if kind := must(book.GetCellType(first, at)); kind != c.kind || raw != c.raw || shown != c.shown {
			t.Errorf("%s %.40s: got kind %d, %q, shown as %q; want %d, %q, %q", c.t, c.cell, kind, raw, shown, c.kind, c.raw, c.shown)
		}
		if formula := must(book.GetCellFormula(first, at)); formula != "" {
			t.Errorf("%s became the formula %s", c.cell, formula)
		}
	}
}

func TestAnyTextComesBack(t *testing.T) {
	piece := rapid.SampledFrom([]string{
		"a", " ", "\t", "\n", "\r", "<", ">", "&", "]]>", `"`, "_", "_x", "0041", "_x0041_", "_x005F_", "\x00", "\x1b", "\x7f", "東", "🙂", "\ufffe", "\uffff", "\ufffd", "=",
	})
	texts := make([]string, 500)
	for seed := range texts {
		texts[seed] = strings.Join(rapid.SliceOfN(piece, 1, 8).Example(seed), "")
	}
	table := &result.Table{Columns: result.TextColumns(texts...)}
	table.Add(result.TextsOrNulls(texts...))
	if diff := cmp.Diff([][]string{texts, texts}, must(open(format.Options{}, table).GetRows(first))); diff != "" {
		t.Error(diff)
	}
}

func TestOnlyTextOfSeveralLinesWraps(t *testing.T) {
	book := open(format.Options{}, column(result.Text, `"one line"`, `"two\nlines"`))
	for at, want := range map[string]bool{"A2": false, "A3": true} {
		alignment := must(book.GetStyle(must(book.GetCellStyle(first, at)))).Alignment
		if got := alignment != nil && alignment.WrapText; got != want {
			t.Errorf("%s wraps: %v", at, got)
		}
	}
	if height := must(book.GetRowHeight(first, 3)); height != 30 {
		t.Errorf("two lines got a height of %v", height)
	}
}

func TestSheets(t *testing.T) {
	long, wide := column(result.Int4), &result.Table{Columns: make([]result.Column, 703)}
	for i := range 10_001 { // several blocks, and a digit more than the sample has
		_ = long.Row(result.Row{result.Cell(strconv.Itoa(i))})
	}
	_ = wide.Row(result.TextsOrNulls(append(make([]string, 702), "last")...))
	book := open(format.Options{}, column(result.Text, quote(strings.Repeat("東", 20))), long, wide, column(result.Text), &result.Table{Columns: []result.Column{}})
	if got, want := book.GetSheetList(), []string{first, "Result 2 (truncated)", "Result 3", "Result 4", "Result 5"}; !slices.Equal(got, want) {
		t.Fatalf("got sheets %q, want %q", got, want)
	}
	for sheet, c := range map[string][2]string{"Result 2 (truncated)": {"A10002", "10000"}, "Result 3": {"AAA2", "last"}, "Result 4": {"A1", "v"}} {
		if got := must(book.GetCellValue(sheet, c[0])); got != c[1] {
			t.Errorf("%s of %s is %q, want %q", c[0], sheet, got, c[1])
		}
	}
	if width := must(book.GetColWidth(first, "A")); width < 40 || width > 50 {
		t.Errorf("20 wide characters got a width of %v", width)
	}
	if width := must(book.GetColWidth("Result 2 (truncated)", "A")); width < 6 {
		t.Errorf("numbers that outgrow the sample got a width of %v", width)
	}
	if panes := must(book.GetPanes(first)); !panes.Freeze || panes.YSplit != 1 || !must(book.GetStyle(must(book.GetCellStyle(first, "A1")))).Font.Bold {
		t.Errorf("the header is not frozen and bold: %+v", panes)
	}

	book = open(format.Options{NoHeader: true}, column(result.Text, `"a"`))
	if got := must(book.GetCellValue(first, "A1")); got != "a" || must(book.GetPanes(first)).Freeze {
		t.Errorf("without a header, the sheet starts with %q, or is frozen", got)
	}
}

func TestTimesAfterTheSampleFit(t *testing.T) {
	const shown = "2031-03-08 06:00:00.500 UTC"
	book := open(format.Options{}, column(result.TimestampTZ, append(slices.Repeat([]string{"null"}, 2000), `"2031-03-08T06:00:00.5Z"`)...))
	if width := must(book.GetColWidth(first, "A")); int(width) < len(shown) {
		t.Errorf("a width of %v is too narrow for %s", width, shown)
	}
}

func TestTheLastRowOfASheet(t *testing.T) {
	e, row := xlsx.New(format.Options{}, &format.Buffer{}), result.Row{result.Cell("null")}
	rows, err := 0, e.Begin(result.TextColumns("v"))
	for ; err == nil && rows < 2<<20; rows++ {
		err = e.Row(row)
	}
	if rows != 1<<20 || fault.KindOf(err) != fault.Output || !strings.Contains(err.Error(), "1,048,576 rows") {
		t.Errorf("row %d under the header got %v", rows, err)
	}
}

func TestLimits(t *testing.T) {
	letters := func(letter string, n int) *result.Table {
		return column(result.Text, `"a"`, quote(strings.Repeat(letter, n)))
	}

	for _, c := range []struct {
		table *result.Table
		want  string // empty if a sheet holds it
	}{
		{letters("é", 32_767), ""},
		{letters("a", 32_768), `row 2 of column "v" has 32,768 characters`},
		{letters("🙂", 16_384), "32,768 characters"},
		{&result.Table{Columns: make([]result.Column, 16_384)}, ""},
		{&result.Table{Columns: make([]result.Column, 16_385)}, "16,385 columns"},
	} {
		switch _, err := encode(format.Options{}, c.table); {
		case c.want == "" && err == nil:
		case c.want == "" || fault.KindOf(err) != fault.Output || !strings.Contains(err.Error(), c.want):
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
