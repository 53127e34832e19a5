package live

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/hinshun/vt10x"

	"peekq/internal/output/format"
	"peekq/internal/result"
	"peekq/internal/term"
)

// rows is a Source of a key and two measures, each row as cells between bars.
type rows []string

func (r *rows) Columns() []result.Column {
	return []result.Column{{Name: "Key", Type: result.Text}, {Name: "A", Type: result.Float8}, {Name: "B", Type: result.Int8}}
}

func (r *rows) Len() int { return len(*r) }

func (r *rows) Top(n int) (ids []int32) {
	for id := range min(n, len(*r)) {
		ids = append(ids, int32(id))
	}
	return ids
}

func (r *rows) Row(id int32, dst result.Row) { copy(dst, cells((*r)[id])) }

func cells(text string) (row result.Row) {
	for cell := range strings.SplitSeq(text, "|") {
		row = append(row, result.Cell(cell))
	}
	return row
}

func newTable(source *rows) *Table {
	t := NewTable("Risk", source, 2)
	t.Updated("epoch 1 on master", t.started)
	return t
}

func change(t *Table, id int32, row string) {
	source := *t.source.(*rows)
	t.Updated("epoch 2 on master", t.started)
	t.Record(id, cells(source[id])[1:], cells(row)[1:])
	source[id] = row
}

func draw(width, height int, age time.Duration, tables ...*Table) string {
	return string(bytes.Join(frame(tables, height, format.Options{Width: width}, tables[0].started.Add(age)), []byte("\n")))
}

func TestFrame(t *testing.T) {
	table := newTable(&rows{`"a\u001b"|1|5`, `null|10.25|`, `"c"|3|null`, `"d"|4|4`})
	change(table, 0, `"a\u001b"|8|5`)
	change(table, 0, `"a\u001b"|4.5|6`)
	change(table, 2, `"c"|3|7`)
	if diff := cmp.Diff(`╭───────────┬─────────┬─────┬────────────╮
│ Key       │     A   │ B   │ A trend    │
├───────────┼─────────┼─────┼────────────┤
│ "a\u001b" │  4.5  ▼ │ 6 ▲ │ ▁█▅        │
│ NULL      │ 10.25   │     │ ▄          │
│ c         │  3      │ 7 • │ ▄          │
╰───────────┴─────────┴─────┴────────────╯
Risk · 4 rows, 1 not shown · epoch 2 on master · 0s ago`, draw(80, 8, 0, table)); diff != "" {
		t.Error(diff)
	}
	table.Stale(errors.New("lost\x1b[2J"))
	later := draw(100, 9, 3*time.Second, table)
	if strings.ContainsAny(later, "▲▼•\x1b") || !strings.HasSuffix(later, `STALE · Risk · 4 rows · epoch 2 on master · 3s ago · lost\u001b[2J`) {
		t.Errorf("got\n%s", later)
	}
}

func TestStatusOfANarrowWindow(t *testing.T) {
	table := newTable(&rows{`"a"|123456789.125|123456789012345678`, `"b"|1|2`})
	table.Breaches, table.Target = 12, "demo"
	const want = "╯\n12 BREACHES · Risk · 2 rows, 1 not shown\n1 column not shown · epoch 1 on master …"
	if got := draw(40, 7, 0, table); !strings.HasSuffix(got, want) {
		t.Errorf("got\n%s", got)
	}
}

func TestEmptyTables(t *testing.T) {
	table := newTable(&rows{})
	table.Filter = " where Desk=FX"
	if got := draw(80, 9, 0, table); !strings.Contains(got, "Risk · 0 rows where Desk=FX · ") {
		t.Errorf("got\n%s", got)
	}
	table.measures = 0 // as in a recording whose only view has no columns
	if got := draw(80, 9, 0, table); strings.Contains(got, "trend") {
		t.Errorf("got\n%s", got)
	}
}

func TestFrameFitsEveryWindow(t *testing.T) {
	long := &rows{`"東京` + strings.Repeat("é", 5000) + `"|123456789.125|1`, `"b"|"NaN"|[1,2]`}
	for width := 1; width < 70; width++ {
		for height := 1; height < 16; height += 2 {
			lines := strings.Split(draw(width, height, 0, newTable(long), newTable(&rows{})), "\n")
			for _, line := range lines {
				if term.Width(line) > width || len(lines) > height {
					t.Fatalf("%d by %d:\n%s", width, height, strings.Join(lines, "\n"))
				}
			}
		}
	}
	if got := draw(36, 9, 0, newTable(long)); !strings.Contains(got, "1 column not shown") {
		t.Errorf("got\n%s", got)
	}
}

func TestScreenWritesOnlyWhatChanged(t *testing.T) {
	const width, height = 42, 12
	source := &rows{`"steady"|1|1`, `"moving"|2|2`, `"going"|3|3`}
	table, emulator := newTable(source), vt10x.New(vt10x.WithSize(width, height))
	var written bytes.Buffer
	s := &Screen{tables: []*Table{table}, terminal: Terminal{Out: io.MultiWriter(emulator, &written), Size: func() (int, int) { return width, height }}}
	step := func(age time.Duration) {
		written.Reset()
		if err := s.tick(table.started.Add(age)); err != nil {
			t.Fatal(err)
		}
		var shown strings.Builder
		for line := range strings.Lines(emulator.String()) {
			fmt.Fprintln(&shown, strings.TrimRight(line, " \n"))
		}
		if diff := cmp.Diff(draw(width, height-1, age, table), strings.TrimSpace(shown.String())); diff != "" {
			t.Error(diff)
		}
	}
	step(0)
	s.Change(func() {
		change(table, 1, `"moving"|7|2`)
		*source = (*source)[:2]
	})
	if step(frameGap); strings.Contains(written.String(), "steady") || strings.Contains(written.String(), "\x1b[2J") {
		t.Errorf("redrew too much: %q", written.String())
	}
	if step(frameGap + idleGap); written.Len() > 0 {
		t.Errorf("nothing changed, yet it wrote %q", written.String())
	}
}
