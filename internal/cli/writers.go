package cli

import (
	"context"
	"io"
	"sync"

	"peekq/internal/output"
	"peekq/internal/safefile"
)

// checkedWriter remembers the first error, for callers that drop it.
type checkedWriter struct {
	io.Writer
	bytes int // written so far
	err   error
}

func (w *checkedWriter) Write(p []byte) (n int, err error) {
	if w.err == nil {
		n, w.err = w.Writer.Write(p)
		w.bytes += n
	}
	return n, w.err
}

// saveTo returns the writer for the file that --save names.
func saveTo(ctx context.Context, file *safefile.File) *checkedWriter {
	if pipe := file.Direct(); pipe != nil {
		return &checkedWriter{Writer: output.NewWriter(ctx, pipe)} // a stalled reader must not hold up a signal
	}
	return &checkedWriter{Writer: file}
}

// lockedWriter lets several goroutines write whole lines.
type lockedWriter struct {
	io.Writer
	mu sync.Mutex
}

func (w *lockedWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.Writer.Write(p)
}
