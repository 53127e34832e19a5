package prompt

import (
	"os"

	xterm "golang.org/x/term"
)

// A console sends no signal for a resize, so the editor follows one at the next key.
func notifyRedraw(chan<- os.Signal) {}

// setKeyMode needs no mode for running: a console echoes keys only while a program reads them.
func setKeyMode(fd int, original *xterm.State, m mode) error {
	if m == running {
		return xterm.Restore(fd, original)
	}
	_, err := xterm.MakeRaw(fd)
	return err
}
