//go:build unix

package main

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"peekq/internal/dev/testkit"
)

const (
	oneRowThenWait = "hello\nschema n:23\nrow 1\nwait\nrow 2\ncomplete"
	// More than every buffer on the way holds, so that peekq blocks on a reader that does not read.
	floodThenWait = "hello\nschema n:25\nrows 30000 \"0123456789012345678901234567890123456789\"\nwait"
)

// startPiped starts cmd with a pipe for its output, which the test reads or leaves unread.
func startPiped(t *testing.T, cmd *exec.Cmd) (stdout *os.File, stderr *bytes.Buffer) {
	t.Helper()
	stdout, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	t.Cleanup(func() { _ = stdout.Close() })
	stderr = new(bytes.Buffer)
	cmd.Stdout, cmd.Stderr = writer, stderr
	if err := errors.Join(stdout.SetReadDeadline(time.Now().Add(testkit.Patience)), cmd.Start()); err != nil {
		t.Fatal(err)
	}
	return stdout, stderr
}

func wantLine(t *testing.T, r *bufio.Reader, want string) {
	t.Helper()
	if got, err := r.ReadString('\n'); got != want+"\n" {
		t.Fatalf("want the line %q, got %q, %v", want, got, err)
	}
}

func wantExit(t *testing.T, cmd *exec.Cmd, want int) {
	t.Helper()
	if got := testkit.ExitCode(t, cmd); got != want {
		t.Fatalf("want exit code %d, got %d; stderr: %v", want, got, cmd.Stderr)
	}
}

func sendSignal(t *testing.T, cmd *exec.Cmd, signal syscall.Signal) {
	t.Helper()
	if err := cmd.Process.Signal(signal); err != nil {
		t.Fatal(err)
	}
}

func TestRowShowsWhileTheStreamStalls(t *testing.T) {
	t.Parallel()
	mock, env := startMock(t, oneRowThenWait)
	cmd := peekq(t, env, "query", "q")
	silent, err := cmd.StdinPipe() // open and silent, as under a CI runner
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	stdout, _ := startPiped(t, cmd)
	lines := bufio.NewReader(stdout)
	wantLine(t, lines, `{"n":1}`)
	mock.Release()
	wantLine(t, lines, `{"n":2}`)
	wantExit(t, cmd, 0)
}

func TestClosedPipeIsSilent(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{"stalled": oneRowThenWait, "flooding": floodThenWait} {
		t.Run(name, func(t *testing.T) {
			mock, env := startMock(t, script)
			cmd := peekq(t, env, "query", "--limit", "99999", "q")
			stdout, stderr := startPiped(t, cmd)
			if _, err := stdout.Read(make([]byte, 1)); errors.Join(err, stdout.Close()) != nil {
				t.Fatal(err)
			}
			testkit.Receive(t, mock.Left, "the request to close")
			if wantExit(t, cmd, 141); stderr.Len() > 0 {
				t.Errorf("stderr: %s", stderr)
			}
		})
	}
}

func TestSignalsVoidTheRows(t *testing.T) {
	t.Parallel()
	for signal, code := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGTERM: 143} {
		for name, script := range map[string]string{"stalled": oneRowThenWait, "blocked": floodThenWait} {
			t.Run(fmt.Sprint(signal, " ", name), func(t *testing.T) {
				mock, env := startMock(t, script)
				cmd := peekq(t, env, "query", "--limit", "99999", "--summary", "s.json", "q")
				stdout, _ := startPiped(t, cmd)
				if _, err := stdout.Read(make([]byte, 1)); err != nil {
					t.Fatal(err)
				}
				sendSignal(t, cmd, signal)
				testkit.Receive(t, mock.Left, "the request to close")
				wantExit(t, cmd, code) // with the pipe still unread

				rest, _ := io.ReadAll(stdout)
				canVoid := runtime.GOOS == "linux" || name == "stalled"
				if canVoid && !bytes.HasSuffix(rest, []byte("}\n\"peekq: the rows above are void: interrupted\n")) {
					t.Errorf("the output ends in %q", rest[max(0, len(rest)-80):])
				}
				if summary, err := os.ReadFile(filepath.Join(cmd.Dir, "s.json")); !bytes.Contains(summary, fmt.Appendf(nil, `"exitCode":%d`, code)) {
					t.Errorf("summary: %s, %v", summary, err)
				}
			})
		}
	}
}

func TestDeadlineHoldsWhileOutputIsBlocked(t *testing.T) {
	t.Parallel()
	_, env := startMock(t, floodThenWait)
	cmd := peekq(t, env, "query", "--limit", "99999", "--timeout", "500ms", "q")
	startPiped(t, cmd)
	wantExit(t, cmd, 6)
}

