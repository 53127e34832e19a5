package render

import (
	"context"
	"os"
)

// InBackground is false: a console has no job control.
func InBackground(*os.File) bool { return false }

// watchCursor has nothing to watch: a console echoes keys only while a program reads them.
func watchCursor(context.Context, *os.File) (moved func() bool) { return func() bool { return false } }
