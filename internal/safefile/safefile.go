// Package safefile writes a file so that it is replaced whole or not at all.
package safefile

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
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
	Private Access = true  // its owner alone
)

// File is a file being written. Until Commit, its bytes are in a private
// temporary file beside the target. Errors are of kind fault.Output.
type File struct {
	name    string // as the user gave it
	file    *os.File
	target  string // empty if file is the target itself
	access  Access
	mode    fs.FileMode // for a target that is new or Private
	folders []string    // made for the target, innermost first
	closed  bool
}

// Create starts a file that will replace path, or what path links to, and makes
// its folder. A device, a named pipe or a descriptor such as /dev/stdout cannot
// be replaced, and is written directly. The caller defers Discard.
func Create(ctx context.Context, path string, access Access) (*File, error) {
	f := &File{name: path, access: access, mode: 0o600}
	old, err := os.Stat(path)
	fd, isDescriptor := Descriptor(path)
	switch {
	case err == nil && isDescriptor:
		f.file, err = duplicate(fd, path)
	case err == nil && (!old.Mode().IsRegular() || strings.HasPrefix(path, "/proc/")):
		f.file, err = interrupt.Call(ctx, func() (*os.File, error) { return os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0) })
	case err == nil || errors.Is(err, fs.ErrNotExist):
		err = f.createTemp(err == nil)
	}
	if err != nil {
		f.Discard()
		return nil, failed(path, err)
	}
	return f, nil
}

func (f *File) createTemp(replaces bool) (err error) {
	f.target = followLinks(f.name)
	dir, name := filepath.Split(f.target)
	switch {
	case name == "":
		return errors.New("it names a folder")
	case replaces: // a rename would get past the file's write protection
		probe, err := os.OpenFile(f.target, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		_ = probe.Close()
	default:
		if err := f.makeFolder(dir + "."); err != nil {
			return err
		}
	}
	if f.access == Usual && !replaces {
		f.mode = 0o666
	}
	if f.file, err = os.OpenFile(dir+".peekq-"+rand.Text()[:10]+".tmp", os.O_RDWR|os.O_CREATE|os.O_EXCL, f.mode); err != nil {
		if replaces {
			return fmt.Errorf("replacing it whole needs a new file in its folder: %w", fault.WithoutPath(err))
		}
		return err
	}
	info, err := f.file.Stat()
	if err == nil {
		f.mode = info.Mode().Perm() // what the umask made of it
		_ = f.file.Chmod(0o600)     // some file systems have no modes
	}
	return err
}

func (f *File) makeFolder(dir string) error {
	for missing := filepath.Clean(dir); missing != filepath.Dir(missing); missing = filepath.Dir(missing) {
		if _, err := os.Lstat(missing); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		if missing == "~" { // whoever went to remove such a folder might remove their home
			return errors.New("the shell did not expand the ~; write $HOME in its place")
		}
		f.folders = append(f.folders, missing)
	}
	return os.MkdirAll(dir, 0o777)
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
		return n, failed(f.name, err)
	}
	return n, nil
}

// Commit puts the file in place, with the owner, group and permissions of the one that it replaces.
func (f *File) Commit() error {
	defer f.Discard()
	if err := f.commit(); err != nil {
		return failed(f.name, err)
	}
	return nil
}

func (f *File) commit() error {
	if f.target == "" {
		return f.file.Close()
	}
	// In a folder such as /tmp, anybody could have made the old file in order to be given the private one.
	if old, err := os.Stat(f.target); err == nil && (f.access == Usual || !inSharedFolder(f.target)) {
		err = copyOwner(f.file, old)
		if f.access == Usual {
			if cmp.Or(err, copyACL(f.file, f.target)) != nil {
				return overwrite(f.target, f.file)
			}
			f.mode = old.Mode().Perm()
		}
	}
	_ = f.file.Chmod(f.mode)
	// Synced first, or a crash could leave the new name on blocks never written.
	if err := cmp.Or(f.file.Sync(), f.file.Close()); err != nil {
		return err
	}
	err := os.Rename(f.file.Name(), f.target)
	f.closed = err == nil
	return err
}

func inSharedFolder(path string) bool {
	dir, _ := filepath.Split(path)
	info, err := os.Stat(dir + ".")
	return err != nil || info.Mode()&0o022 != 0
}

// overwrite copies src into the file at path, for a user who may write that file
// but not make one like it. It grows the file first, so that a full disk leaves it as it was.
func overwrite(path string, src *os.File) error {
	dst, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer dst.Close()
	oldSize, oldErr := dst.Seek(0, io.SeekEnd)
	size, err := src.Seek(0, io.SeekEnd)
	if err := cmp.Or(oldErr, err); err != nil {
		return err
	}
	copyRange := func(from, to int64) error {
		_, err := io.Copy(io.NewOffsetWriter(dst, from), io.NewSectionReader(src, from, to-from))
		return err
	}
	shared := min(oldSize, size)
	if err := copyRange(shared, size); err != nil {
		_ = dst.Truncate(oldSize)
		return err
	}
	if err := copyRange(0, shared); err != nil {
		return err
	}
	return cmp.Or(dst.Truncate(size), dst.Sync())
}

// Discard leaves the target as it was. After Commit it does nothing.
func (f *File) Discard() {
	if f.closed {
		return
	}
	f.closed = true
	if f.file != nil {
		_ = f.file.Close()
		if f.target != "" {
			_ = os.Remove(f.file.Name())
		}
	}
	for _, folder := range f.folders {
		_ = os.Remove(folder) // fails, as it should, if something else is in there by now
	}
}

// failed names the user's file rather than the temporary one.
func failed(name string, err error) error {
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return known
	}
	return fault.New(fault.Output, "cannot write %s: %w", name, fault.WithoutPath(err))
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
