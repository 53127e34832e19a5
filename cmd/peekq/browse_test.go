//go:build unix

package main

import (
	"bytes"
	"encoding/base64"
	"strings"
	"syscall"
	"testing"

	"peekq/internal/dev/testkit"
)

const firstRows = "hello\nschema city:25\nrow \"Oslo\"\nwait\nrow \"Lyon\"\n"

func TestBrowserFollowsTheStream(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		terminal, status string
		code             int
	}{
		{"complete", " 2 rows ·", 0},
		{"truncated row_limit", "TRUNCATED at 2 rows", 3},
		{failure, "VOID: the query failed", 1},
		{"cut", "VOID: the stream was incomplete", 7},
	} {
		t.Run(c.status, func(t *testing.T) {
			mock, env := startMock(t, firstRows+c.terminal)
			cmd := afterPrompt(peekq(t, env, "query", "--browse", "--limit", "2"))
			cmd.Args[2] = `echo '$ prompt'; echo q | "$@"` // standard input holds the SQL
			term := testkit.StartTerminal(t, cmd, 80, 24)
			term.WaitFor("PROVISIONAL: 1 row so far")
			term.WaitFor("Oslo")
			mock.Release()
			term.WaitFor(c.status)
			term.Type("q")
			if screen := finish(t, term, c.code); !strings.HasPrefix(screen, "$ prompt\n") || strings.Contains(screen, "Oslo") {
				t.Errorf("the screen was not given back:\n%s", screen)
			}
		})
	}
}

func TestLeavingTheBrowserEarlyCancelsTheQuery(t *testing.T) {
	t.Parallel()
	for key, code := range map[string]int{"q": 141, "\x03": 130} {
		mock, env := startMock(t, firstRows)
		term := testkit.StartTerminal(t, peekq(t, env, "query", "--browse", "q"), 80, 24)
		term.WaitFor("Oslo")
		term.Type(key)
		testkit.Receive(t, mock.Left, "the request to close")
		finish(t, term, code)
	}
}

func TestBrowserOutlivesATimeOutButNotASignal(t *testing.T) {
	t.Parallel()
	_, env := startMock(t, firstRows)
	cmd := peekq(t, env, "query", "--browse", "--timeout", "2s", "q")
	term := testkit.StartTerminal(t, cmd, 80, 24)
	term.WaitFor("VOID: timed out")
	sendSignal(t, cmd, syscall.SIGTERM)
	if screen := finish(t, term, 6); !strings.HasPrefix(screen, "peekq: timed out") {
		t.Errorf("screen:\n%s", screen)
	}
}

func TestBrowserCopiesFromAPipedStream(t *testing.T) {
	t.Parallel()
	stream := testkit.Stream("hello\nschema note:25\nrow \"a\\tb\\u001b[201~\"\ncomplete")
	cmd := afterPrompt(peekq(t, []string{"STREAM=" + base64.StdEncoding.EncodeToString(stream)}, "decode", "--browse"))
	cmd.Args[2] = `echo "$STREAM" | base64 -d | "$@"`
	term := testkit.StartTerminal(t, cmd, 80, 24)
	term.WaitFor(" 1 row ·")
	term.Type("y")
	term.WaitFor("control characters as escapes")
	want := "\x1b]52;c;" + base64.StdEncoding.EncodeToString([]byte("a\tb\\u001b[201~"))
	testkit.Eventually(t, "the clipboard to be set", func() bool { return bytes.Contains(term.Raw(), []byte(want)) })
	term.Type("q")
	finish(t, term, 0)
}

func TestEarlyFailureOpensNoBrowser(t *testing.T) {
	t.Parallel()
	_, env := startMock(t, "hello\nschema a:25\n"+failure)
	finish(t, testkit.StartTerminal(t, peekq(t, env, "query", "--browse", "q"), 80, 24), 1)
}

func TestALongResultThatIsTooWideNamesTheBrowser(t *testing.T) {
	t.Parallel()
	for rows, want := range map[int]bool{2: false, 20: true} {
		_, env := startMock(t, "hello\nschema a:20 b:20\n"+strings.Repeat(`row "1234567890123456789","1234567890123456789"`+"\n", rows)+"complete")
		screen := finish(t, testkit.StartTerminal(t, peekq(t, env, "query", "q"), 40, 24), 0)
		if strings.Contains(screen, "too wide") != want {
			t.Errorf("%d rows:\n%s", rows, screen)
		}
	}
}

func TestWorkbookNeverReachesATerminal(t *testing.T) {
	t.Parallel()
	mock, env := startMock(t, "hello\nschema a:25\ncomplete")
	for _, path := range []string{"-", "/dev/tty"} {
		screen := finish(t, testkit.StartTerminal(t, peekq(t, env, "query", "--format", "xlsx", "-o", path, "q"), 80, 24), 2)
		if !strings.Contains(screen, "a workbook cannot be shown") || len(mock.Requests()) > 0 {
			t.Errorf("after %d requests:\n%s", len(mock.Requests()), screen)
		}
	}
}
