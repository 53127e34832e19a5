package demo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"peekq/internal/result"
	"peekq/internal/server"
	"peekq/internal/sqlstream"
	"peekq/internal/sqltext"
)

// FuzzTranslation checks that no SQL breaks the translation, that an error's
// position lies in the SQL, and that comments never change an answer.
func FuzzTranslation(f *testing.F) {
	f.Add("SELECT count(*), max(recorded_at) > $1, CAST(1 AS BIGINT), 1 = 1 FROM measurements WHERE id * 2 < $1", "' count( ,")
	f.Add("SELECT CASE WHEN (id) THEN E'it\\'s' END, id::text, installed_at::date - 1 FROM sensors WHERE id + 0 IN (1, $1)", `" end )`)
	f.Add("SELECT max(recorded_at) - interval '1 day', extract(hour FROM max(recorded_at)), $1 FROM measurements", "")
	for _, broken := range []string{"CAST(AS date), CAST()", "::int", "1::numeric()", ". :: a", "over (), filter ()", "extract(), 1 = ANY() IN () end ) (", "CAST(date)", ", AS", "a.::int", "() . a",
		"1 /", "/ 1", "1 || -", "|| a.", "not ilike", "a ilike", "concat(,), nullif(,), coalesce(order)", "1 order by ,", "CAST(AS text)", "1 / f() over",
		"-> 1", "a ->> -", "json_agg", "json_agg() filter", "round(,)", "sum(distinct)", "format()", "substring(from)", "CASE WHEN THEN ELSE END", "id FROM sensors GROUP BY",
		"'a' ~ '[[:w:]\\'", "1::numeric(,)", "'1' = 1 -", "percentile_disc() within group (order by)"} {
		f.Add("SELECT "+broken, "")
	}
	engine := NewEngine()
	f.Cleanup(engine.Close)
	f.Fuzz(func(t *testing.T, sql, comment string) {
		answer(t, engine, sql)
		lower := strings.ToLower(sql)
		if strings.ContainsAny(sql+comment, "\x00\r\n`[") || strings.Contains(lower, "random") || strings.Contains(lower, "now") || strings.Contains(lower, "time") {
			return
		}
		var plain, commented string
		for token := range sqltext.Tokens(sql) {
			if token.Unclosed || token.Kind == sqltext.Comment {
				return
			}
			plain, commented = plain+token.Text+" ", commented+token.Text+" /**/ -- "+comment+"\r"
		}
		if want, got := answer(t, engine, plain), answer(t, engine, commented); got != want {
			t.Errorf("%q gave %s, but with comments %s", plain, want, got)
		}
	})
}

// answer returns a statement's types and first rows, or the code of its error.
func answer(t *testing.T, engine *Engine, sql string) string {
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
	defer cancel()
	session, err := engine.Open(ctx, "")
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	var text transcript
	err = session.Query(ctx, sqlstream.Request{SQL: sql, Params: []byte(`["5"]`), Limit: 3}, &text)
	if ctx.Err() != nil {
		t.Skip()
	}
	failure, ok := errors.AsType[*sqlstream.QueryError](err)
	if !ok {
		return text.String()
	}
	if failure.Code == server.CodeInternal || failure.Position > sqltext.Position(sql, len(sql)) {
		t.Errorf("%q: %v, at %d", sql, failure, failure.Position)
	}
	return failure.Code
}

type transcript struct{ bytes.Buffer }

func (t *transcript) Begin(columns []result.Column) error {
	for _, column := range columns {
		fmt.Fprint(t, column.Type, " ")
	}
	return nil
}

func (t *transcript) Row(row result.Row) error {
	_, err := fmt.Fprintf(t, "%s", row)
	return err
}
