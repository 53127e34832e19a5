package term

import (
	"context"
	"os"
)

// InBackground is false: a console has no job control.
func InBackground(*os.File) bool { return false }

// WatchCursor has nothing to watch: a console echoes keys only while a program reads them.
func WatchCursor(context.Context, *os.File) (moved func() bool) { return func() bool { return false } }

// awaitInput returns at once, since Windows has no one way to wait on a console, a pipe and a file.
func awaitInput(context.Context, *os.File) {}
