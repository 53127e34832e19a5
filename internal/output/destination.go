package output

import (
	"io"
	"os"

	"peekq/internal/output/format"
	"peekq/internal/safefile"
	"peekq/internal/term"
)

// destination is one kind of place for provisional rows. A Write is whole rows, unless one is huge.
// Calls come one at a time: writes, then commit or void or both, then close.
type destination interface {
	io.Writer
	commit() error
	// void takes back what was written, as far as this kind of place allows.
	// The reason is empty if what was written is not text, and so takes no void line.
	void(reason string)
	close() error
}

// voidLine opens a quote that it never closes, so that JSON and CSV parsers fail on it.
func voidLine(reason string) string {
	if reason == "" {
		return ""
	}
	return `"peekq: the rows above are void: ` + reason + "\n"
}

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
	if t.midLine && line != "" {
		line = "\n" + line
	}
	if t.bytes > 0 {
		_, _ = io.WriteString(dst, line) // the failure that led here is the one to report
	}
}

// pipeDestination streams to a pipe or device, where nothing can be taken back.
type pipeDestination struct {
	file   *os.File
	status *status
	trail  trail
	grown  bool
}

func (d *pipeDestination) Write(p []byte) (int, error) {
	d.status.stop() // the reader may write to the terminal from now on
	if len(p) >= format.BlockBytes && !d.grown {
		d.grown = true
		term.GrowPipe(d.file, format.BlockBytes) // one hand-over to the reader for each block, rather than four
	}
	return d.trail.write(d.file, p)
}

func (d *pipeDestination) commit() error      { return nil }
func (d *pipeDestination) void(reason string) { d.trail.finish(d.file, voidLine(reason)) }
func (d *pipeDestination) close() error       { return nil }

// fileDestination is a regular file that the shell opened. It gets rows only at the
// commit, so void has work only if that copy fails.
type fileDestination struct {
	file  *os.File
	start int64 // the file's size before the rows
	trail trail
}

func (d *fileDestination) Write(p []byte) (int, error) {
	if d.trail.bytes == 0 {
		d.start = d.size()
	}
	return d.trail.write(d.file, p)
}

func (d *fileDestination) size() int64 {
	info, err := d.file.Stat()
	if err != nil {
		return -1
	}
	return info.Size()
}

func (d *fileDestination) void(reason string) {
	// If somebody else has appended meanwhile, truncating would take their lines too.
	if d.trail.bytes > 0 && d.size() == d.start+d.trail.bytes && d.file.Truncate(d.start) == nil {
		_, _ = d.file.Seek(d.start, io.SeekStart)
		return
	}
	d.trail.finish(d.file, voidLine(reason))
}

func (d *fileDestination) commit() error { return nil }
func (d *fileDestination) close() error  { return nil }

// replaceDestination is the file that -o names.
type replaceDestination struct{ *safefile.File }

func (d replaceDestination) commit() error { return d.Commit() }
func (d replaceDestination) void(string)   { d.Discard() }
func (d replaceDestination) close() error  { return nil }

// directDestination is a device or named pipe that -o names, and that is ours to close.
type directDestination struct {
	destination
	file *safefile.File
}

func (d directDestination) close() error {
	if err := d.destination.close(); err != nil {
		return err
	}
	return d.file.Commit()
}
