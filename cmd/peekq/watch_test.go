//go:build unix

package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"peekq/internal/dev/testkit"
	"peekq/internal/gaq"
	"peekq/internal/gaq/gaqwrite"
)

// cubeServer publishes the messages that a test gives it.
type cubeServer struct {
	env      []string
	messages chan gaqwrite.Message
	hangUp   chan struct{}
	stopped  chan struct{}
}

// startCube publishes firstView at once, if there is one.
func startCube(t *testing.T, firstView ...[]any) *cubeServer {
	s := &cubeServer{messages: make(chan gaqwrite.Message, 1000), hangUp: make(chan struct{}, 1), stopped: make(chan struct{}, 10)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // only then is a client's leaving noticed
		switch strings.TrimPrefix(r.URL.Path, gaq.BasePath) {
		case gaq.CreatePath:
			fmt.Fprint(w, `{"publisherId":"p1"}`)
		case gaq.StopPath:
			s.stopped <- struct{}{}
		case gaq.SubscribePath:
			w.Header().Set("Content-Type", gaq.MediaType)
			for {
				select {
				case m := <-s.messages:
					_ = m.Write(w) // the client may have left
					w.(http.Flusher).Flush()
				case <-s.hangUp:
					return
				case <-r.Context().Done():
					return
				}
			}
		}
	}))
	t.Cleanup(server.Close)
	s.env = []string{"PEEKQ_URL=" + server.URL}
	if firstView != nil {
		s.send(1, firstView...)
	}
	return s
}

// startOnPipe starts cmd once connect has given it the writing end of a pipe, and returns the reading end.
func startOnPipe(t *testing.T, cmd *exec.Cmd, connect func(pipe *os.File)) *os.File {
	t.Helper()
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = reader.Close() })
	defer writer.Close()
	connect(writer)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	return reader
}

// send publishes rows of a key and an amount: all of them at epoch 1, and a delta after that.
func (s *cubeServer) send(epoch int, rows ...[]any) {
	s.messages <- gaqwrite.Message{
		QueryID: "q1", Branch: "trial", Epoch: int64(epoch), Delta: epoch > 1, Rows: rows,
		Levels:   []arrow.Field{gaqwrite.Field("Key", arrow.BinaryTypes.String)},
		Measures: []arrow.Field{gaqwrite.Field("Amount", arrow.PrimitiveTypes.Float64)},
	}
}

func numberedRows(n int) (rows [][]any) {
	for i := range n {
		rows = append(rows, []any{fmt.Sprintf("k%05d", i), float64(i)})
	}
	return rows
}

func watchArgs(more ...string) []string {
	return append([]string{"watch", "--cube", "Risk", "--measure", "Amount"}, more...)
}

func TestWatchStopsThePublisherOnTheWayOut(t *testing.T) {
	for name, c := range map[string]struct {
		rows   int
		signal os.Signal // or else the pipe is closed
		code   int
	}{
		"SIGINT":                      {1, os.Interrupt, 130},
		"SIGTERM on a blocked pipe":   {50_000, syscall.SIGTERM, 143},
		"closed pipe on a quiet cube": {1, nil, 141},
		"closed pipe in an epoch":     {50_000, nil, 141},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cube := startCube(t, numberedRows(c.rows)...)
			var stderr bytes.Buffer
			cmd := peekq(t, cube.env, watchArgs()...)
			reader := startOnPipe(t, cmd, func(pipe *os.File) { cmd.Stdout, cmd.Stderr = pipe, &stderr })
			out := bufio.NewReader(reader)
			_, err := out.ReadString('\n')
			if err != nil {
				t.Fatal(err)
			}
			if c.signal == nil {
				err = reader.Close()
			} else {
				err = cmd.Process.Signal(c.signal)
			}
			if code := testkit.ExitCode(t, cmd); err != nil || code != c.code || c.signal == nil && stderr.Len() > 0 {
				t.Errorf("exit code %d, %v: %s", code, err, &stderr)
			}
			testkit.Receive(t, cube.stopped, "the call to stop")
			if rest, _ := io.ReadAll(out); c.signal != nil && bytes.Contains(rest, []byte("commit")) != (c.rows == 1) {
				t.Errorf("want a commit only after a whole epoch, got %d bytes ending in %q", len(rest), rest[max(0, len(rest)-80):])
			}
		})
	}
}

