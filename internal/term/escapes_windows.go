package term

import (
	"os"

	"golang.org/x/sys/windows"
)

// enableEscapes asks a console to obey ANSI escapes, and reports whether it will.
func enableEscapes(f *os.File) bool {
	console := windows.Handle(f.Fd())
	var mode uint32
	if windows.GetConsoleMode(console, &mode) != nil {
		return true // a Cygwin terminal, which always does
	}
	return windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
