package output

import (
	"io"
	"os"

	"peekq/internal/safefile"
	"peekq/internal/term"
)

// sink is one kind of place for provisional rows. Each Write is whole rows.
// Calls come one at a time: writes, then commit or void or both, then close.
type sink interface {
	io.Writer
	commit() error
	// void takes back what was written, as far as this kind of place allows.
	void(reason string)
	close() error
}

// voidLine opens a quote that it never closes, so that JSON and CSV parsers fail on it.
func voidLine(reason string) string { return `"peekq: the rows above are void: ` + reason + "\n" }

// trail remembers how a run of writes ended.
type trail struct {
	bytes   int64
	midLine bool
}

func (t *trail) write(dst io.Writer, p []byte) (int, error) {
	n, err := dst.Write(p)
	if n > 0 {
		t.bytes += int64(n)
		t.midLine = p[n-1] != '\n'
	}
	return n, err
}

// finish writes a last line after the writes, if there were any.
func (t *trail) finish(dst io.Writer, line string) {
	if t.midLine {
		line = "\n" + line
	}
	if t.bytes > 0 {
		_, _ = io.WriteString(dst, line) // the failure that led here is the one to report
	}
}

// pipeSink streams to a pipe or device, where nothing can be taken back.
type pipeSink struct {
	file   *os.File
	status *status
	trail  trail
	grown  bool
}

func (s *pipeSink) Write(p []byte) (int, error) {
	s.status.stop() // the reader may write to the terminal from now on
	if len(p) >= blockBytes && !s.grown {
		s.grown = true
		term.GrowPipe(s.file, blockBytes) // one hand-over to the reader for each block, rather than four
	}
	return s.trail.write(s.file, p)
}

func (s *pipeSink) commit() error      { return nil }
func (s *pipeSink) void(reason string) { s.trail.finish(s.file, voidLine(reason)) }
func (s *pipeSink) close() error       { return nil }

// fileSink is a regular file that the shell opened. It gets rows only at the
// commit, so void has work only if that copy fails.
type fileSink struct {
	file  *os.File
	start int64 // the file's size before the rows
	trail trail
}

func (s *fileSink) Write(p []byte) (int, error) {
	if s.trail.bytes == 0 {
		s.start = s.size()
	}
	return s.trail.write(s.file, p)
}

func (s *fileSink) size() int64 {
	info, err := s.file.Stat()
	if err != nil {
		return -1
	}
	return info.Size()
}

func (s *fileSink) void(reason string) {
	// If somebody else has appended meanwhile, truncating would take their lines too.
	if s.trail.bytes > 0 && s.size() == s.start+s.trail.bytes && s.file.Truncate(s.start) == nil {
		_, _ = s.file.Seek(s.start, io.SeekStart)
		return
	}
	s.trail.finish(s.file, voidLine(reason))
}

func (s *fileSink) commit() error { return nil }
func (s *fileSink) close() error  { return nil }

// replaceSink is the file that -o names.
type replaceSink struct{ *safefile.File }

func (s replaceSink) commit() error { return s.Commit() }
func (s replaceSink) void(string)   { s.Discard() }
func (s replaceSink) close() error  { return nil }

// directSink is a device or named pipe that -o names, and that is ours to close.
type directSink struct {
	sink
	file *safefile.File
}

func (s directSink) close() error {
	if err := s.sink.close(); err != nil {
		return err
	}
	return s.file.Commit()
}
