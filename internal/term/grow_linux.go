package term

import (
	"os"

	"golang.org/x/sys/unix"
)

// GrowPipe makes a pipe hold at least size bytes, if it may. It does nothing to other files.
func GrowPipe(f *os.File, size int) {
	if conn, err := f.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) {
			if now, err := unix.FcntlInt(fd, unix.F_GETPIPE_SZ, 0); err == nil && now < size {
				_, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, size)
			}
		})
	}
}
