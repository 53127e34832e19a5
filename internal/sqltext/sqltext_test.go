package sqltext_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5/pgconn"
	"pgregory.net/rapid"

	"peekq/internal/dev/pgtest"
	"peekq/internal/dev/property"
	"peekq/internal/sqltext"
	"peekq/internal/term"
)

func TestTokens(t *testing.T) {
	// Each token is written as the initial of its kind, a colon and its text; ! marks an unclosed one.
	for sql, want := range map[string]string{
		`select $q$a;b$q$, E'\';' /* ; /* ; */ */ -- ;`: `W:select S:$q$a;b$q$ P:, S:E'\';' C:/* ; /* ; */ */ C:-- ;`,
		`a$b$ $1$2 $ $x \d`:                             `W:a$b$ $:$1 $:$2 P:$ P:$ W:x P:\ W:d`,
		`U&'a''b' u&"a""b" u&x 'a\' né'x'`:              `S:U&'a''b' Q:u&"a""b" W:u O:& W:x S:'a\' W:né S:'x'`,
		"a -- b\rc":                                     "W:a C:-- b W:c",
		"E'a' -- b\n'\\'' 'c'":                          "S:E'a' -- b\n'\\'' S:'c'",
		"1_000 .5 1.e-3 0x1F 1e t.c":                    "N:1_000 N:.5 N:1.e-3 N:0x1F N:1 W:e W:t P:. W:c",
		"a=-1 @- b->>'c'::int */**/ <--":                "W:a O:= O:- N:1 O:@- W:b O:->> S:'c' P::: W:int O:* C:/**/ O:< C:--",
		"a 'b;":                                         "W:a S:'b;!",
		`E'b\'`:                                         `S:E'b\'!`,
		`"b""`:                                          `Q:"b""!`,
		"$a$ $A$":                                       "S:$a$ $A$!",
		"/*/ /* */":                                     "C:/*/ /* */!",
	} {
		var got []string
		for token := range sqltext.Tokens(sql) {
			text := fmt.Sprintf("%c:%s", " WQSN$OCP"[token.Kind], token.Text)
			if token.Unclosed {
				text += "!"
			}
			got = append(got, text)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q:\ngot  %q\nwant %q", sql, strings.Join(got, " "), want)
		}
	}
}

