//go:build unix

package render

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

func isClosedPipe(err error) bool { return errors.Is(err, unix.EPIPE) }

// WatchPipe calls abort if f is a pipe and its reader goes away, which a writer
// would otherwise learn only from its next write. It stops when ctx ends.
func WatchPipe(ctx context.Context, f *os.File, abort context.CancelCauseFunc) {
	info, err := f.Stat()
	if err != nil || info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) == 0 {
		return
	}
	conn, err := f.SyscallConn()
	if err != nil {
		return
	}
	const checkContextMs = 200
	go func() {
		for gone := false; ctx.Err() == nil; {
			if err := conn.Control(func(fd uintptr) {
				watched := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLHUP}}
				_, _ = unix.Poll(watched, checkContextMs) // an interrupted poll reports no event
				gone = watched[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0
			}); err != nil {
				return
			}
			if gone {
				abort(pipeClosed())
				return
			}
		}
	}()
}
