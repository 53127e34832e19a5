// Package history keeps what was entered in the shell from one run to the next.
//
// The file's first line is "peekq history 1". Each later line is one entry, oldest
// first, as a JSON string. Every change holds a lock on the file, so shells can share it.
package history

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/rogpeppe/go-internal/lockedfile"

	"peekq/internal/fault"
	"peekq/internal/result"
)

const (
	header = "peekq history 1\n"

	mostBytes      = 2 << 20   // past this, the oldest quarter goes
	mostEntryBytes = 256 << 10 // a larger paste would push out too much
)

// File is the path of a history.
type File string

// Find returns the file that PEEKQ_HISTORY names, or else the one in the user's state folder.
func Find(getenv func(string) string) (File, error) {
	if path := getenv("PEEKQ_HISTORY"); path != "" {
		return File(path), nil
	}
	folder := getenv("XDG_STATE_HOME")
	if runtime.GOOS == "windows" {
		folder = getenv("LocalAppData")
	} else if !filepath.IsAbs(folder) && getenv("HOME") != "" {
		folder = filepath.Join(getenv("HOME"), ".local", "state")
	}
	if !filepath.IsAbs(folder) {
		return "", errors.New("there is no home folder, and PEEKQ_HISTORY is not set")
	}
	return File(filepath.Join(folder, "peekq", "history")), nil
}

// Load returns the entries, oldest first. It passes over a line that a crash cut short.
func (f File) Load() ([]string, error) {
	if f == File(os.DevNull) {
		return nil, nil
	}
	data, err := lockedfile.Read(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil {
		err = checkHeader(data)
	}
	if err != nil {
		return nil, f.failed(err)
	}
	var entries []string
	var entry []byte
	for line := range bytes.Lines(data) {
		if entry, err = jsontext.AppendUnquote(entry[:0], bytes.TrimSpace(line)); err == nil {
			entries = append(entries, string(entry))
		}
	}
	return entries, nil
}

// checkHeader keeps peekq from adding to another program's file, or to a later format.
func checkHeader(data []byte) error {
	if len(data) > 0 && !bytes.HasPrefix(data, []byte(header)) {
		return fmt.Errorf("its first line is not %q", strings.TrimSpace(header))
	}
	return nil
}

// Add appends an entry, unless that starts with a space, may hold a secret, or is huge.
func (f File) Add(entry string) error {
	if f == File(os.DevNull) || strings.HasPrefix(entry, " ") || len(entry) > mostEntryBytes || holdsSecret(entry) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(string(f)), 0o700); err != nil {
		return f.failed(err)
	}
	file, err := lockedfile.OpenFile(string(f), os.O_RDWR|os.O_CREATE, 0o600)
	if err == nil {
		err = errors.Join(appendLine(file.File, append(result.AppendString(nil, entry), '\n')), file.Close())
	}
	if err != nil {
		return f.failed(err)
	}
	return nil
}

func appendLine(file *os.File, line []byte) error {
	start := make([]byte, len(header))
	n, _ := io.ReadFull(file, start) // a failure shows again at the write
	if err := checkHeader(start[:n]); err != nil {
		return err
	}
	if err := file.Chmod(0o600); err != nil {
		return err
	}
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	var last [1]byte
	if size == 0 {
		line = append([]byte(header), line...)
	} else if _, err := file.ReadAt(last[:], size-1); err == nil && last[0] != '\n' {
		line = append([]byte{'\n'}, line...)
	}
	if _, err := file.Write(line); err != nil {
		return err
	}
	if size += int64(len(line)); size > mostBytes {
		return dropOldest(file, size)
	}
	return nil
}

// dropOldest works in place, since the lock is on this file and not on its name.
func dropOldest(file *os.File, size int64) error {
	kept := make([]byte, mostBytes/4*3)
	if _, err := file.ReadAt(kept, size-int64(len(kept))); err != nil {
		return err
	}
	_, kept, _ = bytes.Cut(kept, []byte{'\n'})
	if _, err := file.WriteAt(kept, int64(len(header))); err != nil {
		return err
	}
	return file.Truncate(int64(len(header) + len(kept)))
}

func (f File) failed(err error) error { return fmt.Errorf("%s: %w", f, fault.WithoutPath(err)) }
