//go:build linux

package safefile

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"peekq/internal/dev/testkit"
)

func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	out, err := exec.Command(testkit.Program(t, program), args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v: %s", program, err, out)
	}
	return string(out)
}

func replace(t *testing.T, path string, access Access, text string) {
	t.Helper()
	if err := Write(t.Context(), path, access, []byte(text)); err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile(path); string(got) != text {
		t.Fatalf("want %q in the file, got %q", text, got)
	}
}

func TestAReplacedFileKeepsItsOwnerAndACL(t *testing.T) {
	dir := t.TempDir()
	shared, plain := filepath.Join(dir, "shared"), filepath.Join(dir, "plain")
	replace(t, shared, Usual, "old")
	replace(t, plain, Usual, "old")
	run(t, "setfacl", "-m", "u:4321:r,g::-", shared)
	run(t, "setfacl", "-d", "-m", "u:999:rw", dir) // which a new file would inherit
	if os.Geteuid() == 0 {
		run(t, "chown", "1234:5678", shared)
	}
	before := run(t, "getfacl", "-n", shared, plain)
	replace(t, shared, Usual, "new")
	replace(t, plain, Usual, "new")
	if after := run(t, "getfacl", "-n", shared, plain); after != before {
		t.Errorf("want\n%s\ngot\n%s", before, after)
	}

	replace(t, shared, Private, "secret")
	if info, _ := os.Stat(shared); info.Mode() != 0o600 || os.Geteuid() == 0 && info.Sys().(*syscall.Stat_t).Uid != 1234 {
		t.Errorf("want a private file of the same owner, got\n%s", run(t, "getfacl", "-n", shared))
	}

	run(t, "chmod", "1777", dir)
	replace(t, shared, Private, "secret")
	if info, _ := os.Stat(shared); int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
		t.Errorf("want a private file in a shared folder to be ours, got\n%s", run(t, "getfacl", "-n", shared))
	}
}

func TestOverwriteGrowsAndShrinks(t *testing.T) {
	dir := t.TempDir()
	target, source := filepath.Join(dir, "target"), filepath.Join(dir, "source")
	replace(t, target, Usual, "old text")
	for _, text := range []string{strings.Repeat("longer ", 20_000), "short", ""} {
		replace(t, source, Usual, text)
		file, err := os.Open(source)
		if err != nil {
			t.Fatal(err)
		}
		err = overwrite(target, file)
		_ = file.Close()
		if got, _ := os.ReadFile(target); err != nil || !bytes.Equal(got, []byte(text)) {
			t.Errorf("want %d bytes, got %d and %v", len(text), len(got), err)
		}
	}
}
