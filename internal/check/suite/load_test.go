package suite

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"peekq/internal/check/rules"
	"peekq/internal/fault"
	"peekq/internal/result"
	"peekq/internal/sqlstream"
	"peekq/internal/yamlfile"
)

// parse loads a suite whose only SQL file is q.sql.
func parse(text string, overrides map[string]string) ([]Check, error) {
	file, err := yamlfile.Parse("s.yaml", []byte(text))
	if err != nil {
		return nil, err
	}
	checks := newLoader(Selection{Vars: overrides}, func(path string) ([]byte, error) {
		if path != "q.sql" {
			return nil, fs.ErrNotExist
		}
		return []byte("SELECT 1"), nil
	}).suite(file)
	return checks, file.Err()
}

func withKeys(keys string) string     { return "checks:\n- {name: c, " + keys + "}" }
func withExpect(expect string) string { return withKeys("sql: q, expect: {" + expect + "}") }

// manyLetters is a pattern of more than half of maxPatternSteps.
const manyLetters = `\pL{1000}\pL{1000}\pL{1000}\pL{1000}`

var mistakes = map[string]string{
	"":           `s.yaml:1: missing key "checks"`,
	"checks:":    "s.yaml:1: checks: want a list, got nothing",
	"checks: []": "want at least one check",
	"- name: c":  "want a mapping, got a list",
	"cheks: []":  `unknown key "cheks" did you mean "checks"?`,
	"checks:\n- {name: c, sql: q}\n- {name: c, sql: r}":                                                               `s.yaml:3: duplicate check name "c", first used on line 2`,
	"checks:\n- {name: ' ', sql: q}":                                                                                  "got an empty string",
	"checks:\n- name: c\n  sql: q\n  expect:\n  # rows: 1":                                                            "expect: want a mapping, got nothing",
	"checks:\n- name: c\n  sql: >\n    SELECT 1 -- x\n    y":                                                          `would comment out all that follows write "sql: |"`,
	"vars: {site: a}\n" + withKeys("sql: q, params: ['${stie}']"):                                                     `s.yaml:3: unknown variable "stie" did you mean "site"?`,
	"vars: {site: }\n" + withKeys("sql: q, params: ['${site}']"):                                                      `the variable "site" has no value pass --var site=VALUE`,
	"vars: {v: " + strings.Repeat("x", 100_000) + "}\n" + withExpect("values: [['"+strings.Repeat("${v}", 200)+"']]"): "variables expand the file past",
	"checks: [" + strings.Repeat("a,", maxChecks+1) + "]":                                                             "over the limit of 10000",

	withKeys("limit: 5"):                                             `missing key "sql"`,
	withKeys("sql: q, file: q.sql"):                                  "want sql or file, got both",
	withKeys("file: none.sql"):                                       "s.yaml:2: file does not exist",
	withKeys("sql: q, rows: 1"):                                      `unknown key "rows"`,
	withKeys("sql: q, params: x"):                                    "params: want a list",
	withKeys("sql: q, params: ['${a']"):                              "want a variable's name and }",
	withKeys(`sql: "SELECT '${site}'"`):                              "variables never go into SQL",
	withKeys("sql: q, limit: 0"):                                     "limit: want a whole number from 1 up",
	withKeys("sql: q, timeout: 5"):                                   "timeout: want a duration",
	withKeys("sql: q, db_read: replika"):                             `unknown db_read "replika" did you mean "replica"?`,
	withKeys("sql: " + strings.Repeat("x", sqlstream.MaxSQLBytes+1)): "over the limit of 65536",

	withKeys("sql: q, table: t"):                                                          "want sql or table, got both",
	withKeys("table: a b"):                                                                "want a table's name",
	withKeys("table: a.b.c"):                                                              "want a table's name",
	withKeys("table: t, limit: 5"):                                                        "limit cannot go with table",
	withKeys("sql: q, where: a"):                                                          "where goes only with table",
	withKeys("table: t, where: 'a) OR (true'"):                                            "closes a parenthesis that is not open",
	withKeys("table: t, where: 'a; b'"):                                                   "want one statement",
	withKeys("table: t, where: WHERE a"):                                                  "without WHERE",
	withKeys("table: t, where: a = $1"):                                                   "params has no value for $1",
	withKeys("table: t, where: a = $2, params: [1, 2]"):                                   "neither where nor always uses $1",
	withKeys("table: t, where: 'a = ${v}'"):                                               "variables never go into SQL",
	withKeys("table: t, expect: {always: []}"):                                            "want at least one condition",
	withKeys("table: t, expect: {always: '-- x'}"):                                        "want one statement, got 0",
	withKeys("table: t, expect: {values: [[1]]}"):                                         "values needs a key with table",
	withKeys("table: t, expect: {each: {n: {references: t}}}"):                            "want a table and its column",
	withKeys("table: t, expect: {each: {n: {in: [" + strings.Repeat("a,", 1025) + "]}}}"): "each.n.in is too large for a request",
	withKeys("sql: 'a; b', expect: {always: x}"):                                          "need the SQL as a subquery",
	withKeys("sql: q, severity: warning"):                                                 `unknown severity "warning"`,
	withKeys("sql: q, tenant: ''"):                                                        "got an empty string",
	withKeys("cube: {cube: c, measures: m}, tenant: t"):                                   "tenant cannot go with cube",
	withKeys("cube: {cube: c, measures: m}, expect: {always: a}"):                         "always cannot go with cube",
	"tenants: [a, a]\n" + withKeys("sql: q"):                                              `s.yaml:1: the tenant "a" is listed twice`,
	"tenants: []\n" + withKeys("sql: q"):                                                  "want at least one tenant",
	"tenants: a\ndefaults: {tenant: b}\n" + withKeys("sql: q"):                            "want tenants or a default tenant",
	"defaults: {sql: q}\n" + withKeys("sql: q"):                                           `s.yaml:1: unknown key "sql"`,
	withExpect("http_status: 200"):                                                        "want a refusal",
	withExpect("http_status: 403, rows: 0"):                                               "rows cannot go with http_status",
	withExpect("key: id"):                                                                 "key goes only with values, same_as or snapshot",
	withExpect("same_as: p, key: id, ignore: id"):                                         "both a key and ignored",
	withExpect("same_as: p, tolerance: -1"):                                               "tolerance",
	withExpect("same_as: p, outcome: [complete, truncated]"):                              "same_as needs the whole result",
	withExpect("snapshot: s.yaml"):                                                        "ends in .jsonl",
	withExpect("snapshot: '${tenant}.jsonl'"):                                             `unknown variable "tenant"`,
	withExpect("within: '${v}'"):                                                          `unknown variable "v"`,
	withExpect("columns: {n: varchar(3)}"):                                                "only a check on a table can give a length",
	withExpect("each: {n: {nullable: true}}"):                                             `each asserts nothing about "n"`,
	withExpect("each: {n: {nullable: true, not_null: true}}"):                             "both not_null and nullable",
	withExpect("zzz: 1"):                                                                  `unknown key "zzz" valid here: rows,`,

	withExpect("row: 1"):                              `did you mean "rows"?`,
	withExpect("rows: {}"):                            "want min, max or both",
	withExpect("rows: {min: 3, max: 2}"):              "max: want a whole number from 3 up",
	withExpect("rows: "):                              "got nothing",
	withExpect("outcome: []"):                         "want at least one outcome",
	withExpect("outcome: complet"):                    `did you mean "complete"?`,
	withExpect("error_code: []"):                      "want at least one code",
	withExpect("error_code: X, rows: 0"):              "rows cannot go with an expected error",
	withExpect("outcome: [complete, error], rows: 1"): "rows cannot go with an expected error",
	withExpect("outcome: complete, error_code: X"):    "error_code needs the outcome error",
	withExpect("columns: {n: bigitn}"):                `unknown type "bigitn" did you mean "bigint"?`,
	withExpect("values: [42]"):                        "want a list for each row",
	withExpect("each: {}"):                            "want at least one column",
	withExpect("each: {n: {}}"):                       `each asserts nothing about "n"`,
	withExpect("each: {n: {unique: false}}"):          `each asserts nothing about "n"`,
	withExpect("each: {n: {notnull: true}}"):          `did you mean "not_null"?`,
	withExpect("each: {n: {min: abc}}"):               "want a number, a date or a timestamp",
	withExpect("each: {n: {max: }}"):                  "want a number, a date or a timestamp",
	withExpect("each: {n: {in: []}}"):                 "want at least one value",
	withExpect("each: {n: {matches: ''}}"):            "would match anything",
	withExpect("each: {n: {matches: '^[0-9]*'}}"):     "would match anything",
	withExpect("each: {n: {matches: 'a|b|$'}}"):       "would match anything",
	withExpect("each: {n: {matches: '(a?)+'}}"):       "would match anything",
	"vars: {v: ''}\n" + withExpect("each: {m: {matches: '.*'}, n: {matches: '.*${v}'}}"):             "would match anything",
	withExpect("each: {n: {matches: " + strings.Repeat("x", maxPatternBytes+1) + "}}"):               "over the limit of 8192",
	withExpect("each: {n: {matches: '" + strings.Repeat("x{1000}", 1000) + "'}}"):                    "past the limit of 1000000 steps",
	withExpect(`each: {a: {matches: '` + manyLetters + `a'}, b: {matches: '` + manyLetters + `b'}}`): "past the limit of 1000000 steps",
	withExpect("each: {n: {matches: '('}}"):                                                          "missing closing )",
}

