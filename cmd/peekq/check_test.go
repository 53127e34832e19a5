//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"peekq/internal/dev/testkit"
)

// A run that is stopped must not leave an older, green report in place.
func TestStoppedRunsWriteTheirJUnit(t *testing.T) {
	t.Parallel()
	for _, args := range [][]string{{"check", "suite.yaml"}, {"check", "suite.yaml", "--wait", "1h"}, {"certify"}} {
		mock, env := startMock(t, "hello\nwait")
		cmd := peekq(t, env, append(args, "--junit", "report.xml")...)
		for name, text := range map[string]string{"suite.yaml": "checks: [{name: a, sql: q}, {name: b, sql: q}]", "report.xml": "old"} {
			if err := os.WriteFile(filepath.Join(cmd.Dir, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		startPiped(t, cmd)
		testkit.Eventually(t, "a request arrives", func() bool { return len(mock.Requests()) > 0 })
		sendSignal(t, cmd, syscall.SIGTERM)
		wantExit(t, cmd, 143)
		report, err := os.ReadFile(filepath.Join(cmd.Dir, "report.xml"))
		if err != nil || !strings.Contains(string(report), `<error message="terminated">`) || len(filesIn(t, cmd.Dir)) != 2 {
			t.Errorf("%q left %v, with the report %s (%v)", args, filesIn(t, cmd.Dir), report, err)
		}
	}
}
