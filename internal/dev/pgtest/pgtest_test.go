package pgtest

import (
	"os"
	"testing"
)

func TestClusterSurvivesACrashAndLeavesNothing(t *testing.T) {
	c := New(t)
	Require(t, c.Exec("CREATE TABLE kept AS SELECT 7 AS n"))
	c.Crash()
	if err := c.Exec("SELECT 1"); err == nil {
		t.Fatal("a crashed server answered")
	}
	Require(t, c.Restart())
	if got, err := c.Value("SELECT n FROM kept"); got != "7" {
		t.Fatalf("after a restart: got %q, %v; want 7", got, err)
	}
	Require(t, c.Close())
	if _, err := os.Stat(c.dir); !os.IsNotExist(err) {
		t.Fatalf("the directory outlived Close: %v", err)
	}
}
