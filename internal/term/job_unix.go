//go:build unix

package term

import (
	"context"
	"os"
	"os/signal"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// InBackground reports whether the terminal f belongs to another job, such as a shell at its prompt.
func InBackground(f *os.File) bool {
	foreground, err := unix.IoctlGetInt(int(f.Fd()), unix.TIOCGPGRP)
	ours, _ := unix.Getpgid(0) // cannot fail for the caller itself
	return err == nil && foreground != ours
}

// WatchCursor returns a function, to be called once, that reports whether the
// user may have moved the cursor of the terminal f: by Enter, or by way of the shell.
func WatchCursor(ctx context.Context, f *os.File) (moved func() bool) {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, unix.SIGCONT)
	// Ctrl-C discards the lines typed before it, so a look at the end is not enough.
	var entered atomic.Bool
	time.AfterFunc(watchDelay, func() { entered.Store(awaitEvents(ctx, f, unix.POLLIN)&unix.POLLIN != 0) })
	return func() bool {
		signal.Stop(continued) // which waits for a signal on its way
		return len(continued) > 0 || entered.Load() || poll(f, unix.POLLIN, 0)&unix.POLLIN != 0 || InBackground(f)
	}
}
