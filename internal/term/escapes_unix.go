//go:build unix

package term

import "os"

// enableEscapes has nothing to do where terminals obey ANSI escapes unasked.
func enableEscapes(*os.File) bool { return true }
