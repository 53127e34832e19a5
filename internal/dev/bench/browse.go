package main

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/creack/pty"
	"github.com/hinshun/vt10x"

	"peekq/internal/human"
	"peekq/internal/output/format"
)

// keyStep types keys, and waits until the screen has changed and shows a text.
type keyStep struct{ name, keys, shows string }

// benchBrowse times the first screen beside pspg, and then each kind of key once all rows are in.
func benchBrowse(b *bench) error {
	body := mixedRows.generate(math.MaxInt, largeBytes)
	server, env := body.serve()
	defer server.Close()
	env = append(env, "PATH="+os.Getenv("PATH"), "HOME="+b.dir, "LANG=C.UTF-8", "TERM=xterm-256color")
	csv := filepath.Join(b.dir, "rows.csv")
	if _, _, err := b.query(body, format.CSV, "-o", csv).run(env); err != nil {
		return err
	}
	firstScreen := keyStep{"first screen", "", "1000040"}
	steps := []keyStep{firstScreen, {"all rows in", "", " " + human.Count(int64(body.rows), "row") + " ·"}}
	for _, key := range []string{"j", " ", "G", "$", "\r", "q", "0", "g", "?", "q"} {
		steps = append(steps, keyStep{"slowest key", key, ""})
	}
	for i, column := range mixedRows.columns {
		steps = append(steps, keyStep{"slowest key", "s", "working"}, keyStep{"sort by " + column.Type.String(), "", "sorted by " + column.Name})
		if i+1 < len(mixedRows.columns) {
			steps = append(steps, keyStep{"slowest key", "l", ""})
		}
	}
	steps = append(steps, keyStep{"slowest key", "s", "working"}, keyStep{"slowest key", "s", "? help"},
		keyStep{"find, no match", "/nowhere\r", "not found"}, keyStep{"filter", "&pump\r", `with "pump"`})

	browser := []string{b.peekq, "query", "--browse", "--limit", strconv.Itoa(body.rows), "SELECT"}
	var peer, own keyTimes
	for range b.runs {
		if err := peer.add([]string{"pspg", "--csv", "--csv-header=on", "-f", csv}, env, firstScreen); err != nil {
			return err
		}
		if err := own.add(browser, env, steps...); err != nil {
			return err
		}
	}
	peerMs := medianMs(peer.times[firstScreen.name])
	fmt.Printf("| 55 MiB, mixed rows, browsed | pspg, from CSV: first screen | %.1f ms | | %.0f MiB | |\n", peerMs, peer.peakMiB)
	fmt.Printf("| | peekq --browse: first screen | %.1f ms | | %.0f MiB | %.1f× |\n",
		medianMs(own.times[firstScreen.name]), own.peakMiB, peerMs/medianMs(own.times[firstScreen.name]))
	for _, name := range own.names[1:] {
		fmt.Printf("| | %s | %.1f ms | | | |\n", name, medianMs(own.times[name]))
	}
	return nil
}

// keyTimes holds how long the steps of a name took in each run. If several share a name, the slowest counts.
type keyTimes struct {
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
	var unread []byte // the emulator leaves the start of a character that is split between two reads
	for _, step := range steps {
		before := screen.String()
		if step.keys != "" {
			start = time.Now()
			if _, err := terminal.WriteString(step.keys); err != nil {
				return err
			}
		}
		for now := before; !strings.Contains(now, step.shows) || step.keys != "" && now == before; now = screen.String() {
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
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
	if err != nil {
		return err
	}
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var kib float64
	_, err = fmt.Sscan(peak, &kib)
	k.peakMiB = max(k.peakMiB, kib/1024)
	return err
}
