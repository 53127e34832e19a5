package history

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
)

func add(t *testing.T, f File, entries ...string) {
	t.Helper()
	for _, entry := range entries {
		if err := f.Add(entry); err != nil {
			t.Error(err)
		}
	}
}

func load(t *testing.T, f File) []string {
	t.Helper()
	entries, err := f.Load()
	if err != nil {
		t.Fatal(err)
	}
	return entries
}

func fileWith(t *testing.T, content string) File {
	t.Helper()
	path := filepath.Join(t.TempDir(), "history")
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return File(path)
}

func TestTheStoredFormat(t *testing.T) {
	f := fileWith(t, "peekq history 1\n\"select id -- key\\nfrom t;\"\n\"cut sho")
	add(t, f, "select '\t\"東\\';")
	if got, want := load(t, f), []string{"select id -- key\nfrom t;", "select '\t\"東\\';"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if info, err := os.Stat(string(f)); err != nil || runtime.GOOS != "windows" && info.Mode() != 0o600 {
		t.Errorf("got %v, %v", info, err)
	}
}

// The file stays as it is, so that a later peekq still opens what users have today.
func TestAVersion1FileOpensWhole(t *testing.T) {
	want := []string{`\dt`, "select id -- key\nfrom t;", "select '\t東京 👨\u200d👩\u200d👧' as \"Order Lines\", E'\\';';", "select '\x1b[2J\r\n';"}
	if got := load(t, "testdata/version1.history"); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnotherFileIsLeftAlone(t *testing.T) {
	for _, content := range []string{"select 1;\n", "peekq history 2\n"} {
		f := fileWith(t, content)
		_, loadErr := f.Load()
		addErr := f.Add("select 2;")
		if after, _ := os.ReadFile(string(f)); loadErr == nil || addErr == nil || string(after) != content {
			t.Errorf("%q: got %v and %v, leaving %q", content, loadErr, addErr, after)
		}
	}
}

func TestSecretsStayOut(t *testing.T) {
	f := File(filepath.Join(t.TempDir(), "new", "history"))
	kept := []string{"select password, 'x' from users;", "select count(token) from t where a = 'b';", `\set day 2031-03-08`, "select 'https://a.example/b:c@d';"}
	add(t, f, kept...)
	add(t, f, " select 1;", "alter role r password 'x';", "ALTER ROLE r ENCRYPTED PASSWORD /* new */\n$$x$$;", "select 1; select * from t where api_key = E'x';",
		"select pgp_sym_decrypt(lower(a), 'x');", "select dblink('host=h password=x', 'q');", `\c postgres://u:x@h/d`, `\set db_password x`,
		"create user mapping for u server s options (password 'x');", "select 1 from t where t.token in ('x');")
	if got := load(t, f); !slices.Equal(got, kept) {
		t.Errorf("got %q", got)
	}
}

func TestShellsAtOnceLoseNothingButTheOldest(t *testing.T) {
	const shells, each = 4, 50
	old := `"` + strings.Repeat("x", 1021) + "\"\n"
	f := fileWith(t, header+strings.Repeat(old, mostBytes/len(old)-2))
	var all sync.WaitGroup
	for shell := range shells {
		all.Go(func() {
			for i := range each {
				add(t, f, fmt.Sprintf("select %d,\n%d;", shell, i))
			}
		})
	}
	all.Wait()
	entries := load(t, f)
	if info, err := os.Stat(string(f)); err != nil || info.Size() > mostBytes || len(entries) < 1000 {
		t.Errorf("%d entries in %v, %v", len(entries), info, err)
	}
	for n := range shells * each {
		if entry := fmt.Sprintf("select %d,\n%d;", n/each, n%each); !slices.Contains(entries, entry) {
			t.Errorf("%q is lost", entry)
		}
	}
}
