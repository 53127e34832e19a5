//go:build !linux

package safefile

import (
	"errors"
	"os"
)

// copyACL is not done elsewhere, so the caller writes into the old file, which keeps its list.
func copyACL(*os.File, string) error { return errors.ErrUnsupported }
