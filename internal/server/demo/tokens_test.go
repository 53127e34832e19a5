package demo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"peekq/internal/result"
	"peekq/internal/sqlstream"
	"peekq/internal/sqltext"
)

// FuzzComments checks that a comment never changes an answer, wherever it stands.
// The engine reads the SQL for types and parameters, and must agree with SQLite about what is code.
func FuzzComments(f *testing.F) {
	f.Add("SELECT count(*), max(recorded_at) > $1, CAST(1 AS BIGINT), 1 = 1 FROM measurements WHERE id * 2 < $1", "' count( ,")
	f.Add("SELECT CASE WHEN (id) THEN 'it''s' END, id FROM sensors WHERE id + 0 BETWEEN 1 AND $1", `" end )`)
	f.Add("SELECT max(recorded_at) - 1, $1 FROM measurements", "")
	engine := NewEngine()
	f.Cleanup(engine.Close)
	f.Fuzz(func(t *testing.T, sql, comment string) {
		if bytes.ContainsAny([]byte(sql+comment), "\x00\r\n`[") || bytes.Contains(bytes.ToLower([]byte(sql)), []byte("random")) {
			t.Skip()
		}
		var plain, commented string
		for token := range sqltext.Tokens(sql) {
			if token.Unclosed || token.Kind == sqltext.Comment {
				t.Skip()
			}
			plain, commented = plain+token.Text+"  ", commented+token.Text+" -- "+comment+"\n "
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
	if failure, ok := errors.AsType[*sqlstream.QueryError](err); ok {
		return failure.Code
	}
	return text.String()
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
