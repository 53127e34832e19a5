package format_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/jedib0t/go-pretty/v6/text"
	"github.com/rivo/uniseg"

	"peekq/internal/output/format"
	"peekq/internal/result"
)

func checkWidth(t *testing.T, out string, window int) {
	t.Helper()
	for _, line := range lines(out) {
		if width := uniseg.StringWidth(line); width > window {
			t.Fatalf("%q takes %d columns of %d in\n%s", line, width, window, out)
		}
	}
}

// checkAligned fails unless each line of a table is as wide as the top border above it.
func checkAligned(t *testing.T, out string) {
	t.Helper()
	want := 0
	for _, line := range lines(out) {
		switch width := uniseg.StringWidth(line); {
		case strings.HasPrefix(line, "─"):
			return // vertical from here on
		case strings.HasPrefix(line, "╭"):
			want = width
		case width != want:
			t.Fatalf("%q takes %d columns, not %d, in\n%s", line, width, want, out)
		}
	}
}

func headers(out string) int { return strings.Count(out, "╭") }

func TestAnyResultFitsAnyWindow(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	texts := awkwardTexts()
	someText := func() string { return strings.Repeat(texts[random.IntN(len(texts))], 1+random.IntN(3)) }
	for range 1500 {
		var f fixture
		for range random.IntN(5) {
			f.columns = append(f.columns, result.Column{Name: "c" + someText(), Type: []result.TypeID{result.Text, result.Int8}[random.IntN(2)]})
		}
		var numbers []string
		for range random.IntN(6) {
			var cells []string
			for _, c := range f.columns {
				cell := someText()
				if c.Type == result.Int8 {
					cell = fmt.Sprint(random.Uint64() >> random.IntN(64))
					numbers = append(numbers, cell)
				}
				cells = append(cells, quote(cell))
			}
			f.rows = append(f.rows, row(cells...))
		}
		opts := format.Options{Terminal: true, Width: 1 + random.IntN(1+random.IntN(160)), NoHeader: random.IntN(4) == 0}
		flushes := random.Uint64()
		flushAfter := func(row int) bool { return flushes>>row&1 == 1 }

		checkWidth(t, f.encode(format.Vertical, opts), opts.Width)
		out := f.encodeFlushing(format.Table, opts, flushAfter)
		checkWidth(t, out, opts.Width)
		if len(f.columns) > 0 {
			checkAligned(t, out)
		}
		for _, number := range numbers {
			if opts.Width > 22 && !strings.Contains(out, " "+number) {
				t.Fatalf("%s is cut in\n%s", number, out)
			}
		}
		opts.Color = true
		if colored := f.encodeFlushing(format.Table, opts, flushAfter); text.StripEscape(colored) != out {
			t.Fatalf("colour changes\n%s\nto\n%s", out, colored)
		}
	}
}

