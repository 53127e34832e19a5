package live

import (
	"context"
	"os"
)

// Windows has no job control.

func notifySuspend(chan<- os.Signal) {}

func suspend(context.Context, *os.File) {}