func TestSignalWhileWaitingForInput(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"query", "decode"} {
		_, env := startMock(t, "")
		cmd := peekq(t, env, command, "--summary", "s.json")
		silent, err := cmd.StdinPipe()
		if err != nil {
			t.Fatal(err)
		}
		startPiped(t, cmd)
		testkit.Eventually(t, "the summary to be opened", func() bool { return len(filesIn(t, cmd.Dir)) > 0 })
		sendSignal(t, cmd, syscall.SIGINT)
		wantExit(t, cmd, 130)
		_ = silent.Close()
	}
}

func filesIn(t *testing.T, dir string) []os.DirEntry {
	t.Helper()
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	return entries
}

func TestKilledDuringOutputFile(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGQUIT, syscall.SIGKILL} {
		_, env := startMock(t, floodThenWait)
		cmd := peekq(t, env, "query", "--limit", "99999", "-o", "out.jsonl", "q")
		path := filepath.Join(cmd.Dir, "out.jsonl")
		if err := os.WriteFile(path, []byte("old"), 0o644); err != nil {
			t.Fatal(err)
		}
		startPiped(t, cmd)
		testkit.Eventually(t, "rows in a private temporary file", func() bool {
			info, err := filesIn(t, cmd.Dir)[0].Info()
			return err == nil && info.Size() > 1000 && info.Mode().Perm() == 0o600
		})
		sendSignal(t, cmd, signal)
		code := testkit.ExitCode(t, cmd)
		text, err := os.ReadFile(path)
		if files := filesIn(t, cmd.Dir); code == 0 || string(text) != "old" || len(files) != 1 && signal != syscall.SIGKILL {
			t.Errorf("%v: exit code %d, the file holds %.20q (%v), the folder %v", signal, code, text, err, files)
		}
	}
}

func TestStallAfterTheTerminal(t *testing.T) {
	t.Parallel()
	_, env := startMock(t, "hello\nschema n:23\nrow 1\ncomplete\nwait")
	cmd := peekq(t, env, "query", "--atomic", "q")
	stdout, stderr := startPiped(t, cmd)
	wantExit(t, cmd, 7)
	if rows, _ := io.ReadAll(stdout); len(rows) > 0 || !strings.Contains(stderr.String(), "still open") {
		t.Errorf("stdout: %q; stderr: %s", rows, stderr)
	}
}

func TestParsersChokeOnTheVoidLine(t *testing.T) {
	t.Parallel()
	_, env := startMock(t, "hello\nschema n:23\nrows 2 1\n"+`error {"code":"\"","message":"a \"quote\"\nand a line"}`)
	parseJSON := func(text []byte) (err error) {
		for dec := json.NewDecoder(bytes.NewReader(text)); err == nil && dec.More(); {
			err = dec.Decode(new(json.RawMessage))
		}
		return err
	}
	for name, parse := range map[string]func([]byte) error{
		"jsonl": parseJSON,
		"json":  parseJSON,
		"csv":   func(text []byte) error { _, err := csv.NewReader(bytes.NewReader(text)).ReadAll(); return err },
	} {
		text, _ := peekq(t, env, "query", "--format", name, "q").Output()
		void := "\n\"peekq: the rows above are void: the query failed" + map[string]string{"csv": "\xff"}[name] + "\n"
		if parse(text) == nil || !bytes.HasSuffix(text, []byte(void)) {
			t.Errorf("%s: %q", name, text)
		}
	}
}

func TestSlowReaderIsNotTheServersFault(t *testing.T) {
	t.Parallel()
	// More than a pipe holds and less than a block, so that a write is blocked when the terminal comes.
	rows := "hello | $LIMIT => 9999\nschema n:25\nrows 1000 \"" + strings.Repeat("x", 70) + "\"\n"
	mock, env := startMock(t, rows+"wait\nrow \"last\"\ncomplete\nwait")
	query, decode := peekq(t, env, "query", "--limit", "9999", "q"), peekq(t, nil, "decode", "--records", "saved")
	if err := os.WriteFile(filepath.Join(decode.Dir, "saved"), testkit.Stream(rows+"complete"), 0o600); err != nil {
		t.Fatal(err)
	}
	queried, _ := startPiped(t, query)
	decoded, _ := startPiped(t, decode)
	if _, err := queried.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	time.Sleep(200 * time.Millisecond) // so that the last rows wait for their own flush
	mock.Release()
	time.Sleep(200 * time.Millisecond)
	mock.Release()
	time.Sleep(5500 * time.Millisecond) // longer than a body may take to end
	for cmd, stdout := range map[*exec.Cmd]*os.File{query: queried, decode: decoded} {
		if _, err := io.Copy(io.Discard, stdout); err != nil {
			t.Errorf("%v: %v", cmd.Args, err)
		}
		wantExit(t, cmd, 0)
	}
}

func TestDeadlineHoldsWhileSaveIsBlocked(t *testing.T) {
	t.Parallel()
	_, env := startMock(t, floodThenWait)
	cmd := peekq(t, env, "query", "--limit", "99999", "--timeout", "500ms", "--save", "/dev/stdout", "-o", "rows", "q")
	startPiped(t, cmd)
	wantExit(t, cmd, 6)
}
