package main

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"peekq/internal/dev/testkit"
)

// TestMain puts this program on PATH as peekq, so every test runs the real main in a process of its own.
func TestMain(m *testing.M) {
	// The slow tests mostly wait for a time-out, so more may run at once than there are processors.
	_ = flag.Set("test.parallel", strconv.Itoa(max(runtime.GOMAXPROCS(0), 4)))
	testscript.Main(m, map[string]func(){"peekq": main})
}

// cleanEnv is an environment with none of the developer's settings in it.
func cleanEnv(home string) []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "TERM=xterm-256color",
		"PEEKQ_CONFIG=" + filepath.Join(home, "config.yaml"),
		"GORACE=atexit_sleep_ms=0",
	}
}

// peekq returns the command, not yet started, in a private home that is also its working directory.
func peekq(t *testing.T, env []string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "peekq", args...)
	cmd.Dir = t.TempDir()
	cmd.Env = append(cleanEnv(cmd.Dir), env...)
	return cmd
}

const mockToken = "t0ken-for-tests"

// serverEnv points peekq at a server.
func serverEnv(url string) []string {
	return []string{"PEEKQ_URL=" + url, "PEEKQ_ENV=beta", "PEEKQ_TENANT=tenant-a", "PEEKQ_TOKEN=" + mockToken}
}

// startMock serves a testkit.Mock script, and returns the variables that lead to it.
func startMock(t *testing.T, script string) (*testkit.Mock, []string) {
	t.Helper()
	mock := testkit.NewMock(script)
	server := httptest.NewServer(mock)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return mock, serverEnv(server.URL)
}

// TestScripts runs testdata/script. Besides testscript's own commands there are:
//
//	exits CODE PROGRAM ARG…   exec, with the exit code that it must give
//	mock FILE [VARIABLE]      serve the testkit.Mock script in FILE; sets the PEEKQ_ variables, or only VARIABLE to its URL
//	requests                  print what the latest mock has received
//	stream FILE OUT           write the body that the script in FILE describes
//	bytes OUT GO-STRING…      write a file that an archive cannot hold; N* before a string repeats it
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		UpdateScripts:       os.Getenv("UPDATE_GOLDEN") != "",
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, cleanEnv(env.WorkDir)...)
			env.Values[mockKey{}] = new(*testkit.Mock)
			root, err := filepath.Abs("../..")
			env.Setenv("REPO", root)
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": scriptExits, "mock": scriptMock, "requests": scriptRequests, "stream": scriptStream, "bytes": scriptBytes,
		},
	})
}

type mockKey struct{}

func scriptExits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("want exit code %s, got %d", args[0], code)
	}
}

func scriptMock(ts *testscript.TestScript, _ bool, args []string) {
	mock := testkit.NewMock(ts.ReadFile(args[0]))
	server := httptest.NewServer(mock)
	ts.Defer(server.Close)
	*ts.Value(mockKey{}).(**testkit.Mock) = mock
	if len(args) > 1 {
		ts.Setenv(args[1], server.URL)
		return
	}
	for _, variable := range serverEnv(server.URL) {
		name, value, _ := strings.Cut(variable, "=")
		ts.Setenv(name, value)
	}
}

func scriptRequests(ts *testscript.TestScript, _ bool, _ []string) {
	out := ts.Stdout()
	for _, r := range (*ts.Value(mockKey{}).(**testkit.Mock)).Requests() {
		fmt.Fprintln(out, r.Method, r.URL)
		for _, name := range slices.Sorted(maps.Keys(r.Header)) {
			fmt.Fprintf(out, "%s: %s\n", name, strings.Join(r.Header[name], " & "))
		}
		fmt.Fprintln(out, r.Text)
	}
}

func scriptStream(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), testkit.Stream(ts.ReadFile(args[0])), 0o600))
}

func scriptBytes(ts *testscript.TestScript, _ bool, args []string) {
	var data []byte
	for _, arg := range args[1:] {
		count, quoted, _ := strings.Cut(arg, "*")
		times, err := strconv.Atoi(count)
		if err != nil {
			times, quoted = 1, arg
		}
		text, err := strconv.Unquote(quoted)
		ts.Check(err)
		data = append(data, strings.Repeat(text, times)...)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), data, 0o600))
}
