package shell

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"peekq/internal/catalog"
	"peekq/internal/config"
	"peekq/internal/session"
	"peekq/internal/shell/complete"
	"peekq/internal/sqltext"
)

func TestSplitAndReady(t *testing.T) {
	for _, c := range []struct {
		text  string
		steps []string
		ready bool
	}{
		{`select $q$a;b$q$, E'\';' /* ; /* ; */ */ -- ;`, []string{`select $q$a;b$q$, E'\';'`}, false},
		{"select $1, '\\x'; -- done", []string{`select $1, '\x'`}, true},
		{"select 1; select 2", []string{"select 1", "select 2"}, false},
		{"select 1; /* not yet", []string{"select 1", "/* not yet"}, false},
		{"select ';\n", []string{"select ';\n"}, false},
		{"\\set a it's\r\nselect 1 \\watch  2s;", []string{`\set a it's`, "select 1", `\watch 2s`}, true},
		{"\\stats select ';'\nfrom t; select 2;", []string{"\\stats select ';'\nfrom t", "select 2"}, true},
		{`\dt;`, []string{`\dt`}, true},
		{"\\x\nselect", []string{`\x`, "select"}, false},
		{"exit;", []string{`\exit`}, true},
		{"-- a note", nil, false},
		{" ", nil, true},
		{";", nil, true},
	} {
		var steps []string
		for _, s := range split(c.text) {
			steps = append(steps, strings.Trim(s.command+" "+s.SQL, " "))
		}
		if ready := (language{}).Ready(c.text); !slices.Equal(steps, c.steps) || ready != c.ready {
			t.Errorf("%q: got %q and %v, want %q and %v", c.text, steps, ready, c.steps, c.ready)
		}
	}
}

func TestCommandsComplete(t *testing.T) {
	folder := t.TempDir()
	profiles := filepath.Join(folder, "config.yaml")
	if err := config.Set(t.Context(), profiles, config.Change{Name: "production", Settings: config.Settings{URL: "https://example.com"}}); err != nil {
		t.Fatal(err)
	}
	sh := &shell{Console: &session.Console{Getenv: func(string) string { return profiles }}, target: &target{}}
	sh.target.names.Store(complete.NewIndex([]*catalog.Table{
		{Name: sqltext.TableName{Schema: "public", Name: "orders"}, Visible: true, Columns: []catalog.Column{{Name: "total"}}},
	}))
	for text, want := range map[string]string{
		`\br`:                                  `\browse`,
		`select 1 \wa`:                         `select 1 \watch`,
		`\d+ or`:                               `\d+ orders`,
		`\stats or`:                            `\stats orders`,
		`\stats select 1 from orders where to`: `\stats select 1 from orders where total`,
		`\format mark`:                         `\format markdown`,
		`\c pro`:                               `\c production`,
		`\i ` + filepath.Join(folder, "conf"):  `\i ` + profiles,
		"\\set a it's\nsel":                    "\\set a it's\nselect",
	} {
		c := language{sh}.Complete(text, len(text), true)
		if len(c.Items) == 0 || text[:c.From]+c.Items[0].Text != want {
			t.Errorf("%s: got %v, want %s", text, c, want)
		}
	}
}

// Each step lies where it says, after the one before it.
func FuzzSplit(f *testing.F) {
	f.Add("select '\\' \\x  on ;\r\\\n;a;\\set b 'c\nd")
	f.Fuzz(func(t *testing.T, text string) {
		end := 0
		for _, s := range split(text) {
			if s.SQL != "" && (s.Offset < end || !strings.HasPrefix(text[s.Offset:], s.SQL)) {
				t.Fatalf("%q at %d, after %d", s.SQL, s.Offset, end)
			}
			end = s.Offset + len(s.SQL)
		}
	})
}
