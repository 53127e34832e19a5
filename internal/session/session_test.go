//go:build unix

package session

import (
	"context"
	"encoding/pem"
	"io"
	"net/http/httptest"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"

	"peekq/internal/config"
	"peekq/internal/dev/testkit"
	"peekq/internal/fault"
	"peekq/internal/sqlstream"
	"peekq/internal/term"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// newConsole returns a console whose outputs are files in dir, named stdout and stderr.
func newConsole(ctx context.Context, t *testing.T, dir string, variables map[string]string) *Console {
	create := func(name string) *os.File {
		file := must(os.Create(filepath.Join(dir, name)))
		t.Cleanup(func() { _ = file.Close() })
		return file
	}
	variables["PEEKQ_CONFIG"] = filepath.Join(dir, "config.yaml")
	return NewConsole(ctx, create("stdin"), create("stdout"), create("stderr"), func(name string) (string, bool) { value, ok := variables[name]; return value, ok })
}

// HTTP/2 can cancel a request and keep its connection, so the server's view of the client's address shows the reuse.
func TestAStatementRunsAfterAnInterruptedOne(t *testing.T) {
	mock := testkit.NewMock("hello\nschema n:23\nrow 1\nwait\nrow 2\ncomplete")
	server := httptest.NewUnstartedServer(mock)
	server.EnableHTTP2 = true
	server.StartTLS()
	defer server.Close()
	dir := t.TempDir()
	caFile, runs := filepath.Join(dir, "ca.pem"), filepath.Join(dir, "runs")
	if err := os.WriteFile(caFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}

	root, release := term.SignalContext()
	defer release()
	console := newConsole(root, t, dir, map[string]string{})
	s := must(Open(console, Options{Settings: config.Settings{
		URL: server.URL, Env: "beta", Tenant: "a", CAFile: caFile,
		TokenCommand: []string{"sh", "-c", `echo ran >> "$0"; echo t0ken-for-tests`, runs},
	}}))
	defer s.Close()
	run := func(meanwhile func()) error {
		ctx, done := term.Interruptible(root)
		defer done()
		sent, ended := len(mock.Requests()), make(chan error)
		go func() {
			ended <- (&Preview{Console: console}).Query(ctx, s, Statement{Request: sqlstream.Request{SQL: "SELECT n FROM t"}})
		}()
		testkit.Eventually(t, "the request", func() bool { return len(mock.Requests()) > sent })
		meanwhile()
		return testkit.Receive(t, ended, "the statement's end")
	}

	if err := run(func() { _ = syscall.Kill(os.Getpid(), syscall.SIGINT) }); fault.KindOf(err) != fault.Interrupted {
		t.Fatalf("want an interruption, got %v", err)
	}
	testkit.Receive(t, mock.Left, "the server to see the request cancelled")
	if err := run(mock.Release); err != nil {
		t.Fatal(err)
	}
	if got := string(must(os.ReadFile(console.Out.File.Name()))); got != "{\"n\":1}\n{\"n\":2}\n" {
		t.Errorf("want the second statement's rows alone, got %q", got)
	}
	if requests := mock.Requests(); requests[0].RemoteAddr != requests[1].RemoteAddr {
		t.Errorf("want one connection, got %s and %s", requests[0].RemoteAddr, requests[1].RemoteAddr)
	}
	if got := string(must(os.ReadFile(runs))); got != "ran\n" {
		t.Errorf("want the token command run once, got %q", got)
	}
}

func TestAnInterruptedReadLeavesTheNextKeysAlone(t *testing.T) {
	in, keys, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	ctx, cancel := context.WithCancel(t.Context())
	stdin, typed := term.Stream{File: in}, make([]byte, 1)
	reader := stdin.Reader(ctx)
	_, _ = keys.WriteString("a")
	must(reader.Read(typed))
	time.AfterFunc(20*time.Millisecond, cancel) // once the read has begun to wait
	if _, err := reader.Read(typed); err == nil {
		t.Fatal("want the read to be interrupted")
	}
	_, _ = keys.WriteString("next")
	_ = keys.Close()
	goleak.VerifyNone(t)
	if got := string(must(io.ReadAll(in))); got != "next" {
		t.Errorf("the next reader got %q", got)
	}
}
