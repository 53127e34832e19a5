package browse

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/jedib0t/go-pretty/v6/text"
	"github.com/rivo/uniseg"
	"pgregory.net/rapid"

	"peekq/internal/dev/property"
	"peekq/internal/output/format"
	"peekq/internal/result"
	"peekq/internal/result/value"
	"peekq/internal/term"
)

// driver works a model as Bubble Tea would, but runs each job to its end at once.
type driver struct {
	*model
	t interface {
		Helper()
		Fatalf(string, ...any)
	}
}

// newDriver returns a browser of provisional rows, each of which is its cells with | between them.
func newDriver(t *testing.T, columns []result.Column, rows ...string) driver {
	b := New(term.Stream{})
	_ = b.Begin(columns)
	d := driver{newModel(b, format.Options{ASCII: true}), t}
	d.width, d.height = 50, 10
	d.add(rows...)
	return d
}

func (d driver) add(rows ...string) {
	for _, cells := range rows {
		var row result.Row
		for cell := range strings.SplitSeq(cells, "|") {
			row = append(row, result.Cell(cell))
		}
		_ = d.source.Row(row)
	}
	d.send(nil)
}

func (d driver) end(isTruncated bool) {
	d.source.End(isTruncated)
	d.source.Finish("")
	d.send(nil)
}

func (d driver) send(msg tea.Msg) {
	d.receive()
	if _, cmd := d.Update(msg); cmd != nil && d.job != nil {
		d.send(cmd())
	}
	d.View()
}

func (d driver) keys(keys string) {
	for _, r := range keys {
		key := tea.KeyPressMsg{Code: r}
		if unicode.IsPrint(r) {
			key.Text = string(r)
		}
		d.send(key)
	}
}

func (d driver) screen() string { return text.StripEscape(d.View().Content) }

func (d driver) wantOnScreen(texts ...string) {
	d.t.Helper()
	for _, want := range texts {
		if !strings.Contains(d.screen(), want) {
			d.t.Fatalf("no %q in\n%s", want, d.screen())
		}
	}
}

// wantAfter presses keys, and checks the cell that the cursor is then on.
func (d driver) wantAfter(keys, want string) {
	d.t.Helper()
	d.keys(keys)
	if got, _ := d.sheet().current(); string(got) != want {
		d.t.Fatalf("after %q the cursor is on %s, want %s, in\n%s", keys, got, want, d.screen())
	}
}

func cities(t *testing.T) driver {
	return newDriver(t, []result.Column{{Name: "id", Type: result.Int4}, {Name: "city", Type: result.Text}, {Name: "total", Type: result.Numeric}},
		`1|"Lyon"|"9.5"`, `2|"ZÜRICH"|null`, `3|"Zürich"|"100"`, `4|"lyon"|"-20"`)
}

func TestAnUnknownTypeCostsNoRoom(t *testing.T) {
	const enum = 16389
	d := newDriver(t, []result.Column{{Name: "a", Type: enum}, {Name: "b", Type: enum}}, `"paid"|"waiting for stock"`)
	d.wantOnScreen(" a    | b ", "\n      | type 16389 ", " paid | waiting for stock")
}

func TestHeaderAndFirstColumnStayPut(t *testing.T) {
	var columns []result.Column
	for c := range 30 {
		columns = append(columns, result.Column{Name: fmt.Sprint("col_", c), Type: result.Int4})
	}
	d := newDriver(t, columns)
	for r := range 200 {
		var cells []string
		for c := range columns {
			cells = append(cells, fmt.Sprint(r*100+c))
		}
		d.add(strings.Join(cells, "|"))
	}
	d.wantAfter("G$", "19929")
	d.wantOnScreen(" col_0 | col_26 |", "-------+<---", " 19900 |  19926 |", "19929", "row 200")
	d.wantAfter("bkh", "19328")
	d.wantAfter("g0 l", "501")
	d.send(tea.MouseWheelMsg{Button: tea.MouseWheelDown})
	d.send(tea.MouseWheelMsg{Button: tea.MouseWheelDown, Mod: tea.ModShift})
	d.wantAfter("", "802")
	d.send(tea.MouseClickMsg{X: 25, Y: 4})
	d.wantAfter("", "903")
}

