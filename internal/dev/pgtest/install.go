package pgtest

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// ErrNotInstalled reports that PostgreSQL's server programs were not found.
var ErrNotInstalled = errors.New("PostgreSQL 14 or later is not installed: run `apt-get install postgresql` or `brew install postgresql`, or put initdb on PATH")

// findPrograms returns the directory that holds initdb.
func findPrograms() (string, error) {
	if initdb, err := exec.LookPath("initdb"); err == nil {
		initdb, err = filepath.EvalSymlinks(initdb)
		return filepath.Dir(initdb), err
	}
	// Debian keeps the server's programs off PATH.
	found, _ := filepath.Glob("/usr/lib/postgresql/[1-9][0-9]/bin/initdb")
	if len(found) == 0 {
		return "", ErrNotInstalled
	}
	return filepath.Dir(found[len(found)-1]), nil
}

// New starts a cluster that lasts as long as the test. See Require for what
// happens without PostgreSQL.
func New(tb testing.TB) *Cluster {
	tb.Helper()
	c, err := Start()
	Require(tb, err)
	tb.Cleanup(func() {
		if err := c.Close(); err != nil {
			tb.Error(err)
		}
	})
	return c
}

// Require ends the test if err, from Start, is not nil. A missing PostgreSQL
// skips the test, except under CI=true, where nobody would see the skip.
func Require(tb testing.TB, err error) {
	tb.Helper()
	if errors.Is(err, ErrNotInstalled) && os.Getenv("CI") != "true" {
		tb.Skip(err)
	}
	if err != nil {
		tb.Fatal(err)
	}
}