func TestSplit(t *testing.T) {
	got := sqltext.Split(";-- daily\r\nselect 1 -- one\r; /* none */ ;\n\n select 2; /* open")
	want := []sqltext.Statement{
		{SQL: "-- daily\r\nselect 1", Offset: 1, Line: 1, Ended: true},
		{SQL: "select 2", Offset: 44, Line: 5, Ended: true},
		{SQL: "/* open", Offset: 54, Line: 5},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// PostgreSQL splits a script itself when it gets it whole, and so is the judge.
func TestAgainstPostgreSQL(t *testing.T) {
	conn, err := pgconn.Connect(t.Context(), pgtest.New(t).DSN(pgtest.Reader))
	pgtest.Require(t, err)
	defer func() { _ = conn.Close(t.Context()) }()

	property.Check(t, 100, func(r *rapid.T) {
		pieces := func(label string, pieces ...string) string {
			return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 4).Draw(r, label), "")
		}
		gap := func() string {
			return " " + pieces("gap", "\n", "\r", "\t", "\f", "--;'\n", "--;$$\r", "/*;'*/", "/*/*;*/;\"*/", "/*--*/", "--/*\n")
		}
		inside := func(more ...string) string {
			return pieces("inside", append(more, ";", "--", "/*", "*/", "\n", "é", " ")...)
		}
		var script string
		for range rapid.IntRange(1, 4).Draw(r, "statements") {
			script += gap() + "SELECT" + gap() + rapid.SampledFrom([]string{
				"'" + inside("''", `\`, `"`, "$$") + "'",
				"e'" + inside("''", `\'`, `\\`) + "'\n'" + inside(`\'`) + "'",
				"U&'" + inside("''", `\\`) + "'",
				"$$" + inside("'", "$a ", `\`) + "$$",
				"$é$" + inside("'", "$$", "$e$") + "$é$",
				`1 AS "a` + inside(`""`, "'", `\`) + `"`,
				"2 AS a$$", "3 AS a$b$", "4*/*;*/5", "6+--;\n7", `name'\'`,
			}).Draw(r, "value") + gap() + ";"
		}
		script += gap()
		whole, err := conn.Exec(t.Context(), script).ReadAll()
		statements := sqltext.Split(script)
		if err != nil || len(statements) != len(whole) {
			r.Fatalf("%q: PostgreSQL ran %d statements (%v), got %+v", script, len(whole), err, statements)
		}
		for i, statement := range statements {
			alone := conn.ExecParams(t.Context(), statement.SQL, nil, nil, nil, nil).Read()
			if alone.Err != nil || !cmp.Equal(alone.Rows, whole[i].Rows) {
				r.Fatalf("%q of %q: got %q (%v), want %q", statement.SQL, script, alone.Rows, alone.Err, whole[i].Rows)
			}
		}
	})

	t.Run("definitions", func(t *testing.T) {
		const script = `CREATE TEMP TABLE t (n int); CREATE RULE r AS ON UPDATE TO t DO (SELECT 1; SELECT 2);
			CREATE FUNCTION pg_temp.f() RETURNS int BEGIN ATOMIC SELECT CASE WHEN true THEN 1 END; SELECT 2; END; SELECT 3`
		if whole, err := conn.Exec(t.Context(), script).ReadAll(); err != nil || len(sqltext.Split(script)) != 4 || len(whole) != 4 {
			t.Errorf("PostgreSQL ran %d statements (%v), got %+v", len(whole), err, sqltext.Split(script))
		}
	})

	t.Run("keywords", func(t *testing.T) {
		got := conn.ExecParams(t.Context(), "SELECT word, quote_ident(word), catcode IN ('R', 'T') FROM pg_get_keywords()", nil, nil, nil, nil).Read()
		pgtest.Require(t, got.Err)
		for _, row := range got.Rows {
			word := string(row[0])
			if string(row[1]) != word && sqltext.QuoteNameIfNeeded(word) == word || string(row[2]) == "t" && !sqltext.IsReserved(strings.ToUpper(word)) {
				t.Errorf("%s is restricted", word)
			}
		}
	})

	t.Run("names", func(t *testing.T) {
		for _, written := range []string{"Film", "ÉTÉ", "été", `"Order Lines"`, `"a""b"`, "a$1", `"1a"`, `"order"`} {
			name := sqltext.FirstWord(written).Name()
			for _, sql := range []string{"SELECT 1 AS " + written, "SELECT * FROM abs(1) t(" + sqltext.QuoteNameIfNeeded(name) + ")"} {
				got := conn.ExecParams(t.Context(), sql, nil, nil, nil, nil).Read()
				if got.Err != nil || got.FieldDescriptions[0].Name != name {
					t.Errorf("%s: got %v (%v), want %s", sql, got.FieldDescriptions, got.Err, name)
				}
			}
		}
	})
}

func TestTableNames(t *testing.T) {
	for text, want := range map[string]string{
		"Film": "film", ` Sales . "Order Lines";`: `sales."Order Lines"`, "order": `"order"`, "name": "name", `"a.b"`: `"a.b"`,
		"select": "", "select 1": "", "TABLE film": "", "a.": "", ".a": "", "a.b.c": "", `"open`: "", `""`: "", "": "", "a-b": "",
	} {
		if name, ok := sqltext.ParseTableName(text); ok != (want != "") || ok && name.String() != want {
			t.Errorf("%q: got %v, %v; want %q", text, name, ok, want)
		}
	}
}

func TestSubquery(t *testing.T) {
	if got, err := sqltext.Subquery("select ')' -- one\n; -- two"); got != "(\nselect ')'\n)" {
		t.Errorf("got %q, %v", got, err)
	}
	for _, sql := range []string{"", "select 1; select 2", "select 1) x, (select 2", "select (1", "select 1 /* a", "select $$a"} {
		if got, err := sqltext.Subquery(sql); err == nil {
			t.Errorf("%q became %q", sql, got)
		}
	}
}

func TestCaret(t *testing.T) {
	for _, end := range []string{"\n", "\r\n", "\r"} {
		sql := "SELECT" + end + "\t'東', nope" + end + "FROM t"
		got := sqltext.Caret(sql, sqltext.Position(sql, strings.Index(sql, "nope")), 80)
		if want := []string{"line 2:  '東', nope", "               ^"}; !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", sql, got, want)
		}
	}
}

func TestCaretFitsTheWidth(t *testing.T) {
	sql := "SELECT '" + strings.Repeat("東京", 30) + "', nope, " + strings.Repeat("other, ", 20)
	for width := 30; width <= 300; width++ {
		got := sqltext.Caret(sql, sqltext.Position(sql, strings.Index(sql, "nope")), width)
		lead, _, found := strings.Cut(got[0], "nope")
		if !found || term.Width(got[0]) > width || got[1] != strings.Repeat(" ", term.Width(lead))+"^" || width == 300 && got[0] != "line 1: "+sql {
			t.Errorf("in %d columns:\n%s", width, strings.Join(got, "\n"))
		}
	}
}

func FuzzText(f *testing.F) {
	f.Add("select $q$a;b$q$, E'\\';' /* ; /* ; */ */ -- ;\r; U&\"a\"=-1.e5; 'open", int64(30))
	f.Add(strings.Repeat("é\x1b ", 90), int64(100))
	f.Fuzz(func(t *testing.T, sql string, position int64) {
		// Tokens leave out nothing but white space, and the statements hold all the code.
		var code, inStatements []string
		end := 0
		for token := range sqltext.Tokens(sql) {
			if token.Text == "" || strings.Trim(sql[end:token.Offset], " \t\n\v\f\r") != "" {
				t.Fatalf("%+v follows offset %d", token, end)
			}
			if end = token.End(); token.Kind != sqltext.Comment && token.Text != ";" {
				code = append(code, token.Text)
			}
		}
		if strings.Trim(sql[end:], " \t\n\v\f\r") != "" {
			t.Errorf("%q has no token", sql[end:])
		}
		for _, statement := range sqltext.Split(sql) {
			for token := range sqltext.Tokens(statement.SQL) {
				if token.Kind != sqltext.Comment && token.Text != ";" {
					inStatements = append(inStatements, token.Text)
				}
			}
		}
		if !slices.Equal(code, inStatements) {
			t.Errorf("the script has %q, and its statements %q", code, inStatements)
		}
		if quoted := slices.Collect(sqltext.Tokens(sqltext.QuoteName(sql))); len(quoted) != 1 || quoted[0].Name() != sql {
			t.Errorf("as a name it reads back as %+v", quoted)
		}
		if table := (sqltext.TableName{Schema: "s", Name: sql}); sql != "" {
			if back, _ := sqltext.ParseTableName(table.String()); back != table {
				t.Errorf("%v reads back as %v", table, back)
			}
		}
		if offset := sqltext.Offset(sql, position); position > 0 && offset < len(sql) && sqltext.Position(sql, offset) != position {
			t.Errorf("position %d is not at offset %d", position, offset)
		}
		for _, line := range sqltext.Caret(sql, position, 80) {
			if term.Escape(line) != line {
				t.Errorf("not safe for a terminal: %q", line)
			}
		}
	})
}
