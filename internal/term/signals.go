package term

import (
	"context"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"

	"peekq/internal/fault"
)

// interruptKey holds, in a context, the function that the next Ctrl-C calls.
type interruptKey struct{}

type interruptTarget = atomic.Pointer[context.CancelCauseFunc]

// SignalContext returns a context that a signal to stop ends, with a cause that
// names it. Release gives the signals back.
func SignalContext() (_ context.Context, release func()) {
	target := new(interruptTarget)
	ctx, cancel := context.WithCancelCause(context.WithValue(context.Background(), interruptKey{}, target))
	target.Store(&cancel)
	signals := make(chan os.Signal, 4)
	// With SIGPIPE caught, a write to a closed pipe returns an error, and clean-up still runs.
	wanted := []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT, syscall.SIGPIPE}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		wanted = append(wanted, syscall.SIGHUP)
	}
	signal.Notify(signals, wanted...)
	go func() {
		for received := range signals {
			switch received {
			case syscall.SIGPIPE:
			case os.Interrupt:
				(*target.Load())(fault.New(fault.Interrupted, "interrupted"))
			default:
				cancel(fault.New(fault.Terminated, "terminated"))
			}
		}
	}()
	return ctx, func() {
		signal.Stop(signals)
		close(signals)
	}
}

// Interruptible returns a context that Ctrl-C ends instead of ending parent,
// until done is called. Calls may nest, but not overlap otherwise.
func Interruptible(parent context.Context) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancelCause(parent)
	target, ok := parent.Value(interruptKey{}).(*interruptTarget)
	if !ok {
		target = new(interruptTarget) // no signal reaches this context
	}
	outer := target.Swap(&cancel)
	return ctx, func() {
		target.Store(outer)
		cancel(nil)
	}
}
