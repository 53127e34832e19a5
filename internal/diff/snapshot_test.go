package diff

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"peekq/internal/dev/servertest"
	"peekq/internal/fault"
	"peekq/internal/result"
	"peekq/internal/textfile"
)

// version1 returns the text of a snapshot as version 1 wrote it, which must never be edited, and the result in it.
func version1(tb testing.TB) (string, *result.Table) {
	text, err := os.ReadFile("testdata/version1.jsonl")
	servertest.Must(tb, err)
	return string(text), table("id int8, name text, monthly numeric, since timestamptz, trial interval, logo bytea, tags text[], limits json, status 10000",
		`"2"|"plus\u200b\n東京"|"4.90"|"2026-03-01T12:00:00.123456Z"|{"days":14}|{"type":"Buffer","data":[0,200]}|["a",null]|{"seats":1e400,"seats":2}|"live"`,
		`"10"|""|"NaN"|"infinity"|{}|null|[]|"none"|"old"`,
		`"9007199254740993"|null|"0.1000000000000000000000000001"|null|null|null|null|null|null`)
}

func save(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "s.jsonl")
	servertest.Must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func content(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	servertest.Must(t, err)
	return string(text)
}

func TestVersion1OpensWholeHoweverItWasSaved(t *testing.T) {
	text, want := version1(t)
	windows := strings.ReplaceAll(text, "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	servertest.Must(t, err)
	for name, variant := range map[string]string{
		"as written": text, "CRLF": windows, "BOM": "\ufeff" + windows, "UTF-16": utf16,
		"no last line end":   strings.TrimSpace(text),
		"spaces, blank line": strings.NewReplacer(`":`, `": `, `,"`, `, "`, "}\n", "} \n\n").Replace(text),
		"members reordered":  strings.Replace(text, `"id":"10","name":""`, `"name":"","id":"10"`, 1),
	} {
		got, err := ReadSnapshot(save(t, variant))
		if err != nil || !slices.Equal(got.table.Columns, want.Columns) || !slices.Equal(lines(&got.table), lines(want)) {
			t.Errorf("%s: got %v, %v", name, err, got)
		}
	}
}

func TestASnapshotIsWrittenInOrder(t *testing.T) {
	want, source := version1(t)
	rows := lines(source)
	slices.Reverse(rows)
	for i := range rows {
		rows[i] = strings.Replace(rows[i], `\u200b`, "\u200b", 1) + "|1"
	}
	live := table("id int8, name text, monthly numeric, since timestamptz, trial interval, logo bytea, tags text[], limits json, status 16401, noise int4", rows...)
	for _, key := range [][]string{nil, {"id"}} {
		path := filepath.Join(t.TempDir(), "s.jsonl")
		for _, wantWritten := range []bool{true, false} {
			if written, err := UpdateSnapshot(t.Context(), path, InMemory("a", live), Options{Key: key, Ignore: []string{"noise"}}); err != nil || written != wantWritten {
				t.Fatalf("got %v, %v", written, err)
			}
		}
		if d := cmp.Diff(want, content(t, path)); d != "" {
			t.Error(d)
		}
	}
}

func TestEveryCutIsRefused(t *testing.T) {
	text, _ := version1(t)
	for size := range len(strings.TrimSpace(text)) {
		if _, err := parseSnapshot("s", []byte(text[:size])); fault.KindOf(err) != fault.Usage {
			t.Errorf("the first %d bytes gave %v", size, err)
		}
	}
}

func TestDamageIsNamed(t *testing.T) {
	text, _ := version1(t)
	for _, c := range []struct{ old, new, want string }{
		{`"version":1,"rows":3`, `"version":2,"rows":{}`, "s: a newer peekq wrote it: the snapshot has version 2, and this peekq reads version 1"},
		{`peekq snapshot`, `other`, "s:1: want a snapshot's first line"},
		{`"rows":3`, `"rows":4`, "s: the snapshot's first line counts 4 rows, but it has 3"},
		{`"rows":3`, `"rows":3,"hidden":9`, "s: the snapshot's first line counts 9 hidden columns, of 9 in all"},
		{`"int8"`, `"integer"`, `s:2: want each column once with its type, got "id" as "integer"`},
		{`{"id":"10"`, "<<<<<<< HEAD\n" + `{"id":"10"`, "s:4: the snapshot has an unresolved merge conflict"},
		{`"name":"",`, ``, `s:4: the row lacks the column "name"`},
		{`"name":"",`, `"id":"",`, `s:4: the row has an unknown or repeated column, "id"`},
		{`"old"}`, `"old"}{}`, "s:4: want a whole JSON object"},
	} {
		if _, err := parseSnapshot("s", []byte(strings.Replace(text, c.old, c.new, 1))); fault.KindOf(err) != fault.Usage || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
	if _, err := ReadSnapshot(filepath.Join(t.TempDir(), "none")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
}

func TestWhatAnUpdateReplaces(t *testing.T) {
	text, _ := version1(t)
	rows := table("id int4", "1", "1")
	whole := InMemory("a", rows)
	for name, c := range map[string]struct {
		old      string
		side     Side
		key      []string
		replaces bool
	}{
		"other rows":         {old: text, side: whole, replaces: true},
		"a damaged snapshot": {old: "<<<<<<< HEAD\n" + text[:100], side: whole, replaces: true},
		"an empty file":      {side: whole, replaces: true},
		"a truncated result": {old: text, side: endingWith("a", rows, fault.New(fault.Truncated, "truncated"))},
		"a failed result":    {old: text, side: endingWith("a", rows, errors.New("failed"))},
		"a repeated key":     {old: text, side: whole, key: []string{"id"}},
		"a newer snapshot":   {old: strings.Replace(text, `"version":1`, `"version":2`, 1), side: whole},
		"some other file":    {old: "checks: []\n", side: whole},
	} {
		path := save(t, c.old)
		written, err := UpdateSnapshot(t.Context(), path, c.side, Options{Key: c.key})
		if written != c.replaces || (err == nil) != c.replaces || (content(t, path) != c.old) != c.replaces {
			t.Errorf("%s: got %v, %v and\n%s", name, written, err, content(t, path))
		}
	}
}

// FuzzSnapshot holds that whatever is read can be written, and then reads as the same result.
func FuzzSnapshot(f *testing.F) {
	text, _ := version1(f)
	f.Add(text)
	f.Add(`{"format":"peekq snapshot","version":1,"rows":1}` + "\n{}\n{}")
	f.Add(`{"format":"peekq snapshot","version":1,"rows":2}` + "\n" + `{"a\"":"type 9999"}` + "\n" + `{"a\"": "\ud800"}` + "\n" + `{"a\u0022":[ 1 ]}`)
	f.Fuzz(func(t *testing.T, text string) {
		if textfile.Check([]byte(text), "s") != nil {
			return
		}
		first, err := parseSnapshot("s", []byte(text))
		if err != nil {
			return
		}
		again, err := compareTables(t, &first.table, &first.table, Options{}).matcher.snapshot(first.hidden)
		servertest.Must(t, err)
		second, err := parseSnapshot("s", again)
		servertest.Must(t, err)
		if report := compareTables(t, &first.table, &second.table, Options{}); !report.Same() || second.hidden != first.hidden {
			t.Errorf("%s\n%s", report.Verdict(), again)
		}
	})
}