func TestSortFilterFindAndHide(t *testing.T) {
	d := cities(t)
	d.end(false)
	d.wantAfter("$s", `"-20"`)
	d.wantAfter("j", `"9.5"`)
	d.wantAfter("s", `"100"`)
	d.wantAfter("G", "null")
	d.wantOnScreen("total v", "\n sorted by total, descending")
	d.wantAfter("&züx\x7f\r", `"100"`)
	d.wantOnScreen(`2 rows with "zü"`)
	d.wantAfter("\x1b\x1b", `"100"`)
	d.wantAfter("g0", "1")
	d.wantAfter("/lyon\r", `"Lyon"`)
	d.wantAfter("n", `"lyon"`)
	d.wantAfter("n", `"Lyon"`)
	d.wantOnScreen("the other end")
	d.wantAfter("N", `"lyon"`)
	d.wantAfter("/Zü\r", `"Zürich"`)
	d.wantAfter("-n", `"100"`)
	d.wantOnScreen("not found: Zü", "1 hidden")
	d.wantAfter("--", "3")
	d.wantAfter("+/NULL\r", "null")
	d.wantAfter("&nowhere\r\rysn-", "")
}

func TestMixedColumnSortsNumbersByValue(t *testing.T) {
	d := newDriver(t, []result.Column{{Name: "max", Type: result.Mixed}}, `"pro"`, "10", "9")
	d.wantAfter("s", "9")
	d.wantAfter("G", `"pro"`)
}

func TestPartIsNeverPassedOffAsWhole(t *testing.T) {
	d := cities(t)
	d.wantAfter("$s", `"-20"`)
	d.wantOnScreen("PROVISIONAL: 4 rows so far", "covers only these 4 rows: sorted by total")
	d.add(`5|"Oslo"|"-21"`)
	d.wantAfter("", `"-21"`)
	d.end(true)
	d.wantOnScreen("TRUNCATED at 5 rows", "covers only these 5 rows")
	d.keys("\x1b&Oslo\r")
	d.wantOnScreen("covers only these 5 rows: 1 row with")
	d.keys("/Rome\r")
	d.wantOnScreen("not found in these rows")

	d = cities(t)
	d.source.Finish("timed out")
	d.keys("y")
	d.wantOnScreen("VOID: timed out", "not copied")
}

func TestSeveralResults(t *testing.T) {
	d := cities(t)
	d.source.End(false)
	_ = d.source.Begin([]result.Column{{Name: "second"}})
	d.add(`"b"`)
	d.source.Finish("the query failed")
	d.width = 80
	d.wantAfter("j", "2")
	d.wantOnScreen(" 4 rows | result 1 of 2 (Tab) | then: the query failed")
	d.wantAfter("\t", `"b"`)
	d.wantOnScreen("VOID")
	d.wantAfter("\t", "2")
}

func TestWholeCell(t *testing.T) {
	d := newDriver(t, []result.Column{{Name: "note", Type: result.Text}, {Name: "doc", Type: result.JSONB}},
		`"one\n\nthree\u001b[2J `+strings.Repeat("word ", 100)+`end"|{"n":81234567890123457,"a":[]}`)
	d.keys("\r")
	d.wantOnScreen(" one\n \n three\\u001b[2J word")
	d.keys("G")
	d.wantOnScreen("word end\n")
	d.keys("ql\r")
	d.wantOnScreen("doc (jsonb)", " {\n   \"n\": 81234567890123457,\n   \"a\": []\n }\n")
}

