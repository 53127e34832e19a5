package term

import (
	"context"
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

// IsClosedPipe reports whether a write failed because its reader had left.
func IsClosedPipe(err error) bool {
	return errors.Is(err, windows.ERROR_BROKEN_PIPE) || errors.Is(err, windows.ERROR_NO_DATA)
}

// WatchPipe does nothing: on Windows a closed pipe shows at the next write.
func WatchPipe(context.Context, *os.File, context.CancelCauseFunc) {}
