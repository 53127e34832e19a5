package output

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"os"

	"peekq/internal/safefile"
	"peekq/internal/term"
)

// Log is the output for lines that keep coming. They come in groups, each of
// one or more writes, of which only the last ends with a line break. A regular
// file keeps whole groups only, and a terminal gets them with visible escapes.
type Log struct {
	writer   *Writer
	block    []byte
	terminal bool

	path    string
	file    *safefile.File // what path names
	pending bool           // file has yet to replace it
	regular groupFile
}

// OpenLog returns a Log to path, or to stdout if that is empty. A write that
// fails calls abort, as does a reader that leaves. The caller calls Close.
func OpenLog(ctx context.Context, stdout term.Stream, path string, abort context.CancelCauseFunc) (*Log, error) {
	l, stream := &Log{path: path}, stdout
	if path != "" {
		var err error
		if l.file, err = safefile.Create(ctx, path, safefile.Usual); err != nil {
			return nil, err
		}
		if l.pending = l.file.Direct() == nil; l.pending {
			l.writer = newWriter(ctx, l.file, nil, abort)
			return l, nil
		}
		stream = term.NewStream(l.file.Direct(), stdout.Dumb)
	}
	if stream.IsRegular() {
		l.regular.file = stream.File
		l.writer = newWriter(ctx, &l.regular, nil, abort)
		return l, nil
	}
	term.WatchPipe(ctx, stream.File, abort)
	l.writer, l.terminal = newWriter(ctx, stream.File, stream.File, abort), stream.Terminal
	return l, nil
}

// Write starts to write p and does not wait, so that the caller prepares the
// next meanwhile. Its error is that of the write before.
func (l *Log) Write(p []byte) (n int, err error) {
	block := l.block[:0]
	if l.terminal {
		for line := range bytes.Lines(p) {
			text := bytes.TrimSuffix(line, []byte("\n"))
			block = append(term.AppendEscaped(block, text), line[len(text):]...)
		}
	} else {
		block = append(block, p...)
	}
	if l.block, err = l.writer.swap(block); err != nil {
		return 0, err
	}
	return len(p), nil
}

// Commit says that the groups so far are worth more than an older file at the
// Log's path. The first call replaces that file, which then grows in place.
func (l *Log) Commit() error {
	if !l.pending {
		return nil
	}
	if err := l.writer.wait(); err != nil {
		return err
	}
	if err := l.file.Commit(); err != nil {
		return err
	}
	// Opened anew, since Windows cannot rename an open file.
	file, err := os.OpenFile(l.path, os.O_WRONLY, 0)
	if err == nil {
		l.pending, l.regular.file, l.writer.dst = false, file, &l.regular
		_, err = file.Seek(0, io.SeekEnd)
	}
	return writeFailed(err)
}

// Close returns once the last write has ended. Without a Commit, an older file is as it was.
func (l *Log) Close() error {
	err := l.writer.wait()
	switch {
	case l.file == nil:
		return err
	case l.pending:
		l.file.Discard()
		return err
	case l.file.Direct() != nil:
		return cmp.Or(err, l.file.Commit())
	default:
		return cmp.Or(err, writeFailed(l.regular.file.Close()))
	}
}

// groupFile is a regular file that takes back a group of which it could write only part.
type groupFile struct{ fileDestination }

func (f *groupFile) Write(p []byte) (int, error) {
	n, err := f.fileDestination.Write(p)
	if err != nil {
		f.void(voidReason(writeFailed(err)))
	}
	if !f.trail.midLine {
		f.trail = trail{}
	}
	return n, err
}
