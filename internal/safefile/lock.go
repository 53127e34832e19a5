package safefile

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/lockedfile"

	"peekq/internal/interrupt"
)

// Lock keeps other processes that call it from changing the file at path, under
// whichever link they know it, until unlock. It makes the file's folder, for the user alone.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	if _, err = os.Stat(path); err == nil || errors.Is(err, fs.ErrNotExist) {
		// The file itself cannot hold the lock, since replacing it makes it another file.
		dir, name := filepath.Split(followLinks(path))
		if err = os.MkdirAll(dir+".", 0o700); err == nil {
			unlock, err = interrupt.Call(ctx, lockedfile.MutexAt(dir+"."+name+".lock").Lock)
		}
	}
	if err != nil {
		return nil, failed(path, err)
	}
	return unlock, nil
}
