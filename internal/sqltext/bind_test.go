package sqltext

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func isSet(name string) bool { return name == "a" || name == "day" }

func TestBind(t *testing.T) {
	for sql, want := range map[string]string{
		`select :a, :'day', :a`:                        `select $1, $2, $1`,
		`select $3 + :a + $3 limit:a`:                  `select $1 + $2 + $1 limit $2`,
		`select date :'day', :day::date`:               `select $1::date, $1::date`,
		`select x::a, ':a', $$:a$$, ":a" /* :a */`:     `select x::a, ':a', $$:a$$, ":a" /* :a */`,
		"select :b, :ab, :A, : a, arr[lo:hi] -- :a\n1": "select :b, :ab, :A, : a, arr[lo:hi] -- :a\n1",
	} {
		if got := Bind(sql, isSet).SQL; got != want {
			t.Errorf("%s: want %s, got %s", sql, want, got)
		}
	}
}

func FuzzBind(f *testing.F) {
	f.Add("select :'a'x, $2, date :day from t where y=:a")
	f.Fuzz(func(t *testing.T, sql string) {
		bound := Bind(sql, isSet)
		// The parameters that a server will see are those of Sources, with no gap.
		var seen []int
		for p := range Placeholders(bound.SQL) {
			if p.Number > 0 && !slices.Contains(seen, p.Number) {
				seen = append(seen, p.Number)
			}
		}
		if len(seen) != len(bound.Sources) || !slices.IsSorted(seen) {
			t.Fatalf("%q became %q, with the parameters %v for %v", sql, bound.SQL, seen, bound.Sources)
		}
		// A string or comment is untouched, and can be found again.
		for token := range Tokens(bound.SQL) {
			if (token.Kind == String || token.Kind == Comment) && !strings.HasPrefix(sql[bound.SourceOffset(token.Offset):], token.Text) {
				t.Fatal(fmt.Sprintf("%q became %q, and", sql, bound.SQL), token.Text, "was not in it")
			}
		}
	})
}