func FuzzIndent(f *testing.F) {
	for _, seed := range []string{`1`, `"a:b"`, `[]`, `[[],{},[[1]],"]"]`, `{"a\\":{"\":":[null,{}]},"":"{,"}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var compact, want bytes.Buffer
		if json.Compact(&compact, data) != nil || term.IndexHidden(compact.Bytes()) >= 0 {
			return
		}
		_ = json.Indent(&want, compact.Bytes(), "", "  ")
		r := reader{text: compact.Bytes(), isJSON: true}
		r.breakUpTo(far, far)
		var got []string
		for _, line := range r.lines {
			got = append(got, strings.Repeat(" ", line.indent)+string(line.text))
		}
		if strings.Join(got, "\n") != want.String() {
			t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), &want)
		}
	})
}

func TestSortAgreesWithCompare(t *testing.T) {
	long := strings.Repeat("x", 300)
	cells := map[result.TypeID][]string{
		result.Text:    {`""`, `"a"`, `"a\u0000"`, `"abcdefg"`, `"abcdefgh"`, `"abcdefghi"`, `"` + long + `b"`, `"` + long + `a"`, `"é"`, `null`},
		result.Numeric: {`"1.0"`, `1`, `"-1"`, `"10"`, `"9"`, `"NaN"`, `"81234567890123457"`, `"81234567890123456"`, `null`},
	}
	property.Check(t, 100, func(t *rapid.T) {
		typ, by := rapid.SampledFrom([]result.TypeID{result.Text, result.Numeric}).Draw(t, "type"), rapid.SampledFrom([]direction{ascending, descending}).Draw(t, "by")
		table := result.Table{Columns: []result.Column{{Type: typ}}}
		var want []int32
		size := rapid.IntRange(0, 300).Draw(t, "size")
		for i, cell := range rapid.SliceOfN(rapid.SampledFrom(cells[typ]), size, size).Draw(t, "cells") {
			_, want = table.Row(result.Row{result.Cell(cell)}), append(want, int32(i))
		}
		slices.SortStableFunc(want, func(i, j int32) int {
			a, b := table.At(int(i), nil)[0], table.At(int(j), nil)[0]
			if by == descending && !a.IsNull() && !b.IsNull() {
				a, b = b, a
			}
			return value.Compare(a, b, typ)
		})
		if got := arrange(t.Context(), &table, arrangement{sort: sorting{0, by}}).rows; !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestAnyKeysOnAnyScreen(outer *testing.T) {
	cell := rapid.SampledFrom([]string{`null`, `""`, `-12345678901234567890.5`, `"\u001b[2J\n"`, `{"a":[1]}`, `"` + strings.Repeat("東京", 400) + `"`})
	property.Check(outer, 100, func(t *rapid.T) {
		columns := make([]result.Column, rapid.IntRange(0, 6).Draw(t, "columns"))
		for i := range columns {
			columns[i].Name = rapid.SampledFrom([]string{"", "a", "\x1b[2J", strings.Repeat("東", 40)}).Draw(t, "name")
			columns[i].Type = rapid.SampledFrom([]result.TypeID{result.Text, result.Numeric, result.JSONB}).Draw(t, "type")
		}
		d := newDriver(outer, columns)
		d.t, d.style = t, format.Options{Color: true}
		for range rapid.IntRange(1, 25).Draw(t, "steps") {
			switch key := rapid.SampledFrom([]rune("jkhlgG$0 bs-+/&nN?y東\r\r\x1b\tRRRWW")).Draw(t, "key"); {
			case key == 'R' && len(columns) > 0:
				d.add(strings.Join(rapid.SliceOfN(cell, len(columns), len(columns)).Draw(t, "row"), "|"))
			case key == 'W':
				d.send(tea.WindowSizeMsg{Width: rapid.IntRange(1, 120).Draw(t, "width"), Height: rapid.IntRange(1, 30).Draw(t, "height")})
			default:
				d.keys(string(key))
			}
			lines := strings.Split(d.screen(), "\n")
			widest := uniseg.StringWidth(slices.MaxFunc(lines, func(a, b string) int { return cmp.Compare(uniseg.StringWidth(a), uniseg.StringWidth(b)) }))
			if len(lines) != d.height || widest > max(d.width, 2) || strings.Contains(d.View().Content, "\x1b[2J") {
				t.Fatalf("at %d by %d:\n%s", d.width, d.height, d.screen())
			}
			s := d.sheet()
			cursorShows := slices.ContainsFunc(s.slots, func(slot slot) bool { return slot.position == s.column })
			if d.reader == nil && d.width >= 12 && len(columns) > 0 && !cursorShows {
				t.Fatalf("column %d is not on the screen:\n%s", s.column, d.screen())
			}
		}
	})
}
