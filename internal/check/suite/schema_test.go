package suite

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"peekq/internal/yamlfile"
)

const docs = "../../../docs/"

func compileSchema(tb testing.TB, fragment string) *jsonschema.Schema {
	tb.Helper()
	schema, err := jsonschema.NewCompiler().Compile(docs + "suite.schema.json" + fragment)
	if err != nil {
		tb.Fatal(err)
	}
	return schema
}

func validate(schema *jsonschema.Schema, text string) error {
	file, err := yamlfile.Parse("s.yaml", []byte(text))
	if err != nil {
		return err
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(file.Root().JSON()))
	if err != nil {
		return err
	}
	return schema.Validate(document)
}

func TestTheSchemaHasTheKeysOfTheLoader(t *testing.T) {
	for fragment, keys := range map[string][]string{
		"":                      append(suiteKeys(), "$schema"),
		"#/properties/defaults": settingKeys(),
		"#/definitions/check":   checkKeys(),
		"#/definitions/expect":  expectKeys(),
		"#/definitions/rules":   ruleKeys(),
	} {
		if got := slices.Sorted(maps.Keys(compileSchema(t, fragment).Properties)); !slices.Equal(got, slices.Sorted(slices.Values(keys))) {
			t.Errorf("%q has %q, and the loader %q", fragment, got, keys)
		}
	}
}

// TestTheSchemaAcceptsWhatLoads also holds that the suites in the manual load.
func TestTheSchemaAcceptsWhatLoads(t *testing.T) {
	schema := compileSchema(t, "")
	manual, err := os.ReadFile(docs + "checks.md")
	if err != nil {
		t.Fatal(err)
	}
	var suites []string
	for _, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllSubmatch(manual, -1) {
		if bytes.Contains(block[1], []byte("checks:")) {
			suites = append(suites, string(block[1]))
		}
	}
	examples, _ := filepath.Glob(docs + "examples/*.yaml")
	if _, err := Load(Selection{Paths: examples}, func(doubt error) { t.Error(doubt) }); err != nil || len(suites) == 0 {
		t.Fatalf("%v, with %d suites in the manual", err, len(suites))
	}
	for _, path := range examples {
		text, _ := os.ReadFile(path)
		if err := validate(schema, string(text)); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
	for _, c := range verdicts {
		suites = append(suites, withExpect(c.expect))
	}
	for _, text := range append(suites, "$schema: x\nx-a: &a {file: q.sql}\nvars:\ndefaults:\nchecks: [{<<: *a, name: 1, limit: all, timeout: 1d12h}]") {
		if _, err := parse(text, map[string]string{"release": "7"}); err != nil {
			t.Errorf("the loader refuses %s: %v", text, err)
		} else if err := validate(schema, text); err != nil {
			t.Errorf("the schema refuses %s: %v", text, err)
		}
	}
}

// The loader refuses more than a schema can say, such as a pattern that matches anything.
func TestTheSchemaRefusesMistakesOfShape(t *testing.T) {
	schema := compileSchema(t, "")
	for _, text := range []string{
		"", "checks: []", "cheks: []", "tenants: []\n" + withKeys("sql: q"), "defaults: {sql: q}\n" + withKeys("sql: q"),
		withKeys("limit: 5"), withKeys("sql: q, table: t"), withKeys("sql: q, where: a"), withKeys("sql: q, limit: 0"), withKeys("sql: q, timeout: 5"),
		withKeys("sql: q, params: x"), withKeys("sql: q, db_read: replika"), withKeys("sql: q, severity: warning"), withKeys("cube: {cube: c}"),
		withExpect("row: 1"), withExpect("rows: {}"), withExpect("outcome: complet"), withExpect("values: [42]"), withExpect("http_status: 200"),
		withExpect("snapshot: s.yaml"), withExpect("each: {}"), withExpect("each: {n: {notnull: true}}"), withExpect("each: {n: {min: abc}}"),
		withExpect("each: {n: {in: []}}"), withExpect("each: {n: {references: t}}"),
	} {
		if _, err := parse(text, nil); err == nil || validate(schema, text) == nil {
			t.Errorf("%q passes the schema, or the loader (%v)", text, err)
		}
	}
}
