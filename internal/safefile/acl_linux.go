package safefile

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// copyACL gives file the access control list of the file at old, or none if that has none.
func copyACL(file *os.File, old string) error {
	const name, largest = "system.posix_acl_access", 64 << 10
	list := make([]byte, largest)
	size, err := unix.Getxattr(old, name, list)
	if err == nil {
		return unix.Setxattr(file.Name(), name, list[:size], 0)
	}
	if errors.Is(err, unix.ENODATA) {
		err = unix.Removexattr(file.Name(), name) // it may have got the folder's default
	}
	if errors.Is(err, unix.ENODATA) || errors.Is(err, unix.EOPNOTSUPP) {
		return nil
	}
	return err
}
