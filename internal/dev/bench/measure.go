package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// work is one job, done by a peer and by peekq.
type work struct {
	name     string
	env      []string // for every command
	peer     *command // nil if nothing compares
	commands []command
	repeat   int // multiplies the runs, for work that takes milliseconds
}

// command is one process to time. Its output goes to a pipe that is drained.
type command struct {
	name  string
	args  []string
	lines int // if set, how many lines it must print: a fast wrong answer is no result
	exit  int // the code that it must give
}

// timing is what the runs of one command took.
type timing struct {
	wall, cpu []time.Duration
}

// compare runs the commands in turns, so that a busy moment slows them alike, and prints a row for each.
func (b *bench) compare(w work) error {
	commands := w.commands
	if w.peer != nil {
		commands = append([]command{*w.peer}, commands...)
	}
	env := append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + b.dir, "LANG=C.UTF-8"}, w.env...)
	timings, peaks := make([]timing, len(commands)), make([]float64, len(commands))
	for i, c := range commands { // also the warm-up
		var err error
		if peaks[i], err = b.peakMiB(c, env); err != nil {
			return fmt.Errorf("%s: %s: %w", w.name, c.name, err)
		}
	}
	for range b.runs * max(w.repeat, 1) {
		for i, c := range commands {
			wall, cpu, err := c.run(env)
			if err != nil {
				return fmt.Errorf("%s: %s: %w", w.name, c.name, err)
			}
			timings[i].wall, timings[i].cpu = append(timings[i].wall, wall), append(timings[i].cpu, cpu)
		}
	}
	for i, c := range commands {
		ratio := ""
		if w.peer != nil && i > 0 {
			ratio = fmt.Sprintf("%.1f×", medianMs(timings[0].wall)/medianMs(timings[i].wall))
		}
		fmt.Printf("| %s | %s | %.1f ms | %.1f ms | %.0f MiB | %s |\n",
			w.name, c.name, medianMs(timings[i].wall), medianMs(timings[i].cpu), peaks[i], ratio)
		w.name = ""
	}
	return nil
}

// peakMiB asks GNU time, because the peak that the kernel reports for a child
// of this process is never below this process's own.
func (b *bench) peakMiB(c command, env []string) (float64, error) {
	report := filepath.Join(b.dir, "peak")
	c.args = append([]string{"time", "--quiet", "--format=%M", "--output=" + report}, c.args...)
	if _, _, err := c.run(env); err != nil {
		return 0, err
	}
	text, err := os.ReadFile(report)
	if err != nil {
		return 0, err
	}
	kib, err := strconv.ParseFloat(strings.TrimSpace(string(text)), 64)
	return kib / 1024, err
}

var drainBuffer = make([]byte, 256<<10)

func (c command) run(env []string) (wall, cpu time.Duration, err error) {
	cmd := exec.Command(c.args[0], c.args[1:]...)
	var stderr bytes.Buffer
	cmd.Env, cmd.Stderr = env, &stderr
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return 0, 0, err
	}
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return 0, 0, err
	}
	var lines lineCounter
	_, readErr := io.CopyBuffer(&lines, struct{ io.Reader }{stdout}, drainBuffer)
	if err := errors.Join(cmd.Wait(), readErr); cmd.ProcessState.ExitCode() != c.exit || readErr != nil {
		return 0, 0, errors.Join(err, fmt.Errorf("want exit code %d\n%s", c.exit, stderr.Bytes()))
	}
	wall = time.Since(start)
	if c.lines != 0 && int(lines) != c.lines {
		return 0, 0, fmt.Errorf("want %d lines, got %d", c.lines, lines)
	}
	return wall, cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), nil
}

type lineCounter int

func (n *lineCounter) Write(p []byte) (int, error) {
	*n += lineCounter(bytes.Count(p, []byte{'\n'}))
	return len(p), nil
}

func medianMs(durations []time.Duration) float64 {
	slices.Sort(durations)
	return float64(durations[len(durations)/2]) / float64(time.Millisecond)
}
