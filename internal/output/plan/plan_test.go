package plan_test

import (
	"strings"
	"testing"

	"peekq/internal/output/plan"
)

// marks spells colours as <red ...> and <yellow ...>.
var marks = strings.NewReplacer("\x1b[31m", "<red ", "\x1b[33m", "<yellow ", "\x1b[0m", ">")

var plans = map[string]string{
	"a node's time is its own, over all its loops": `Nested Loop  (cost=0.29..900.00 <yellow rows=1> width=8) (actual time=0.1..100.0 <yellow rows=500> loops=1)
  ->  Seq Scan on a  (cost=0.00..5.00 rows=400 width=4) (actual time=0.0..2.0 rows=500 loops=1)
        Filter: (note <> '  (cost=1..2 rows=1) (actual time=0..999 rows=99 loops=1)')
  ->  <red Index Scan using b_pkey on b>  (cost=0.29..1.00 rows=1 width=4) (actual <red time=0.19..0.19> rows=1 loops=500)
  ->  Seq Scan on c  (cost=0.00..800.00 rows=5000 width=4) (never executed)
Execution Time: 100.2 ms
Colours: <red slowest nodes>; <yellow worst row estimates>
`,
	"workers run side by side": `<red Gather>  (cost=0.00..10.00 rows=30 width=4) (actual <red time=1.0..100.0> rows=30 loops=1)
  Workers Launched: 2
  ->  <red Parallel Seq Scan on a>  (cost=0.00..9.00 rows=12 width=4) (actual <red time=0.0..40.0> rows=10.33 loops=3)
Colours: <red slowest nodes>
`,
	"a limit stops a scan early, but not the input of a sort": `Limit  (cost=0.00..1.00 rows=5 width=4) (actual time=9.9..10.0 rows=5 loops=1)
  ->  Sort  (cost=0.00..90.00 rows=9000 width=4) (actual time=9.9..9.9 rows=5 loops=1)
        ->  <red Seq Scan on a>  (cost=0.00..80.00 <yellow rows=9000> width=4) (actual <red time=0.0..9.5> <yellow rows=20> loops=1)
Colours: <red slowest nodes>; <yellow worst row estimates>
`,
	"a wrong estimate counts most where it begins": `Result  (cost=0.00..0.00 <yellow rows=1> width=4) (actual <yellow rows=900> loops=1)
  ->  Append  (cost=0.00..0.00 rows=1 width=4) (actual rows=900 loops=1)
        ->  Seq Scan on a  (cost=0.00..0.00 <yellow rows=1> width=4) (actual <yellow rows=880> loops=1)
        ->  Seq Scan on b  (cost=0.00..0.00 <yellow rows=1> width=4) (actual <yellow rows=20> loops=1)
Colours: <yellow worst row estimates>
`,
	"without times, costs": `Aggregate  (cost=100.00..100.01 rows=1 width=8)
  ->  <red Seq Scan on a>  (<red cost=0.00..95.00> rows=2000 width=0)
Colours: <red costliest nodes, by estimate>
`,
	"one node":        "Seq Scan on a  (cost=0.00..95.00 rows=2000 width=0)\n",
	"without figures": "Aggregate\n  ->  Seq Scan on a\n",
	"another format":  "- Plan: \n    Node Type: \"Result\"\n    Total Cost: 0.01\n",
}

// unmarked returns a plan of plans as PostgreSQL sends it.
func unmarked(marked string) string {
	text, _, _ := strings.Cut(marked, "Colours: ")
	for _, opening := range []string{"<red ", "<yellow "} {
		for strings.Contains(text, opening) {
			before, rest, _ := strings.Cut(text, opening)
			text = before + strings.Replace(rest, ">", "", 1)
		}
	}
	return text
}

func TestColours(t *testing.T) {
	for name, want := range plans {
		if got := marks.Replace(string(plan.AppendColored(nil, []byte(unmarked(want))))); got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, want)
		}
	}
}

// FuzzPlan wants colours to change nothing of the text.
func FuzzPlan(f *testing.F) {
	for _, marked := range plans {
		f.Add(unmarked(marked))
	}
	plain := strings.NewReplacer("\x1b[31m", "", "\x1b[33m", "", "\x1b[0m", "")
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ReplaceAll(text, "\x1b", "") // as its caller does
		legend, kept := strings.CutPrefix(plain.Replace(string(plan.AppendColored(nil, []byte(text)))), text)
		if !kept || legend != "" && !strings.HasPrefix(legend, "Colours: ") {
			t.Errorf("%q became %q", text, legend)
		}
	})
}
