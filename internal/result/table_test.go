package result

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"peekq/internal/dev/property"

	"pgregory.net/rapid"
)

func sameRow(a, b Row) bool {
	return slices.EqualFunc(a, b, func(a, b Cell) bool { return bytes.Equal(a, b) })
}

// The sizes reach past a chunk's, and past what one byte of length can say.
func TestTableGivesBackItsRows(t *testing.T) {
	property.Check(t, 100, func(t *rapid.T) {
		columns := make([]Column, rapid.IntRange(0, 4).Draw(t, "width"))
		var table, copied Table
		var want []Row
		_ = table.Begin(columns)
		for i := range rapid.IntRange(0, 30).Draw(t, "rows") {
			var row Row
			for range columns {
				size := rapid.SampledFrom([]int{0, 1, 125, 126, 5000, 20_000}).Draw(t, "size")
				row = append(row, AppendString(nil, strings.Repeat(string(rune('a'+i%26)), size)))
			}
			want = append(want, row)
			_ = table.Row(row)
		}
		snapshot := table
		_ = table.Row(TextsOrNulls(make([]string, len(columns))...))
		if err := Copy(&copied, snapshot.Rows()); err != nil || copied.Len() != len(want) {
			t.Fatalf("copied %d rows of %d: %v", copied.Len(), len(want), err)
		}
		for i, row := range copied.All() {
			if !sameRow(row, want[i]) {
				t.Fatalf("row %d: want %.20q, got %.20q", i, want[i], row)
			}
		}
	})
}

func TestTableGrowsInLargeSteps(t *testing.T) {
	var table Table
	for range 100_000 {
		table.Add(Row{Cell(`"BOOK-1"`), Cell("1"), Cell("2"), Cell("3")})
	}
	if len(table.chunks) > 20 {
		t.Errorf("%d chunks", len(table.chunks))
	}
}
