//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func TestNoProfileIsLostThroughALink(t *testing.T) {
	t.Parallel()
	paths := []string{filepath.Join(t.TempDir(), "dotfiles.yaml"), filepath.Join(t.TempDir(), "config.yaml")}
	if err := os.Symlink(paths[0], paths[1]); err != nil {
		t.Fatal(err)
	}
	var all sync.WaitGroup
	for i := range 20 {
		all.Go(func() {
			wantOutcome(t, []string{"PEEKQ_CONFIG=" + paths[i%2]}, 0, "", "profile", "set", fmt.Sprint("p", i), "--env", "beta")
		})
	}
	all.Wait()
	if _, list, _ := outcome(t, []string{"PEEKQ_CONFIG=" + paths[1]}, "profile", "list"); strings.Count(list, "\n") != 20 {
		t.Errorf("want 20 profiles, got\n%s", list)
	}
}
