package render

import (
	"context"
	"os"
)

// BackgroundWriter starts each write at once and returns without waiting for
// it, so that the caller prepares the next meanwhile. It holds nothing back.
type BackgroundWriter struct {
	writer *Writer
	block  []byte
}

// NewBackgroundWriter is NewWriter for a BackgroundWriter. A write that fails calls abort.
func NewBackgroundWriter(ctx context.Context, f *os.File, abort context.CancelCauseFunc) *BackgroundWriter {
	return &BackgroundWriter{writer: newWriter(ctx, f, f, abort)}
}

// Write returns the error of the write before.
func (w *BackgroundWriter) Write(p []byte) (n int, err error) {
	if w.block, err = w.writer.swap(append(w.block[:0], p...)); err != nil {
		return 0, err
	}
	return len(p), nil
}

// Wait returns once the last write has ended, with its error.
func (w *BackgroundWriter) Wait() error { return w.writer.wait() }
