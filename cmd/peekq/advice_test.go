//go:build unix

package main

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"peekq/internal/dev/pgtest"
)

func TestMistakesInSQLGetTheirNextStep(t *testing.T) {
	t.Parallel()
	cluster := pgtest.New(t)
	env := startServe(t, []string{"PEEKQ_DSN=" + cluster.DSN(pgtest.Reader)}).exports
	for sql, want := range map[string]string{
		"select $1":                      "hint: $1 has no value: give each parameter with -p",
		"select :day":                    "hint: give :day a value with --var day=VALUE",
		"daily.sql":                      "hint: to run a file, put -f before it: -f 'daily.sql'",
		"\\timing on\nselect 1":          "is for psql",
		"SET timezone = 'UTC'":           "no setting or transaction outlives a request",
		"select 1,\n2\u00a0as b":         "  line 2: 2\u00a0as b\n           ^\n  hint: the SQL has a non-breaking space (U+00A0) at the caret",
		"select 'a\u00a0', ‘b’":          "a curly quote (U+2018)",
		`select '{"a":}'::jsonb`:         "\n  DETAIL: Expected JSON value, but found \"}\".\n",
		"select lower(1)":                "\n  HINT: No function matches the given name and argument types. You might need to\n    add explicit type casts.\n  request id:",
		"show tables":                    "hint: `peekq tables` lists the tables",
		"describe orders":                "`peekq describe TABLE` describes one",
		`select 'a' = "paid"`:            "hint: double quotes name a column; text goes in single quotes",
		"select relnam from pg_class\n;": "does not exist\n  line 1: select relnam",
	} {
		if code, _, stderr := outcome(t, env, "query", sql); code != 1 || !strings.Contains(stderr, want) {
			t.Errorf("%q: want exit code 1 and %q, got %d and\n%s", sql, want, code, stderr)
		}
	}
	if _, _, stderr := outcome(t, env, "query", "select 1/0"); strings.Contains(stderr, "hint") {
		t.Errorf("want no hint where peekq knows no better, got\n%s", stderr)
	}

	t.Run("a request id is shown only where a server's log has it", func(t *testing.T) {
		for _, args := range [][]string{{"--url", cluster.DSN(pgtest.Reader), "select 1/0"}, {"--demo", "selec"}, {"--limit", "1", "values (1), (2)"}} {
			if code, _, stderr := outcome(t, env, append([]string{"query"}, args...)...); code != 1 && code != 3 || strings.Contains(stderr, "request id") {
				t.Errorf("%q: got exit code %d and\n%s", args, code, stderr)
			}
		}
	})

	t.Run("a wrapped line of the server's is no workflow command", func(t *testing.T) {
		_, _, stderr := outcome(t, env, "query", `select ('"' || repeat(' ::error::x', 20))::json`)
		if !strings.Contains(stderr, `\u003a:error::x`) || regexp.MustCompile(`(?m)^\s*::`).MatchString(stderr) {
			t.Errorf("got\n%s", stderr)
		}
	})

	t.Run("a plan is not cut at the default limit", func(t *testing.T) {
		wantOutcome(t, env, 0, "Append", "query", "explain select 1"+strings.Repeat(" union all select 1", 150))
	})

	t.Run("a variable may follow a type's name, as in psql", func(t *testing.T) {
		wantOutcome(t, env, 0, "2031-03-11\n", "query", "--value", "--var", "day=2031-03-08", "--var", "n=3", "select date :'day' + :n::int")
	})

	t.Run("COPY refuses the void line of a single column", func(t *testing.T) {
		for _, format := range []string{"csv", "tsv"} {
			code, rows, _ := outcome(t, env, "query", "--format", format, "--no-header", "select (6 / (3 - generate_series(1, 9)))::text")
			load := exec.Command(cluster.Program("psql"), "-X", "-v", "ON_ERROR_STOP=1", cluster.DSN(pgtest.Superuser),
				"-c", "create temp table t (a text)", "-c", `\copy t from pstdin (format `+strings.Replace(format, "tsv", "text", 1)+`)`)
			load.Stdin = strings.NewReader(rows)
			if out, err := load.CombinedOutput(); code != 1 || !strings.HasPrefix(rows, "3\n6\n") || err == nil || !strings.Contains(string(out), "0xff") {
				t.Errorf("%s: exit code %d and rows %q; psql said %s", format, code, rows, out)
			}
		}
	})
}
