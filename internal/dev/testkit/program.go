package testkit

import (
	"os"
	"os/exec"
	"testing"
)

// Program returns the path of a program that a test needs. Without it the test
// is skipped, or fails under CI=true, where nothing may go untested.
func Program(t testing.TB, name string) string {
	t.Helper()
	for _, candidate := range []string{name, "/usr/sbin/" + name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	stop := t.Skipf
	if os.Getenv("CI") == "true" {
		stop = t.Fatalf
	}
	stop("%s is not installed; on Debian: apt-get install %[1]s", name)
	return ""
}
