//go:build unix

package term

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// IsClosedPipe reports whether a write failed because its reader had left.
func IsClosedPipe(err error) bool { return errors.Is(err, unix.EPIPE) }

// WatchPipe calls abort if f is a pipe and its reader goes away, which a writer
// would otherwise learn only from its next write. It stops when ctx ends.
func WatchPipe(ctx context.Context, f *os.File, abort context.CancelCauseFunc) {
	time.AfterFunc(watchDelay, func() {
		if readerLeft(ctx, f) {
			abort(PipeClosed())
		}
	})
}

// readerLeft waits until the reader of f leaves or ctx ends.
func readerLeft(ctx context.Context, f *os.File) bool {
	info, err := f.Stat()
	if err != nil || info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) == 0 {
		return false
	}
	return awaitEvents(ctx, f, unix.POLLHUP)&(unix.POLLERR|unix.POLLHUP) != 0
}
