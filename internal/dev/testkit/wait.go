package testkit

import (
	"os/exec"
	"testing"
	"time"
)

// Patience is how long a test waits for something that should happen at once.
// It keeps a fault from hanging the run, and is no statement about speed.
const Patience = 30 * time.Second

// ExitCode waits for a started command. It is -1 if a signal killed the command.
func ExitCode(t testing.TB, cmd *exec.Cmd) int {
	t.Helper()
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	if err := Receive(t, exited, "the command's exit"); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return cmd.ProcessState.ExitCode()
}

// Receive returns the next value from ch, and fails the test if none comes.
func Receive[T any](t testing.TB, ch <-chan T, what string) T {
	t.Helper()
	select {
	case value := <-ch:
		return value
	case <-time.After(Patience):
		t.Fatalf("gave up waiting for %s", what)
		panic("unreachable")
	}
}

// Eventually returns once holds does, and fails the test if it never does.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
