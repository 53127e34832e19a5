// Package safefile writes a file so that it is replaced whole or not at all.
package safefile

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"peekq/internal/fault"
	"peekq/internal/interrupt"
)

// Access says who may read the file once it is in place.
type Access bool

// The values of Access.
const (
	Usual   Access = false // as the file it replaces, or as the umask says
	Private Access = true  // mode 0600
)

// File is a file being written. Until Commit, its bytes are in a private
// temporary file beside the target. Errors are of kind fault.Output.
type File struct {
	name   string // as the user gave it
	file   *os.File
	target string // empty if file is the target itself
	mode   fs.FileMode
	closed bool
}

// Create starts a file that will replace path, or what path links to. A device
// or named pipe cannot be replaced, and is written directly. The caller defers Discard.
func Create(ctx context.Context, path string, access Access) (*File, error) {
	f := &File{name: path, mode: 0o600}
	old, err := os.Stat(path)
	switch {
	case err == nil && (!old.Mode().IsRegular() || isDescriptor(path)):
		f.file, err = interrupt.Call(ctx, func() (*os.File, error) { return os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0) })
	case err == nil || errors.Is(err, fs.ErrNotExist):
		err = f.createTemp(old, access)
	}
	if err != nil {
		return nil, f.failed(err)
	}
	return f, nil
}

// isDescriptor spots names such as /dev/stdout, which link to a file that a shell has open.
func isDescriptor(path string) bool {
	return strings.HasPrefix(path, "/dev/std") || strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/")
}

func (f *File) createTemp(old fs.FileInfo, access Access) (err error) {
	f.target = followLinks(f.name)
	if old != nil {
		// A rename would get past the file's write protection.
		probe, err := os.OpenFile(f.target, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		_ = probe.Close()
	}
	initial := fs.FileMode(0o600)
	if access == Usual && old == nil {
		initial = 0o666 // to learn what the umask makes of it
	}
	dir, _ := filepath.Split(f.target)
	f.file, err = os.OpenFile(dir+".peekq-"+rand.Text()[:10]+".tmp", os.O_WRONLY|os.O_CREATE|os.O_EXCL, initial)
	if err != nil || access == Private {
		return err
	}
	if old == nil {
		if old, err = f.file.Stat(); err != nil {
			f.Discard()
			return err
		}
	}
	f.mode = old.Mode().Perm()
	_ = f.file.Chmod(0o600) // some file systems have no modes
	return nil
}

// followLinks also follows a link to a file that does not exist yet. Stat has ruled out a loop.
func followLinks(path string) string {
	for {
		target, err := os.Readlink(path)
		if err != nil {
			return path
		}
		if !filepath.IsAbs(target) {
			dir, _ := filepath.Split(path)
			target = dir + target // not cleaned, since dir may itself hold links
		}
		path = target
	}
}

// Direct returns the open file if it is written directly, and nil if it will be replaced.
func (f *File) Direct() *os.File {
	if f.target != "" {
		return nil
	}
	return f.file
}

func (f *File) Write(p []byte) (int, error) {
	n, err := f.file.Write(p)
	if err != nil {
		return n, f.failed(err)
	}
	return n, nil
}

// Commit puts the file in place.
func (f *File) Commit() error {
	var err error
	if f.target == "" {
		err = f.file.Close()
	} else {
		_ = f.file.Chmod(f.mode)
		// Synced first, or a crash could leave the new name on blocks never written.
		if err = f.file.Sync(); err == nil {
			err = f.file.Close()
		}
		if err == nil {
			err = os.Rename(f.file.Name(), f.target)
		}
	}
	if err != nil {
		f.Discard()
		return f.failed(err)
	}
	f.closed = true
	return nil
}

// Discard leaves the target as it was. After Commit it does nothing.
func (f *File) Discard() {
	if f.closed {
		return
	}
	f.closed = true
	_ = f.file.Close()
	if f.target != "" {
		_ = os.Remove(f.file.Name())
	}
}

// failed names the user's file rather than the temporary one.
func (f *File) failed(err error) error {
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return known
	}
	return fault.New(fault.Output, "cannot write %s: %w", f.name, fault.WithoutPath(err))
}

// Write replaces path with data.
func Write(ctx context.Context, path string, access Access, data []byte) error {
	f, err := Create(ctx, path, access)
	if err != nil {
		return err
	}
	defer f.Discard()
	if _, err := f.Write(data); err != nil {
		return err
	}
	return f.Commit()
}
