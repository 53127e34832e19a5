//go:build unix

package main

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"peekq/internal/dev/testkit"
)

const failure = `error {"code":"57014","message":"cancelled"}`

// afterPrompt runs cmd below a line that peekq must leave alone.
func afterPrompt(cmd *exec.Cmd) *exec.Cmd {
	cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", `echo '$ prompt'; exec "$@"`, "sh"}, cmd.Args...)
	return cmd
}

func finish(t *testing.T, term *testkit.Terminal, wantCode int) string {
	t.Helper()
	if code := term.Wait(); code != wantCode {
		t.Fatalf("want exit code %d, got %d:\n%s", wantCode, code, term.Screen())
	}
	return term.Screen()
}

func TestTableStreamsWithSpinnerAndFooter(t *testing.T) {
	t.Parallel()
	mock, env := startMock(t, "wait\nhello\nschema City:25\nrow \"Oslo\"\nwait\nrow \"Lyon\"\ncomplete")
	term := testkit.StartTerminal(t, peekq(t, env, "query", "q"), 80, 24)
	term.WaitFor("waiting")
	mock.Release()
	term.WaitFor("Oslo")
	term.WaitFor("waiting")
	mock.Release()
	screen := finish(t, term, 0)
	if !regexp.MustCompile(`(?s)^[^\n]*\n│ City │\n│ text │\n.*│ Oslo │\n│ Lyon │\n[^\n]*\n2 rows · [\d.]+ m?s · replica · 127.0.0.1:\d+ \(beta/tenant-a\)$`).MatchString(screen) {
		t.Errorf("screen:\n%s", screen)
	}
}

func TestFailureErasesRowsOnScreen(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"table", "vertical", "jsonl", "json", "csv", "tsv", "markdown"} {
		t.Run(format, func(t *testing.T) {
			// In the data formats these rows wrap.
			mock, env := startMock(t, "hello\nschema a:25 b:25\nrows 2 \"provisional\",\""+strings.Repeat("x", 68)+"\"\nwait\n"+failure)
			term := testkit.StartTerminal(t, afterPrompt(peekq(t, env, "query", "--format", format, "q")), 40, 40)
			term.WaitFor("provis")
			mock.Release()
			if screen := finish(t, term, 1); !strings.HasPrefix(screen, "$ prompt\npeekq: query failed: 57014") {
				t.Errorf("screen:\n%s", screen)
			}
		})
	}
}

func TestInterruptErasesRows(t *testing.T) {
	t.Parallel()
	mock, env := startMock(t, "hello\nschema a:25\nrow \"provisional\"\nwait")
	term := testkit.StartTerminal(t, afterPrompt(peekq(t, env, "query", "q")), 80, 24)
	term.WaitFor("provisional")
	term.Type("\x03")
	testkit.Receive(t, mock.Left, "the request to close")
	if screen := finish(t, term, 130); !strings.HasPrefix(screen, "$ prompt\npeekq: interrupted") {
		t.Errorf("screen:\n%s", screen)
	}
}

func TestRowsThatCannotBeErasedAreMarked(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		rows   string
		env    []string
		resize bool
	}{
		"scrolled away": {rows: "50"},
		"dumb terminal": {rows: "2", env: []string{"TERM=dumb"}},
		"resized":       {rows: "2", resize: true},
	} {
		t.Run(name, func(t *testing.T) {
			mock, env := startMock(t, "hello\nschema a:25\nrows "+c.rows+" \"provisional\"\nwait\n"+failure)
			term := testkit.StartTerminal(t, peekq(t, append(env, c.env...), "query", "q"), 80, 24)
			if term.WaitFor("provisional"); c.resize {
				term.Resize(70, 24)
			}
			mock.Release()
			if screen := finish(t, term, 1); !strings.Contains(screen, "provisional │\n!! peekq: the rows above are void") {
				t.Errorf("screen:\n%s", screen)
			}
			if c.env != nil && bytes.ContainsRune(term.Raw(), '\x1b') {
				t.Errorf("escapes on a dumb terminal: %q", term.Raw())
			}
		})
	}
}

func TestNarrowWindows(t *testing.T) {
	t.Parallel()
	_, env := startMock(t, "hello\nschema id:20 at:1184 note:25\n"+
		`row "9007199254740993","2031-03-08T15:00:00.000Z","`+strings.Repeat("long ", 40)+"\"\ncomplete")
	for width, want := range map[int]string{80: "…", 30: "long long"} {
		screen := finish(t, testkit.StartTerminal(t, peekq(t, env, "query", "q"), width, 50), 0)
		if !strings.Contains(screen, want) || !strings.Contains(screen, "9007199254740993") {
			t.Errorf("at %d columns:\n%s", width, screen)
		}
	}
	finish(t, testkit.StartTerminal(t, peekq(t, env, "query", "q"), 2, 2), 0)
}

