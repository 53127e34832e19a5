//go:build !linux

package render

import "os"

// growPipe does nothing: only Linux can resize a pipe.
func growPipe(*os.File, int) {}
