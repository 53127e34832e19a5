//go:build unix

package render

import "os"

// enableEscapes has nothing to do where terminals obey ANSI escapes unasked.
func enableEscapes(*os.File) bool { return true }
