//go:build unix

package main

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"peekq/internal/dev/testkit"
)

// startRuns answers each request with the next testkit.Mock script that the test sends.
func startRuns(t *testing.T, first ...string) (scripts chan<- string, env []string) {
	next := make(chan string, 10)
	for _, script := range first {
		next <- script
	}
	var running atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if running.Add(1) > 1 {
			t.Error("two runs overlap")
		}
		time.Sleep(20 * time.Millisecond) // longer than the time between runs
		select {
		case script := <-next:
			running.Add(-1)
			testkit.NewMock("hello\n"+script).ServeHTTP(w, r)
		case <-t.Context().Done():
		}
	}))
	t.Cleanup(server.Close)
	return next, serverEnv(server.URL)
}

func TestEveryToAPipe(t *testing.T) {
	t.Parallel()
	const first = "schema n:23\nrow 1\ncomplete"
	for name, c := range map[string]struct {
		second string
		flags  []string
		code   int
		stdout string
		stderr string
	}{
		"whole":        {"schema n:23\nrow 2\ncomplete", nil, 0, "n\n1\n2\n1\n", ""},
		"a failure":    {"schema n:23\nrow 2\n" + `error {"code":"X","message":"broken"}`, nil, 1, "n\n1\n", "broken"},
		"a cut stream": {"schema n:23\nrow 2\ncut", nil, 7, "n\n1\n", "peekq: "},
		"truncated":    {"schema n:23\nrow 2\ntruncated row_limit", []string{"--limit", "1"}, 3, "n\n1\n2\n", "--allow-truncated"},
		"allowed":      {"schema n:23\nrow 2\ntruncated row_limit", []string{"--limit", "1", "--allow-truncated"}, 0, "n\n1\n2\n1\n", "run 2: truncated"},
		"new columns":  {"schema m:23\nrow 2\ncomplete", nil, 1, "n\n1\n", "the columns have changed"},
		"too slow":     {"schema n:23\nrow 2\nwait", []string{"--timeout", "2s"}, 6, "n\n1\n", "timed out after 2s"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, env := startRuns(t, first, c.second, first)
			var stdout, stderr bytes.Buffer
			cmd := peekq(t, env, append([]string{"query", "SELECT 1", "--every", "1ms", "--count", "3", "--format", "csv"}, c.flags...)...)
			cmd.Stdout, cmd.Stderr = &stdout, &stderr
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			code := testkit.ExitCode(t, cmd)
			if code != c.code || strings.ReplaceAll(stdout.String(), "\r", "") != c.stdout || !strings.Contains(stderr.String(), c.stderr) {
				t.Errorf("exit code %d, %q, %s", code, &stdout, &stderr)
			}
		})
	}
}

func TestEveryOnATerminal(t *testing.T) {
	t.Parallel()
	const schema = "schema city:25 total:1700 state:25\n"
	runs, env := startRuns(t, schema+`row "東京","-5.25","ok"`+"\n"+`row null,"10",null`+"\ncomplete")
	term := testkit.StartTerminal(t, peekq(t, env, "query", "SELECT 1", "--every", "1ms", "--limit", "3", "--allow-truncated"), 100, 20)
	term.WaitFor("2 rows · run 1, every 1ms")
	term.WaitFor("tenant-a")
	if screen := term.Screen(); strings.ContainsAny(screen, "▲▼•") {
		t.Errorf("the first run:\n%s", screen)
	}

	// The rows swap places, and one is new.
	runs <- schema + `row null,"10","late"` + "\n" + `row "東京","-7.5","ok"` + "\n" + `row "Oslo","1",null` + "\ntruncated row_limit"
	term.WaitFor("TRUNCATED · 3 rows · run 2")
	for _, want := range []string{"│ total   │   state │ total trend", "│ NULL │  10     │ • late  │", "│  -7.5 ▼ │   ok    │ █▁", "│ Oslo │   1   • │ • NULL  │"} {
		term.WaitFor(want)
	}

	runs <- "schema other:23\nrow 1\ncomplete"
	term.WaitFor("\n1 row · run 3")
	runs <- "schema other:23\nrow 666\n" + `error {"code":"X","message":"broken"}`
	code, screen := term.Wait(), term.Screen()
	if code != 1 || !strings.Contains(screen, "STALE · 1 row · run 3") || !strings.Contains(screen, "broken") || strings.Contains(screen, "666   │") {
		t.Errorf("exit code %d, leaving\n%s", code, screen)
	}
}
