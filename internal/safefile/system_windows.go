package safefile

import (
	"errors"
	"io/fs"
	"os"
)

// duplicate is never reached: no path names a descriptor on Windows.
func duplicate(int, string) (*os.File, error) { return nil, errors.ErrUnsupported }

// copyOwner has nothing to do: on Windows the owner is part of what copyACL speaks for.
func copyOwner(*os.File, fs.FileInfo) error { return nil }
