package term

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"peekq/internal/fault"
)

// SignalContext returns a context that the first signal to stop ends, with a cause that names it.
func SignalContext() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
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
				cancel(fault.New(fault.Interrupted, "interrupted"))
			default:
				cancel(fault.New(fault.Terminated, "terminated"))
			}
		}
	}()
	return ctx
}