// TestWhatYAMLOrAnotherToolsHabitsWouldLose covers suites that would otherwise run as something else than they say.
func TestWhatYAMLOrAnotherToolsHabitsWouldLose(t *testing.T) {
	const joined = "would comment out all that follows"
	for keys, want := range map[string]string{
		"sql: SELECT 1 -- x\n    WHERE y":                                        joined,
		"sql:\n    SELECT 1\n    FROM t -- x\n    WHERE y":                       joined,
		"sql: \"SELECT \\\"é\\\" -- x\n    WHERE y\"":                            joined,
		"sql: 'SELECT ''a'' -- x\n    WHERE y'":                                  joined,
		"sql: SELECT E'\\'' /* ' */ -- it's\n    WHERE y":                        joined,
		"sql: &q SELECT 'é' -- x":                                                "",
		"sql: 'SELECT ''a'' -- x' # c":                                           "",
		`sql: "SELECT \"a\" -- x\nWHERE y"`:                                      "",
		"sql: |\n    SELECT 1 -- x\n    WHERE y":                                 "",
		"sql: >\n    SELECT '--' AS \"a--b\"\n    WHERE y":                       "",
		"sql: SELECT a #> '{b}' FROM t":                                          `reads "#>" and the rest of the line as a comment`,
		"sql: SELECT a #note":                                                    "",
		"sql: q\n  expect:\n    each:\n      n:\n        matches: ^order #\\d+$": "as a comment",
		"sql: q\n  expect: {each: {n: {matches: '^\\d*$'}}}":                     "",
		"sql: q\n  params:\n  - !urgent":                                         "as a tag",
		"sql: q\n  params: [$site]":                                              "$site would not be replaced",
		"sql: q\n  params: ['%{{ site }}%']":                                     "{{ site }} would not be replaced",
		"sql: SELECT '{{site}}'":                                                 "the SQL holds {{site}}",
		"sql: SELECT '{{a}}'\n  params: [$a, '{{a}}', $site x]":                  "",
	} {
		_, err := parse("vars: {site: Oslo}\nchecks:\n- name: c\n  "+keys+"\n", nil)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", keys, err, want)
		}
	}
}

