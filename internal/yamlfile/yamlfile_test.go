package yamlfile_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"peekq/internal/fault"
	"peekq/internal/yamlfile"
)

func read(t *testing.T, text string) (*yamlfile.File, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile("f.yaml", []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return yamlfile.Read("f.yaml")
}

func TestValues(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"BOM and CRLF":     {"\ufeffa: |\r\n  x\r\n  y\r\n", `{"a":"x\ny\n"}`},
		"UTF-16":           {"\xff\xfea\x00:\x00 \x001\x00", `{"a":1}`},
		"empty":            {"# nothing\n", `{}`},
		"markers":          {"---\na: 1\n---\n", `{"a":1}`},
		"digits":           {"[9007199254740993, 1.10, 1e999, 007, 0x1F, '1', !!str 2]", `[9007199254740993,1.10,1e999,"007","0x1F","1","2"]`},
		"words":            {"[2031-03-08, no, True, ~, 'null']", `["2031-03-08","no",true,null,"null"]`},
		"merge":            {"a: &a {x: 1, y: 2}\nb: {y: 3, <<: [*a, {x: 4, z: 5}]}", `{"a":{"x":1,"y":2},"b":{"y":3,"x":1,"z":5}}`},
		"JSON escapes":     {"{\n\t\"a\":\"x\\/y \\ud83d\\ude00 \\u007f\"\n}", "{\"a\":\"x/y 😀 \x7f\"}"},
		"quoted, not JSON": {`"a": "\e"`, `{"a":"\u001b"}`},
	} {
		t.Run(name, func(t *testing.T) {
			f, err := read(t, c.text)
			if err != nil {
				t.Fatal(err)
			}
			if got := f.Root().JSON(); string(got) != c.want || f.Err() != nil {
				t.Errorf("got %s, %v; want %s", got, f.Err(), c.want)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	bomb := func(seed string, levels int) string {
		var text strings.Builder
		text.WriteString("a0: &a0 " + seed + "\n")
		for i := range levels {
			fmt.Fprintf(&text, "a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 10))
		}
		return text.String()
	}
	for name, c := range map[string]struct{ text, want string }{
		"syntax":        {"a: 1\nb: c: d", "f.yaml:2: invalid YAML: mapping values"},
		"tab":           {"a:\n\tb: 1", "f.yaml:2: invalid YAML: the line is indented with a tab"},
		"fence":         {"```yaml\na: 1\n```", "f.yaml:1: invalid YAML: a Markdown code fence"},
		"comment":       {"{\n // c\n \"a\": 1,\n\"b\": 2}", "f.yaml:2: invalid YAML: a comment starts with #"},
		"variable":      {"a: 1\nb: {min: ${v}}", "f.yaml:2: invalid YAML: inside { } or [ ], a variable needs quotes"},
		"duplicate":     {"a: 1\nb: 2\na: 3", `f.yaml:3: duplicate key "a", first used on line 1`},
		"complex key":   {"a: {{b}}", "f.yaml:1: want text as a key"},
		"two documents": {"a: 1\n---\nb: 2", "f.yaml:3: a second YAML document"},
		"size":          {strings.Repeat("#", yamlfile.MaxBytes+1), "larger than the limit"},
		"many values":   {bomb("x", 12), "limit of 1048576 values"},
		"many bytes":    {bomb(strings.Repeat("x", 100_000), 3), "limit of 16777216 bytes"},
		"cycle":         {"a: &a [*a]", "an alias contains itself"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := read(t, c.text)
			if err == nil || !strings.Contains(err.Error(), c.want) || fault.KindOf(err) != fault.Usage {
				t.Errorf("got %v, want a usage error with %q", err, c.want)
			}
		})
	}
	if _, err := yamlfile.Read(filepath.Join(t.TempDir(), "none")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
}

func TestAccessors(t *testing.T) {
	f, err := read(t, "{n: 1_000.0, d: 1d12h, b: yes, t: 007, l: [a, b], o: x}")
	if err != nil {
		t.Fatal(err)
	}
	top := f.Root().Fields("n", "d", "b", "t", "l", "o", "absent")
	got := fmt.Sprintln(top.Get("n").Int(0), top.Get("d").Duration(), top.Get("b").Bool(), top.Get("t").Texts(),
		top.Get("l").Texts(), top.Get("o").OneOf("x"), top.Get("absent").Int(1), top.Get("absent").Entries())
	if want := fmt.Sprintln(1000, 36*time.Hour, true, "[007] [a b] x 0 []"); got != want || f.Err() != nil {
		t.Errorf("got %q, %v; want %q", got, f.Err(), want)
	}
}

func TestProblemsAreCollected(t *testing.T) {
	f, err := read(t, "nome: x\nn: 0\nd: 10\nt:\nl: s3cret\nm: {}\no: z")
	if err != nil {
		t.Fatal(err)
	}
	top := f.Root().Fields("name", "n", "d", "t", "l", "m", "o")
	top.Require("name")
	top.Get("n").Int(1)
	top.Get("d").Duration()
	top.Get("t").Text()
	top.Get("l").List()
	top.Get("l").List()
	top.Get("m").Fields("k").Require("k")
	top.Get("o").OneOf("x")
	want := `f.yaml:1: unknown key "nome"
f.yaml:2: n: want a whole number from 1 up, got "0"
f.yaml:3: d: want a duration with its unit, such as 500ms, 10m or 2d, got "10"
f.yaml:4: t: want text, got nothing
f.yaml:5: l: want a list, got a single value
f.yaml:6: missing key "k"
f.yaml:7: unknown o "z"`
	if got := fmt.Sprint(f.Err()); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
	if hints := fault.Hints(f.Err()); len(hints) != 1 || !strings.HasPrefix(hints[0], `did you mean "name"?`) {
		t.Errorf("hints: %q", hints)
	}
}

func TestDocumentKeepsComments(t *testing.T) {
	for _, text := range []string{"# top\na: &x 1 # side\nb: *x\n", "# top\n"} {
		f, err := read(t, text)
		if err != nil {
			t.Fatal(err)
		}
		if out, err := yaml.Marshal(f.Document); err != nil || !strings.HasPrefix(string(out), text) {
			t.Errorf("%q came back as %q, %v", text, out, err)
		}
	}
}

func TestOddCharactersAreNamedAtTheirPlace(t *testing.T) {
	const space, quote = "a non-breaking space (U+00A0)", "a curly quote (U+201C)"
	for text, want := range map[string]string{
		"# it’s fine\na:\n  b: 1\n\u00a0\u00a0c: 2\n": "f.yaml:4: " + space + " in column 1",
		"a:\n  - name:\u00a0x\n    sql: q\n":          "f.yaml:2: " + space + " in column 10",
		"a:\n  - b: 1\n  -\u00a0b: 2\n":               "f.yaml:3: " + space + " in column 4",
		"a: 1\nb: x\u00a0\n":                          "f.yaml:2: " + space + " in column 5",
		"a: 1\nb: [“Oslo”]\n":                         "f.yaml:2: " + quote + " in column 5",
		"a: 1\nb: “x: y”\n":                           "f.yaml:2: " + quote + " in column 4",
		"a: “x” y\nb: c: d\n":                         "f.yaml:2: invalid YAML",
		"a: 'l’été “x”'\nb: l’été\u00a0: “x\n":        "f.yaml:2: invalid YAML",
	} {
		f, err := read(t, text)
		if err == nil {
			f.Root().Fields() // any problem brings the doubts with it
			err = f.Err()
		}
		if !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
	f, err := read(t, "a: '“x”'\nb: l’été, 5\u00a0€\nc: |\n  \u00a0“x”\nn:\u00a0a: 1\nname: “x”\n")
	if err != nil {
		t.Fatal(err)
	}
	if f.Root().Fields("a", "b", "c", "name"); !strings.Contains(strings.Join(fault.Hints(f.Err()), " "), space) {
		t.Errorf("got %v, with the hints %q", f.Err(), fault.Hints(f.Err()))
	}
}

func TestAValueWithOddEdgesKeepsItsMeaning(t *testing.T) {
	f, err := read(t, "a: &a [“Oslo”, x\u00a0]\nb: *a\nc: [“1”, “2”, “3”, “4”]")
	if err != nil {
		t.Fatal(err)
	}
	got := f.Root().Fields("a", "b", "c").Get("b").Texts()
	if doubts := f.Doubts(); fmt.Sprint(got) != "[“Oslo” x\u00a0]" || f.Err() != nil || len(doubts) != 5 ||
		!strings.HasPrefix(doubts[2].Error(), "f.yaml:3: a curly quote (U+201C) in column 5") {
		t.Errorf("got %q, %v, with the doubts %q", got, f.Err(), doubts)
	}
}

// filled repeats unit between start and end, up to the size of the largest file.
func filled(start, unit, end string) []byte {
	return []byte(start + strings.Repeat(unit, (yamlfile.MaxBytes-len(start)-len(end))/len(unit)) + end)
}

func TestADenseFileIsRefusedBeforeItIsBuilt(t *testing.T) {
	for _, text := range [][]byte{filled("{", "a,", "}"), filled("[{", "[],", "}]"), filled("", "?\n", ""), filled("", "a:\n", ""), filled("[", "?1,", "]")} {
		var err error
		allocations := testing.AllocsPerRun(1, func() { _, err = yamlfile.Parse("f.yaml", text) })
		if err == nil || !strings.Contains(err.Error(), "over the limit of 600,000") || allocations > 100 {
			t.Errorf("%.20q: got %v after %v allocations", text, err, allocations)
		}
	}
}

func TestTheLargestFilesOfRealValuesAreRead(t *testing.T) {
	for _, text := range [][]byte{
		filled("{in: [", "1,", "1]}"),
		filled("values:\n", "- [1,0,{a: 1, b: 2}]\n", ""),
		filled("checks:\n", "# ------------------------------\n- {name: c, sql: 'SELECT 1::int, 2', expect: {rows: 1}}\n", ""),
	} {
		if _, err := yamlfile.Parse("f.yaml", text); err != nil {
			t.Errorf("%.20q: %v", text, err)
		}
	}
}
