//go:build !linux

package term

import "os"

// GrowPipe does nothing: only Linux can resize a pipe.
func GrowPipe(*os.File, int) {}