func TestColor(t *testing.T) {
	t.Parallel()
	_, env := startMock(t, "hello\nschema a:25\nrow null\ncomplete")
	for _, c := range []struct {
		variable, flag string
		want           bool
	}{{"NO_COLOR=", "auto", true}, {"NO_COLOR=1", "auto", false}, {"NO_COLOR=1", "always", true}, {"NO_COLOR=", "never", false}} {
		term := testkit.StartTerminal(t, peekq(t, append(env, c.variable), "query", "--color", c.flag, "q"), 80, 24)
		finish(t, term, 0)
		if got := regexp.MustCompile("\x1b\\[[0-9;]*m").Match(term.Raw()); got != c.want {
			t.Errorf("%s --color %s: %q", c.variable, c.flag, term.Raw())
		}
	}
}

func TestServerTextNeverDrivesTheTerminal(t *testing.T) {
	t.Parallel()
	const hostile = `ok\u001b[2J\rno` + "\u009b\u202e"
	_, env := startMock(t, "hello\nschema "+hostile+":25 j:114\n"+`row "`+hostile+`",["`+hostile+"\"]\n"+`error {"code":"X","message":"`+hostile+`"}`)
	for _, format := range []string{"table", "vertical", "jsonl", "json", "csv", "tsv", "markdown"} {
		term := testkit.StartTerminal(t, peekq(t, append(env, "TERM=dumb"), "query", "--format", format, "q"), 200, 24)
		finish(t, term, 1)
		if raw := strings.ReplaceAll(string(term.Raw()), "\r\n", "\n"); strings.ContainsAny(raw, "\x1b\r\u009b\u202e") || strings.Count(raw, "u009b")+strings.Count(raw, "&#x9b;") != 4 {
			t.Errorf("%s: %q", format, raw)
		}
	}
}

func TestProgressWhileRowsGoToAFile(t *testing.T) {
	t.Parallel()
	mock, env := startMock(t, "hello\nschema a:23\nrows 1500 1\nwait\ncomplete")
	term := testkit.StartTerminal(t, peekq(t, env, "query", "--limit", "2000", "-o", "out.jsonl", "q"), 80, 24)
	term.WaitFor("1,500 rows · 11.7 KiB")
	mock.Release()
	if screen := finish(t, term, 0); !regexp.MustCompile(`^1,500 rows · [\d.]+ m?s · replica · 127.0.0.1:\d+ \(beta/tenant-a\)$`).MatchString(screen) {
		t.Errorf("screen:\n%s", screen)
	}
}

func TestTerminalOnStdinDoesNotHang(t *testing.T) {
	t.Parallel()
	_, env := startMock(t, "")
	for command, want := range map[string]string{"query": "no SQL was given", "decode": "no stream was given"} {
		if screen := finish(t, testkit.StartTerminal(t, peekq(t, env, command), 200, 24), 2); !strings.Contains(screen, want) {
			t.Errorf("screen:\n%s", screen)
		}
	}
}

func TestPager(t *testing.T) {
	t.Parallel()
	start := func(script, pager string) (*testkit.Mock, *exec.Cmd, *testkit.Terminal) {
		mock, env := startMock(t, script)
		cmd := peekq(t, append(env, "PAGER="+pager), "query", "--pager", "q")
		return mock, cmd, testkit.StartTerminal(t, cmd, 80, 24)
	}

	_, cmd, term := start("hello\nschema a:25\nrow \"paged\"\ncomplete", "cat > seen")
	screen := finish(t, term, 0)
	if seen, err := os.ReadFile(filepath.Join(cmd.Dir, "seen")); !bytes.Contains(seen, []byte("│ paged │")) || strings.Contains(screen, "paged") {
		t.Errorf("the pager got %q (%v), the screen:\n%s", seen, err, screen)
	}

	mock, _, term := start(oneRowThenWait, "head -n 1 > seen")
	testkit.Receive(t, mock.Left, "quitting the pager to close the request")
	if screen := finish(t, term, 141); screen != "" {
		t.Errorf("screen:\n%s", screen)
	}

	_, _, term = start(oneRowThenWait, "no-such-pager")
	if screen := finish(t, term, 8); !strings.Contains(screen, "check PAGER") {
		t.Errorf("screen:\n%s", screen)
	}
}

