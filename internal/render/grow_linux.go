package render

import (
	"os"

	"golang.org/x/sys/unix"
)

// growPipe makes room in a full pipe, so that the void line can follow the rows
// even though the reader has fallen behind. It does nothing to other files.
func growPipe(f *os.File) {
	const most = 1 << 20 // that an unprivileged process gets
	if conn, err := f.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, most) })
	}
}