func TestVarsMayBeEmpty(t *testing.T) {
	if _, err := parse("vars:\n  # site: Oslo\n"+withKeys("sql: q"), nil); err != nil {
		t.Error(err)
	}
}

func TestASharedPatternCountsOnce(t *testing.T) {
	rules := "a: &p {matches: '" + manyLetters + "'}, b: *p"
	if _, err := parse(withExpect("each: {"+rules+"}"), nil); err != nil {
		t.Error(err)
	}
}

func TestMistakes(t *testing.T) {
	for text, want := range mistakes {
		_, err := parse(text, nil)
		if err == nil {
			t.Errorf("%.100q was accepted", text)
			continue
		}
		got := err.Error() + " " + strings.Join(fault.Hints(err), " ")
		if !strings.Contains(got, want) || strings.Contains(got, "\n") || fault.KindOf(err) != fault.Usage {
			t.Errorf("%.100q: got %q, want one usage error with %q", text, got, want)
		}
	}
}

func TestVariablesGoIntoParams(t *testing.T) {
	checks, err := parse("vars: {a: 007, b: x, c: '${a}'}\n"+
		withKeys(`sql: 'SELECT $${a}$$', params: ["${a}", "<${b}>", {k: ["${c}"]}, "$${a}", 1.10, null, 2031-03-08]`), map[string]string{"b": `"'`})
	if err != nil {
		t.Fatal(err)
	}
	request := checks[0].request
	if want := `["007","<\"'>",{"k":["${a}"]},"${a}",1.10,null,"2031-03-08"]`; string(request.Params) != want || request.SQL != "SELECT $${a}$$" {
		t.Errorf("got %s with %s, want %s", request.SQL, request.Params, want)
	}
}

