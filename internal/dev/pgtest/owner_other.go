//go:build !linux

package pgtest

import "syscall"

// prepareOwner returns the attributes of the processes that work in a directory.
func prepareOwner(string) (*syscall.SysProcAttr, error) { return &syscall.SysProcAttr{}, nil }
