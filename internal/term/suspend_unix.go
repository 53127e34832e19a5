//go:build unix

package term

import (
	"context"
	"os"
	"os/signal"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// suspension is the process's one handler of Ctrl-Z. It stays for good once it has
// started, because Go cannot give SIGTSTP its usual effect back.
var suspension struct {
	sync.Mutex
	start sync.Once
	hook  *suspendHook // the latest
}

type suspendHook struct {
	around  func(stop func())
	resumed func() bool
	earlier *suspendHook
}

// OnSuspend has Ctrl-Z call around, which tidies the terminal, calls stop, and takes
// the terminal back. Stop returns once the process is in the foreground again, or ctx
// has ended. A later hook runs around an earlier one, and is removed before it.
func OnSuspend(ctx context.Context, terminal *os.File, around func(stop func())) (remove func()) {
	suspension.start.Do(func() {
		signals := make(chan os.Signal, 1)
		signal.Notify(signals, unix.SIGTSTP)
		go func() {
			for range signals {
				suspend(os.Getpid())
			}
		}()
	})
	suspension.Lock()
	defer suspension.Unlock()
	hook := &suspendHook{around, func() bool { return ctx.Err() != nil || !InBackground(terminal) }, suspension.hook}
	suspension.hook = hook
	return func() {
		suspension.Lock()
		defer suspension.Unlock()
		suspension.hook = hook.earlier
	}
}

// Suspend does what Ctrl-Z does, for a terminal that passes it on as a key.
func Suspend() {
	const wholeGroup = 0
	suspend(wholeGroup)
}

func suspend(pid int) {
	group, _ := unix.Getpgid(0) // it fails only for other processes
	if session, err := unix.Getsid(0); err != nil || session == group {
		return // no shell is there to resume the process
	}
	suspension.Lock()
	defer suspension.Unlock()
	latest := suspension.hook
	latest.wrap(func() {
		continued := make(chan os.Signal, 1)
		signal.Notify(continued, unix.SIGCONT)
		defer signal.Stop(continued)
		_ = unix.Kill(pid, unix.SIGSTOP)
		<-continued
		for latest != nil && !latest.resumed() {
			time.Sleep(50 * time.Millisecond)
		}
	})
}

func (h *suspendHook) wrap(stop func()) {
	if h == nil {
		stop()
	} else {
		h.around(func() { h.earlier.wrap(stop) })
	}
}
