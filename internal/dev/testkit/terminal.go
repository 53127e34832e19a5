//go:build unix

package testkit

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/creack/pty"
	"github.com/hinshun/vt10x"
)

// Terminal is a command running on a pseudo-terminal, and the screen that it draws.
type Terminal struct {
	t      testing.TB
	cmd    *exec.Cmd
	pty    *os.File
	screen vt10x.Terminal
	closed chan struct{}

	mu  sync.Mutex
	raw []byte
}

// StartTerminal starts cmd with each of its streams that is not set on a new terminal.
func StartTerminal(t testing.TB, cmd *exec.Cmd, columns, rows int) *Terminal {
	t.Helper()
	master, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: uint16(columns), Rows: uint16(rows)})
	if err != nil {
		t.Fatalf("starting %v on a pseudo-terminal: %v", cmd.Args, err)
	}
	term := &Terminal{t: t, cmd: cmd, pty: master, screen: vt10x.New(vt10x.WithSize(columns, rows)), closed: make(chan struct{})}
	go term.pump()
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = master.Close()
	})
	return term
}

func (term *Terminal) pump() {
	defer close(term.closed)
	buf, drawn := make([]byte, 32<<10), 0
	for {
		n, err := term.pty.Read(buf)
		term.mu.Lock()
		term.raw = append(term.raw, buf[:n]...)
		// The emulator drops a character that is split between two writes.
		end := len(term.raw)
		for back := 1; back < utf8.UTFMax && end-back >= drawn; back++ {
			if utf8.RuneStart(term.raw[end-back]) && !utf8.FullRune(term.raw[end-back:]) {
				end -= back
				break
			}
		}
		_, _ = term.screen.Write(term.raw[drawn:end])
		drawn = end
		term.mu.Unlock()
		if err != nil {
			return
		}
	}
}

// Screen returns what is visible, without trailing blanks. Each character takes one cell.
func (term *Terminal) Screen() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	var lines []string
	for line := range strings.Lines(term.screen.String()) {
		lines = append(lines, strings.TrimRight(line, " \n"))
	}
	return strings.TrimRight(strings.Join(lines, "\n"), "\n")
}

// Raw returns every byte written to the terminal so far.
func (term *Terminal) Raw() []byte {
	term.mu.Lock()
	defer term.mu.Unlock()
	return bytes.Clone(term.raw)
}

// WaitFor returns once text is on the screen.
func (term *Terminal) WaitFor(text string) {
	term.t.Helper()
	for deadline := time.Now().Add(Patience); !strings.Contains(term.Screen(), text); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			term.t.Fatalf("%q never showed on the screen:\n%s", text, term.Screen())
		}
	}
}

// Type sends keys.
func (term *Terminal) Type(keys string) {
	term.t.Helper()
	if _, err := term.pty.WriteString(keys); err != nil {
		term.t.Fatal(err)
	}
}

// Resize changes the window, which signals the command.
func (term *Terminal) Resize(columns, rows int) {
	term.t.Helper()
	term.mu.Lock()
	defer term.mu.Unlock()
	term.screen.Resize(columns, rows)
	if err := pty.Setsize(term.pty, &pty.Winsize{Cols: uint16(columns), Rows: uint16(rows)}); err != nil {
		term.t.Fatal(err)
	}
}

// Wait returns the command's exit code, once all its output is on the screen.
func (term *Terminal) Wait() int {
	term.t.Helper()
	code := ExitCode(term.t, term.cmd)
	Receive(term.t, term.closed, "the end of the terminal's output")
	return code
}
