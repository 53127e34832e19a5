//go:build unix

package live

import (
	"context"
	"os"
	"os/signal"
	"time"

	"peekq/internal/term"

	"golang.org/x/sys/unix"
)

// notifySuspend has Ctrl-Z arrive on c, unless no shell is there to resume the process.
func notifySuspend(c chan<- os.Signal) {
	group, _ := unix.Getpgid(0) // it fails only for other processes
	if session, err := unix.Getsid(0); err == nil && session != group {
		signal.Notify(c, unix.SIGTSTP)
	}
}

// suspend stops the process, and returns once that has the terminal again or ctx has ended.
func suspend(ctx context.Context, terminal *os.File) {
	resumed := make(chan os.Signal, 1)
	signal.Notify(resumed, unix.SIGCONT)
	defer signal.Stop(resumed)
	_ = unix.Kill(os.Getpid(), unix.SIGSTOP) // Go cannot give SIGTSTP its usual effect back
	select {
	case <-resumed:
	case <-ctx.Done():
	}
	for ctx.Err() == nil && term.InBackground(terminal) {
		time.Sleep(frameGap)
	}
}
