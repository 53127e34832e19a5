package demo

import (
	"strings"
	"testing"
)

func FuzzReadingSQL(f *testing.F) {
	f.Add("SELECT *, CASE WHEN (a) THEN 'it''s' END AS x, max(recorded_at) - 1 /* c */ FROM [t] -- d", uint8(3))
	f.Add("SELECT , CAST() AS ) end (", uint8(1))
	f.Fuzz(func(t *testing.T, sql string, columns uint8) {
		statement := tokenize(sql)
		_ = checkDialect(statement, sql) // it must not panic
		if got := len(integerTypes(statement, int(columns))); got != int(columns) {
			t.Errorf("got %d types for %d columns", got, columns)
		}
		plain := func(sql string) string { return strings.ReplaceAll(sql, keepInstants, "") }
		if got := withInstants(statement, sql); plain(got) != plain(sql) {
			t.Errorf("rewritten as %q", got)
		}
	})
}
