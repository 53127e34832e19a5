package term

import (
	"context"
	"os"
)

// OnSuspend never calls around: a console has no job control.
func OnSuspend(context.Context, *os.File, func(stop func())) (remove func()) { return func() {} }

// Suspend does nothing.
func Suspend() {}
