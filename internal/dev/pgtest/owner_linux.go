package pgtest

import (
	"os"
	"syscall"
)

const nobody = 65534

// prepareOwner returns the attributes of the processes that work in dir.
// PostgreSQL refuses to run as root, so root hands dir over to nobody.
func prepareOwner(dir string) (*syscall.SysProcAttr, error) {
	// A test that panics or times out must not leave its server running.
	process := &syscall.SysProcAttr{Pdeathsig: syscall.SIGQUIT}
	if os.Geteuid() != 0 {
		return process, nil
	}
	process.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	return process, os.Chown(dir, nobody, nobody)
}
