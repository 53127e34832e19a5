//go:build unix

package render

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

func isClosedPipe(err error) bool { return errors.Is(err, unix.EPIPE) }

// WatchPipe calls abort if f is a pipe and its reader goes away, which a writer
// would otherwise learn only from its next write. It stops when ctx ends.
func WatchPipe(ctx context.Context, f *os.File, abort context.CancelCauseFunc) {
	// The wait takes a thread, which a preview that is over by then can do without.
	time.AfterFunc(flushDelay, func() {
		if readerLeft(ctx, f) {
			abort(pipeClosed())
		}
	})
}

// readerLeft waits until the reader of f leaves or ctx ends.
func readerLeft(ctx context.Context, f *os.File) (left bool) {
	info, err := f.Stat()
	if err != nil || info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) == 0 {
		return false
	}
	const checkContextMs = 200
	conn, err := f.SyscallConn()
	for err == nil && !left && ctx.Err() == nil {
		err = conn.Control(func(fd uintptr) {
			watched := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLHUP}}
			_, _ = unix.Poll(watched, checkContextMs) // an interrupted poll reports no event
			left = watched[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0
		})
	}
	return left
}