func TestWatchStopsThoughTheReaderOfItsRecordingHasStalled(t *testing.T) {
	t.Parallel()
	cube := startCube(t, numberedRows(100_000)...)
	cmd := peekq(t, cube.env, watchArgs("--save", "/dev/fd/3")...)
	reader := startOnPipe(t, cmd, func(pipe *os.File) { cmd.ExtraFiles = []*os.File{pipe} })
	if _, err := reader.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	sendSignal(t, cmd, syscall.SIGINT)
	if code := testkit.ExitCode(t, cmd); code != 130 {
		t.Errorf("exit code %d", code)
	}
	testkit.Receive(t, cube.stopped, "the call to stop")
}

func TestWatchOnATerminal(t *testing.T) {
	t.Parallel()
	cube := startCube(t)
	term := testkit.StartTerminal(t, peekq(t, cube.env, watchArgs("--sort", "Amount", "--reconnect")...), 90, 10)
	term.WaitFor("waiting for the first view")
	cube.send(1, numberedRows(100)...)
	term.WaitFor("100 rows, 96 not shown · epoch 1 on trial")
	term.WaitFor("k00096")

	cube.send(2, []any{"k00003", 500.0}, []any{"k00099", gaqwrite.Removed}, []any{"\x1b[2J", 400.0})
	term.WaitFor(`"\u001b[2J"`)
	term.WaitFor("▁█")
	term.Resize(90, 20)
	term.WaitFor("86 not shown")

	cube.hangUp <- struct{}{}
	term.WaitFor("STALE")
	cube.send(1, []any{"again", 1.0})
	term.WaitFor("\nRisk · 1 row · epoch 1")

	term.Type("\x03")
	code, screen := term.Wait(), term.Screen()
	if code != 130 || strings.Count(screen, "│ again") != 1 || !strings.Contains(screen, "peekq: reconnecting: the server ended the stream") {
		t.Errorf("exit code %d, leaving\n%s", code, screen)
	}
	if raw := term.Raw(); bytes.Contains(raw, []byte("\x1b[2J")) || bytes.Count(raw, []byte("\x1b[?1049l")) != 1 {
		t.Errorf("the screen was cleared, or not restored: %q", raw)
	}
}

func TestWatchGivesTheScreenBackWhileSuspended(t *testing.T) {
	t.Parallel()
	cube := startCube(t, []any{"first", 1.0})
	cmd := peekq(t, cube.env)
	// With -m the shell has job control, as at a prompt.
	cmd.Path, cmd.Args = "/bin/sh", []string{"sh", "-mc", "echo earlier; peekq " + strings.Join(watchArgs("--updates", "2"), " ") + "; echo prompt; read line; fg"}
	term := testkit.StartTerminal(t, cmd, 80, 20)
	term.WaitFor("epoch 1")
	term.Type("\x1a")
	term.WaitFor("prompt")
	if screen := term.Screen(); !strings.Contains(screen, "earlier") || strings.Contains(screen, "epoch 1") {
		t.Errorf("want the shell's own screen, got\n%s", screen)
	}
	term.Type("\n")
	term.WaitFor("epoch 1")
	cube.send(2, []any{"second", 2.0})
	if code, screen := term.Wait(), term.Screen(); code != 0 || !strings.Contains(screen, "earlier") || !strings.Contains(screen, "2 rows") {
		t.Errorf("exit code %d, leaving\n%s", code, screen)
	}
}

