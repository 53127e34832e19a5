package grid_test

import (
	"strings"
	"testing"

	"github.com/jedib0t/go-pretty/v6/text"

	"peekq/internal/output/grid"
)

func TestGridRefitsAsRowsAreMeasured(t *testing.T) {
	g := grid.New([]grid.Heading{{Name: grid.Label("city", 0)}}, grid.Options{Width: 14, ASCII: true, Color: true})
	fields := []grid.Field{grid.Label("Clermont\nFerrand", text.FgGreen)}
	if g.Measure(fields); !g.Fit() || g.Width() != 14 {
		t.Fatalf("the grid takes %d columns, want 14", g.Width())
	}
	if got := string(g.AppendRow(nil, fields)); !strings.Contains(got, text.FgGreen.EscapeSeq()+`Clermont\`+text.EscapeReset) {
		t.Errorf("got %q", got)
	}
	if g.Measure([]grid.Field{{Width: 11, Whole: true}}); g.Fit() || g.Width() != 14 {
		t.Errorf("a number that cannot fit left the grid at %d columns", g.Width())
	}
}