func TestARequiredVariableCannotBeEmpty(t *testing.T) {
	for vars, refused := range map[string]bool{"vars: {v: }\n": true, "": true, "vars: {v: x}\n": false, "vars: {v: ''}\n": false} {
		_, err := parse(vars+withKeys("sql: q, params: ['${v}']"), map[string]string{"v": ""})
		if (err != nil) != refused || refused && !strings.Contains(err.Error(), `"v" is required, and --var gives it as empty`) {
			t.Errorf("%q: got %v", vars, err)
		}
	}
}

func TestVariablesWorkInEveryExpectedValue(t *testing.T) {
	const text = `tenants: ["<a>"]
checks:
- name: a
  table: "<public>.t"
  timeout: "<3s>"
  expect:
    rows: {min: "<2>", max: "<5>"}
    columns: {n: "<int8>"}
    each: {n: {not_null: "<true>", lt: "<9>", in: ["<1>"], max_age: "<1h>", references: "<t>.id"}}
    values: [["<1>"]]
    same_as: "<production>"
    snapshot: "<s>.jsonl"
    key: "<n>"
    ignore: ["<m>"]
    tolerance: "<0.5>"
    served_by: "<replica>"
    within: "<2s>"
- {name: b, table: t, expect: {outcome: "<error>", error_code: "<42501>"}}
- {name: c, table: t, expect: {http_status: "<403>"}}
- {name: d, cube: {cube: "<Risk>", measures: [PnL], where: ["Desk=<fx>"]}}
`
	vars, value := map[string]string{}, regexp.MustCompile(`<(.*?)>`)
	got, err := parse(value.ReplaceAllStringFunc(text, func(match string) string {
		name := fmt.Sprint("v", len(vars))
		vars[name] = strings.Trim(match, "<>")
		return "${" + name + "}"
	}), vars)
	want, wantErr := parse(value.ReplaceAllString(text, "$1"), nil)
	if err != nil || wantErr != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("the checks differ: %v, %v", err, wantErr)
	}
}

