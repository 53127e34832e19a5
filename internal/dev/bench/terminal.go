package main

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/creack/pty"
	"github.com/hinshun/vt10x"
)

// keyStep types keys, and waits until the screen has changed and shows a text.
type keyStep struct{ name, keys, shows string }

// keyTimes holds how long the steps of a name took in each run. If several share a name, the slowest counts.
type keyTimes struct {
	wholeFrames bool // the program hides its cursor while it draws, and a step waits for that to show again

	names   []string
	times   map[string][]time.Duration
	peakMiB float64 // after all the steps
}

// add runs a program on a pseudo-terminal of 120 by 50, and takes it through the steps.
func (k *keyTimes) add(args, env []string, steps ...keyStep) error {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Env = env
	start := time.Now()
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 120, Rows: 50})
	if err != nil {
		return err
	}
	defer terminal.Close()
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
	watchdog := time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() })
	defer watchdog.Stop()

	screen, slowest := vt10x.New(vt10x.WithSize(120, 50)), map[string]time.Duration{}
	var writing sync.WaitGroup
	var unread []byte // the emulator leaves the start of a character that is split between two reads
	for _, step := range steps {
		before := screen.String()
		if step.keys != "" {
			start = time.Now()
			// A program may print much before it has read a long paste. If the write fails, so does the read.
			writing.Wait()
			writing.Go(func() { _, _ = terminal.WriteString(step.keys) })
		}
		for now := before; !strings.Contains(now, step.shows) || step.keys != "" && now == before || k.wholeFrames && !screen.CursorVisible(); now = screen.String() {
			n, err := terminal.Read(drainBuffer)
			if err != nil {
				return fmt.Errorf("%s: waiting for %q after %q: %w\n%s", args[0], step.shows, step.keys, err, now)
			}
			unread = append(unread, drainBuffer[:n]...)
			n, _ = screen.Write(unread)
			unread = unread[n:]
		}
		if slowest[step.name] = max(slowest[step.name], time.Since(start)); !slices.Contains(k.names, step.name) {
			k.names = append(k.names, step.name)
		}
	}
	if k.times == nil {
		k.times = map[string][]time.Duration{}
	}
	for name, took := range slowest {
		k.times[name] = append(k.times[name], took)
	}
	peak, err := peakSoFar(cmd.Process)
	k.peakMiB = max(k.peakMiB, peak)
	return err
}

// terminalEnv adds what a program on a pseudo-terminal needs to env.
func (b *bench) terminalEnv(env []string) []string {
	return slices.Concat(env, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + b.dir, "LANG=C.UTF-8", "TERM=xterm-256color"})
}