func TestRowsAreMarkedOnceTheUserHasMovedTheCursor(t *testing.T) {
	t.Parallel()
	for name, move := range map[string]func(*testing.T, *exec.Cmd, *testkit.Terminal){
		"enter": func(_ *testing.T, _ *exec.Cmd, term *testkit.Terminal) {
			term.Type("hello?\n")
			term.WaitFor("hello?")
		},
		"suspended": func(t *testing.T, cmd *exec.Cmd, _ *testkit.Terminal) {
			sendSignal(t, cmd, syscall.SIGSTOP)
			sendSignal(t, cmd, syscall.SIGCONT)
		},
	} {
		t.Run(name, func(t *testing.T) {
			mock, env := startMock(t, "hello\nschema a:25\nrow \"first\"\nwait\nrow \"second\"\nwait\n"+failure)
			cmd := peekq(t, env, "query", "q")
			term := testkit.StartTerminal(t, cmd, 80, 24)
			term.WaitFor("first")
			move(t, cmd, term)
			mock.Release()
			term.WaitFor("second")
			term.Type("\x03")
			if screen := finish(t, term, 130); !strings.Contains(screen, "!! peekq: the rows above are void") {
				t.Errorf("screen:\n%s", screen)
			}
		})
	}
}

func TestBackgroundJobDrawsNoSpinner(t *testing.T) {
	t.Parallel()
	_, env := startMock(t, "wait")
	cmd := peekq(t, env, "query", "--timeout", "700ms", "q")
	cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-mc", `"$@" & wait $!`, "sh"}, cmd.Args...)
	term := testkit.StartTerminal(t, cmd, 80, 24)
	if finish(t, term, 6); bytes.Contains(term.Raw(), []byte("waiting")) {
		t.Errorf("%q", term.Raw())
	}
}

func TestPagerThatHasFallenBehindGetsTheVoidLine(t *testing.T) {
	t.Parallel()
	mock, env := startMock(t, floodThenWait)
	pager := "PAGER=echo started; read key < /dev/tty; tail -n 1"
	cmd := peekq(t, append(env, pager), "query", "--pager", "--limit", "99999", "q")
	term := testkit.StartTerminal(t, cmd, 80, 24)
	term.WaitFor("started")
	sendSignal(t, cmd, syscall.SIGINT)
	testkit.Receive(t, mock.Left, "the request to close")
	time.Sleep(time.Second) // longer than a blocked pipe is waited for
	term.Type("\n")
	if screen := finish(t, term, 130); !strings.Contains(screen, "\n\"peekq: the rows above are void: interrupted") {
		t.Errorf("screen:\n%s", screen)
	}
}

func TestLaterRowsFitAResizedWindow(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("x", 60)
	for format, want := range map[string]string{"table": "│ second " + long[:28] + "… │", "vertical": "a text │ second " + long[:24] + "\n       │ x"} {
		mock, env := startMock(t, "hello\nschema a:25\nrow \"first "+long+"\"\nwait\nrow \"second "+long+"\"\ncomplete")
		term := testkit.StartTerminal(t, peekq(t, env, "query", "--format", format, "q"), 80, 24)
		term.WaitFor("first")
		term.Resize(40, 24)
		mock.Release()
		if screen := finish(t, term, 0); !strings.Contains(screen, want) {
			t.Errorf("want %q on the screen:\n%s", want, screen)
		}
	}
}

func TestFailureKeepsEarlierResultsOnScreen(t *testing.T) {
	t.Parallel()
	first, second := testkit.NewMock("hello\nschema a:25\nrow \"settled\"\ncomplete"), testkit.NewMock("hello\nschema b:25\nrow \"provisional\"\nwait\n"+failure)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if len(first.Requests()) == 0 {
			first.ServeHTTP(w, r)
		} else {
			second.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	term := testkit.StartTerminal(t, afterPrompt(peekq(t, serverEnv(server.URL), "query", "select 1; select 2")), 80, 24)
	term.WaitFor("provisional")
	second.Release()
	want := regexp.MustCompile(`(?s)^\$ prompt\n╭.*│ settled │\n╰─+╯\n1 row ·[^\n]*\n+peekq: statement 2: query failed`)
	if screen := finish(t, term, 1); !want.MatchString(screen) {
		t.Errorf("screen:\n%s", screen)
	}
}