func TestLateRows(t *testing.T) {
	columns := []result.Column{{Name: "n", Type: result.Int8}, {Name: "note", Type: result.Text}}
	f := fixture{columns: columns, rows: []result.Row{
		row(`"1"`, `"a"`),
		row(`"2"`, `"there is room"`),
		row(`"3"`, `"and room to spare"`),
		row(`"4"`, `"but none for a note as long as this"`),
		row(`"1234567890"`, `"a number always gets room"`),
		row(`"12345678901234567890"`, `"or else"`),
	}}
	want := `
+------+------+
|    n | note |
| int8 | text |
+------+------+
|    1 | a    |
+------+------+
+------+---------------------+
|    n | note                |
| int8 | text                |
+------+---------------------+
|    2 | there is room       |
|    3 | and room to spare   |
|    4 | but none for a not… |
+------+---------------------+
+------------+---------------+
|          n | note          |
|       int8 | text          |
+------------+---------------+
| 1234567890 | a number alw… |
+------------+---------------+
- row 6 ----------------------
n
| 12345678901234567890
note
| or else
`
	if diff := cmp.Diff(want[1:], f.encodeFlushing(format.Table, format.Options{Width: 30, ASCII: true}, always)); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestWidestTextIsNarrowedFirst(t *testing.T) {
	f := fixture{columns: []result.Column{{Name: "a"}, {Name: "b"}, {Name: "c"}}}
	f.rows = []result.Row{row(quote(strings.Repeat("a", 90)), `"short enough"`, quote(strings.Repeat("東o\u0302", 20)))}
	want := "│ aaaaaaaaaaaaaaaa… │ short enough │ " + strings.Repeat("東o\u0302", 5) + "…  │"
	if got := lines(f.encode(format.Table, format.Options{Width: 56}))[3]; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestTableHoldsABoundedSample(t *testing.T) {
	for cell, most := range map[string]int{`"a"`: 1000, quote(strings.Repeat("a", 1<<19)): 2} {
		encoder, out := begin(format.Table, format.Options{}, column(result.Text).columns)
		must(encoder.Flush())
		held := 0
		for ; len(out.Bytes) == 0 && held <= most; held++ {
			must(encoder.Row(row(cell)))
		}
		if held != most {
			t.Errorf("cells of %d bytes: drawn after %d rows, want %d", len(cell), held, most)
		}
	}
}

func TestFlushDrawsHeldRows(t *testing.T) {
	encoder, out := begin(format.Table, format.Options{}, column(result.Text).columns)
	for _, word := range []string{"first", "second"} {
		must(encoder.Row(row(quote(word))))
		if must(encoder.Flush()); !strings.Contains(string(out.Bytes), word) {
			t.Fatalf("no %s row in\n%s", word, out.Bytes)
		}
	}
}

func counting(rows int) fixture {
	f := column(result.Int8)
	for i := range rows {
		f.rows = append(f.rows, row(fmt.Sprint(i*i)))
	}
	return f
}

func TestPipedTableIgnoresFlushAfterItsSample(t *testing.T) {
	f := counting(20_000)
	want := f.encode(format.Table, format.Options{})
	if got := f.encodeFlushing(format.Table, format.Options{}, func(row int) bool { return row >= 1000 && row%7 == 0 }); got != want {
		t.Error("Flush changed the table")
	}
	checkAligned(t, want)
	if got := headers(want); got != 2 {
		t.Errorf("growing from 6 digits to 9 took %d headers, want 2", got)
	}
}

func TestBurstAfterAnEarlyFlushCostsOneHeader(t *testing.T) {
	out := counting(900).encodeFlushing(format.Table, format.Options{}, func(row int) bool { return row == 0 })
	checkAligned(t, out)
	if got := headers(out); got != 2 {
		t.Errorf("got %d headers, want 2", got)
	}
}

func TestHugeCellDoesNotPadOtherRows(t *testing.T) {
	huge := strings.Repeat("x", 100_000)
	for _, at := range []int{0, 5, 1500} {
		for _, flushAfter := range []func(int) bool{always, func(int) bool { return false }} {
			f := column(result.Text, strings.Fields(strings.Repeat(`"a" `, 2000))...)
			f.rows[at] = row(quote(huge))
			out := f.encodeFlushing(format.Table, format.Options{}, flushAfter)
			if last := lines(out)[2003]; !strings.Contains(out, huge) || last != "│ a    │" {
				t.Errorf("huge cell in row %d: the last row is %.200q", at, last)
			}
		}
	}
}

func TestLongCell(t *testing.T) {
	letters := strings.Repeat("é", 3000)
	f := column(result.Text, quote(letters))
	for _, name := range format.Names {
		if !strings.Contains(f.encode(name, format.Options{}), letters) {
			t.Errorf("%s cuts a cell in a pipe", name)
		}
		out := f.encode(name, format.Options{Terminal: true, Width: 80})
		wantLetters, wantMarks := 3000, 0
		switch name {
		case format.Table:
			wantLetters, wantMarks = 75, 1
		case format.Vertical:
			wantLetters, wantMarks = 2048, 1
			if !strings.Contains(out, "(952 more characters)") {
				t.Errorf("vertical does not say how much it cut:\n%s", out)
			}
		}
		if got, marks := strings.Count(out, "é"), strings.Count(out, "…"); got != wantLetters || marks != wantMarks {
			t.Errorf("%s on a terminal has %d letters and %d marks, want %d and %d", name, got, marks, wantLetters, wantMarks)
		}
	}
	checkAligned(t, f.encode(format.Table, format.Options{}))

	out := column(result.Numeric, quote(strings.Repeat("7", 3000))).encode(format.Table, format.Options{Width: 80})
	if got := strings.Count(out, "7"); got != 3000 {
		t.Errorf("a number of 3000 digits shows %d", got)
	}
}

func TestVerticalWrapsWithoutLoss(t *testing.T) {
	for _, value := range awkwardTexts()[4000:5000] {
		cell := quote(strings.Repeat(value+" word", 4))
		var got strings.Builder
		for _, line := range lines(column(result.Text, cell).encode(format.Vertical, format.Options{Width: 30}))[1:] {
			_, part, _ := strings.Cut(line, "│ ")
			got.WriteString(part)
		}
		if want := format.Show(result.Cell(cell), result.Text).String(); got.String() != want {
			t.Fatalf("the lines join to %q, want %q", got.String(), want)
		}
	}
}

func TestSmallPipedTableAlignsItsLongCells(t *testing.T) {
	checkAligned(t, column(result.Text, `"a"`, quote(strings.Repeat("b", 400)), `"c"`).encode(format.Table, format.Options{}))
}

func TestHugeNamesShortenTheSample(t *testing.T) {
	var (
		columns []result.Column
		row     result.Row
	)
	for letter := 'a'; letter <= 'z'; letter++ {
		columns = append(columns, result.Column{Name: strings.Repeat(string(letter), 10_000), Type: result.Text})
		row = append(row, result.Cell("1"))
	}
	e, out := begin(format.Table, format.Options{Terminal: true, Width: 80}, columns)
	largest := 0
	for range 50 {
		must(e.Row(row))
		largest, out.Bytes = max(largest, len(out.Bytes)), nil
	}
	must(e.End(false))
	if largest = max(largest, len(out.Bytes)); largest > 2<<20 {
		t.Errorf("one call drew %d bytes", largest)
	}
}

func TestEncodersTakeResultsInTurn(t *testing.T) {
	for _, name := range format.Names {
		var out format.Buffer
		encoder, want := format.New(name, format.Options{Width: 40}, &out), ""
		for _, f := range goldenFixtures() {
			must(encoder.Begin(f.columns))
			for _, r := range f.rows {
				must(encoder.Row(r))
			}
			must(encoder.End(false))
			want += f.encode(name, format.Options{Width: 40})
		}
		if diff := cmp.Diff(want, string(out.Bytes)); diff != "" {
			t.Errorf("%s: -alone +in turn:\n%s", name, diff)
		}
	}
}