func TestDefaultsAndTenants(t *testing.T) {
	const text = `defaults: {timeout: 30s, severity: warn, profile: p, limit: 7}
tenants: [a, b]
checks:
- {name: x, sql: q, expect: {snapshot: "${tenant}.jsonl"}}
- {name: y, sql: q, tenant: z, timeout: 1s, severity: error, profile: own}`
	for want, s := range map[string]Selection{
		"x {p a false} 30s true all a.jsonl; y {own z false} 1s false 7 ; x {p b false} 30s true all b.jsonl; ": {},
		"x { c false} 30s false all c.jsonl; y {own z false} 1s false 7 ; ":                                     {Tenants: []string{"c"}, Strict: true, NamesServer: true},
	} {
		file, err := yamlfile.Parse("s.yaml", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		var got strings.Builder
		for _, c := range newLoader(s, nil).suite(file) {
			limit := strings.Replace(fmt.Sprint(c.request.Limit), fmt.Sprint(int64(sqlstream.AllRows)), "all", 1)
			fmt.Fprintf(&got, "%s %v %v %v %s %s; ", c.name, c.connection, c.timeout, c.warnOnly, limit, c.snapshot)
		}
		if got.String() != want || file.Err() != nil {
			t.Errorf("got %q, %v", &got, file.Err())
		}
	}
}

func TestDirectories(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, path := range []string{"s/b.yml", "s/a.YAML", "s/sub/c.json", "s/q.sql", "s/.hidden/d.yaml", "s/._a.yaml", "empty/notes.txt"} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, nil, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	_ = os.Symlink("..", "s/sub/loop") // where there are links
	files, err := findFiles([]string{"s/b.yml", "s", "s/sub", "./s/b.yml"})
	if got := filepath.ToSlash(strings.Join(files, " ")); err != nil || got != "s/b.yml s/a.YAML s/sub/c.json" {
		t.Errorf("got %s, %v", got, err)
	}
	if _, err := findFiles([]string{"s", "empty"}); err == nil || err.Error() != "empty holds no suite" {
		t.Errorf("got %v", err)
	}
}

// FuzzLoad holds that a suite is refused as a usage error, or has checks that can be sent and judged.
func FuzzLoad(f *testing.F) {
	for text := range mistakes {
		if len(text) < 1000 {
			f.Add(text)
		}
	}
	for _, c := range verdicts {
		f.Add(withExpect(c.expect))
	}
	f.Add("x-a: &a {file: q.sql, expect: {rows: 1}}\nvars: {v: 1}\nchecks:\n- <<: *a\n  name: c\n  params: ['${v}']\n")
	f.Add("checks:\n- name: c\n  sql: &a 'é -- x\r    y'\n- {name: d, sql: *a}\u2028")
	f.Add(`{"checks": [{"name": "\ud83d\ude00\/", "sql": "q"}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		checks, err := parse(text, nil)
		if err != nil {
			if fault.KindOf(err) != fault.Usage {
				t.Fatalf("not a usage error: %v", err)
			}
			return
		}
		if len(checks) == 0 {
			t.Fatal("no checks, and no error")
		}
		for _, check := range checks {
			if _, err := check.statement().Body(); err != nil && check.cube == nil || check.name == "" || len(check.expect.outcomes.want) == 0 {
				t.Fatalf("accepted %+v: %v", check.definition, err)
			}
			for _, id := range []result.TypeID{result.Text, result.Numeric, result.JSONB, result.Date} {
				j := &judge{rules: slices.DeleteFunc(slices.Clone(check.expect.rules), rules.Rule.NeedsServer)}
				j.Redact = strings.Clone
				if err := errors.Join(j.Begin([]result.Column{{Name: "n", Type: id}}), j.Row(result.Row{result.Cell(`"1"`)})); err != nil {
					t.Fatal(err)
				}
				j.stream.Mismatches()
				check.expect.columns.want.differences(j.Columns, nil, strings.Clone)
			}
		}
	})
}
