//go:build unix

package prompt

import (
	"os"
	"os/signal"

	"golang.org/x/sys/unix"
	xterm "golang.org/x/term"
)

func notifyRedraw(c chan<- os.Signal) { signal.Notify(c, unix.SIGWINCH) }

// setKeyMode goes from one mode to the other in one step, so that no key is echoed in between.
func setKeyMode(fd int, _ *xterm.State, m mode) error {
	settings, err := unix.IoctlGetTermios(fd, getTermios)
	if err != nil {
		return err
	}
	settings.Lflag &^= unix.ECHO | unix.ICANON | unix.IEXTEN | unix.ISIG
	settings.Iflag &^= unix.ICRNL | unix.IXON
	settings.Cc[unix.VMIN], settings.Cc[unix.VTIME] = 1, 0
	if m == running {
		settings.Lflag |= unix.ISIG
		settings.Iflag |= unix.IXON
	}
	return unix.IoctlSetTermios(fd, setTermios, settings)
}
