//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/spf13/cobra"

	"peekq/internal/cli"
	"peekq/internal/dev/testkit"
)

const repository = "../.."

// manual returns the text of the README and of each page, by path.
func manual(t *testing.T) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob(repository + "/docs/*.md")
	pages := map[string]string{}
	for _, path := range append(paths, repository+"/README.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[path] = string(text)
	}
	return pages
}

func codeBlocks(text, language string) (blocks []string) {
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(text, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

// runExample runs shell lines in one folder that has the docs in it. Each must
// exit 0, except one that runs until stopped, which must print and then obey SIGINT.
func runExample(t *testing.T, lines []string) {
	t.Parallel()
	dir := t.TempDir()
	docs, _ := filepath.Abs(repository + "/docs")
	if err := os.Symlink(docs, filepath.Join(dir, "docs")); err != nil {
		t.Fatal(err)
	}
	for _, line := range lines {
		if strings.Contains(line, "jq ") {
			testkit.Program(t, "jq")
		}
		endless := regexp.MustCompile(`^peekq (serve|watch) `).MatchString(line) &&
			!regexp.MustCompile(`--(once|updates|for|replay)\b`).MatchString(line)
		if endless {
			line = "exec " + line
		}
		if strings.Contains(line, "peekq serve") {
			line += " --listen 127.0.0.1:0" // the usual port may be taken
		}
		cmd := exec.CommandContext(t.Context(), "bash", "-o", "pipefail", "-c", line)
		cmd.Dir, cmd.Env = dir, cleanEnv(dir)
		if !endless {
			if output, err := cmd.CombinedOutput(); err != nil {
				t.Fatalf("%s: %v\n%s", line, err, output)
			}
			continue
		}
		stdout, stderr := startPiped(t, cmd)
		if _, err := stdout.Read(make([]byte, 1)); err != nil {
			t.Fatalf("%s: exit code %d\n%s", line, testkit.ExitCode(t, cmd), stderr)
		}
		sendSignal(t, cmd, syscall.SIGINT)
		wantExit(t, cmd, 130)
	}
}

func TestDemoCommandsInTheManual(t *testing.T) {
	t.Parallel()
	found := 0
	for path, text := range manual(t) {
		var lines []string // a page's examples may build on each other
		for _, block := range codeBlocks(text, "sh") {
			block = strings.NewReplacer("go run ./cmd/peekq", "peekq", "go test ./...\n", "", "\\\n", "").Replace(block)
			if strings.Contains(block, "--demo") {
				found++
				lines = append(lines, strings.Split(strings.TrimSpace(block), "\n")...)
			}
		}
		if lines != nil {
			t.Run(filepath.Base(path), func(t *testing.T) { runExample(t, lines) })
		}
	}
	if found == 0 {
		t.Error("found no example")
	}
}

func TestExamplesInTheHelp(t *testing.T) {
	t.Parallel()
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		if cmd.Example == "" {
			t.Errorf("%s has no examples", cmd.CommandPath())
		}
		for line := range strings.Lines(cmd.Example) {
			if strings.Contains(line, "--demo") {
				t.Run(cmd.Name(), func(t *testing.T) { runExample(t, []string{strings.TrimSpace(line)}) })
			}
		}
		for _, child := range cmd.Commands() {
			visit(child)
		}
	}
	visit(cli.NewRootCommand())
}

func TestCapturesInTheManualAreTrue(t *testing.T) {
	t.Parallel()
	elapsed, found := regexp.MustCompile(`[\d.]+ m?s ·`), 0
	for path, text := range manual(t) {
		for _, block := range codeBlocks(text, "console") {
			command, want, _ := strings.Cut(block, "\n")
			if !strings.Contains(command, "--demo") {
				continue
			}
			found++
			cmd := exec.CommandContext(t.Context(), "sh", "-c", strings.TrimPrefix(command, "$ "))
			cmd.Env = append(cleanEnv(t.TempDir()), "NO_COLOR=1")
			got := finish(t, testkit.StartTerminal(t, cmd, 80, 24), 0) + "\n"
			if elapsed.ReplaceAllString(got, "") != elapsed.ReplaceAllString(want, "") {
				t.Errorf("%s: for %s the screen shows:\n%s", path, command, got)
			}
		}
	}
	if found == 0 {
		t.Error("found no capture")
	}
}

func TestLinksInTheManual(t *testing.T) {
	t.Parallel()
	pages := manual(t)
	anchor := strings.NewReplacer(" ", "-", "`", "", "'", "", ":", "", ",", "")
	for path, text := range pages {
		for _, link := range regexp.MustCompile(`\]\(([^:)#]*)#?([^:)]*)\)`).FindAllStringSubmatch(text, -1) {
			target := path
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", path, err)
			} else if link[2] != "" && !strings.Contains(anchor.Replace(strings.ToLower(pages[target])), "#-"+link[2]+"\n") {
				t.Errorf("%s: %s has no heading %s", path, target, link[2])
			}
		}
	}
}
