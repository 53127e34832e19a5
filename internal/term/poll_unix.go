//go:build unix

package term

import (
	"context"
	"os"

	"golang.org/x/sys/unix"
)

// awaitEvents returns the first events on f, or 0 once ctx has ended.
func awaitEvents(ctx context.Context, f *os.File, wanted int16) (events int16) {
	const checkContextMs = 200
	for events == 0 && ctx.Err() == nil {
		events = poll(f, wanted, checkContextMs)
	}
	return events
}

// poll gives POLLNVAL for a closed file, and no event if a signal cuts it short.
func poll(f *os.File, wanted int16, timeoutMs int) (events int16) {
	events = unix.POLLNVAL
	if conn, err := f.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) {
			watched := []unix.PollFd{{Fd: int32(fd), Events: wanted}}
			_, _ = unix.Poll(watched, timeoutMs)
			events = watched[0].Revents
		})
	}
	return events
}

// awaitInput returns once a read of f would not block, or ctx has ended.
func awaitInput(ctx context.Context, f *os.File) { awaitEvents(ctx, f, unix.POLLIN) }