func TestWatchDropsFramesButNoUpdate(t *testing.T) {
	t.Parallel()
	const updates = 300
	cube := startCube(t)
	start := time.Now()
	term := testkit.StartTerminal(t, peekq(t, cube.env, watchArgs("--updates", fmt.Sprint(updates))...), 80, 10)
	for i, row := range numberedRows(updates) {
		cube.send(i+1, row)
		time.Sleep(2 * time.Millisecond)
	}
	if code := term.Wait(); code != 0 || !strings.Contains(term.Screen(), "300 rows, 296 not shown · epoch 300") {
		t.Errorf("exit code %d, leaving\n%s", code, term.Screen())
	}
	if frames, took := bytes.Count(term.Raw(), []byte("\x1b[?2026h")), time.Since(start); float64(frames) > 20*took.Seconds() {
		t.Errorf("%d frames in %v", frames, took)
	}
}

func TestWatchOnADumbTerminalOrAsJSON(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ term, format string }{{"dumb", "table"}, {"xterm", "jsonl"}} {
		cube := startCube(t, []any{"a\u009bb", 1.0})
		term := testkit.StartTerminal(t, peekq(t, append(cube.env, "TERM="+c.term), watchArgs("--updates", "1", "--format", c.format)...), 120, 10)
		if code := term.Wait(); code != 0 || bytes.ContainsAny(term.Raw(), "\x1b\u009b") || !strings.Contains(term.Screen(), `"a\u009bb"`) {
			t.Errorf("%v: exit code %d: %q", c, code, term.Raw())
		}
	}
}

func TestWatchEndsAtItsDeadlineThoughItsReaderHasStalled(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		flags     []string
		stderrToo bool
	}{{nil, false}, {nil, true}, {[]string{"--once"}, false}, {[]string{"-o", os.DevNull, "--save", "/dev/stdout"}, false}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			t.Parallel()
			cube := startCube(t, numberedRows(100_000)...)
			var stderr bytes.Buffer
			cmd := peekq(t, cube.env, watchArgs(append(c.flags, "--for", "2s")...)...)
			startOnPipe(t, cmd, func(pipe *os.File) {
				if cmd.Stdout, cmd.Stderr = pipe, &stderr; c.stderrToo {
					cmd.Stderr = pipe
				}
			})
			// On a busy machine the time may be up before the view has arrived, which is 6.
			if code := testkit.ExitCode(t, cmd); code != 6 && (code != 8 || !c.stderrToo && !strings.Contains(stderr.String(), "--for ran out")) {
				t.Errorf("exit code %d: %s", code, &stderr)
			}
		})
	}
}

func TestWatchThatEndsStaleFails(t *testing.T) {
	t.Parallel()
	cube := startCube(t, []any{"k", 1.0})
	term := testkit.StartTerminal(t, peekq(t, cube.env, watchArgs("--reconnect", "--for", "3s")...), 120, 20)
	term.WaitFor("epoch 1")
	cube.hangUp <- struct{}{}
	if code, screen := term.Wait(), term.Screen(); code != 6 || !strings.Contains(screen, "the view of Risk was stale at the end: reconnecting") {
		t.Errorf("exit code %d, leaving\n%s", code, screen)
	}
}

func TestWatchMarksBreachesOnATerminal(t *testing.T) {
	t.Parallel()
	cube := startCube(t, numberedRows(100)...)
	term := testkit.StartTerminal(t, peekq(t, cube.env, watchArgs("--alert", "Amount > 98", "--alert", "Amount < 0")...), 90, 10)
	term.WaitFor("1 BREACH · Risk · 100 rows, 96 not shown")
	cube.send(2, []any{"k00001", -5.0})
	term.WaitFor("! -5")
	term.WaitFor("2 BREACHES")
	cube.send(3, []any{"k00001", 5.0}, []any{"k00099", gaqwrite.Removed})
	term.WaitFor("\nRisk · 99 rows")
	if term.Type("\x03"); term.Wait() != 130 || strings.Contains(term.Screen(), "! ") {
		t.Errorf("leaving\n%s", term.Screen())
	}
}
