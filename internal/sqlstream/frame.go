package sqlstream

import (
	"encoding/binary"
	"errors"
	"io"
	"time"

	"peekq/internal/fault"
)

const (
	prefixBytes    = 4
	firstReadBytes = 16 << 10 // enough for most previews, and cheap for a script of many statements
	readBytes      = 256 << 10
)

// framer splits a body into frames: a 4-byte big-endian length N, then N bytes.
// Payloads are slices of its one buffer, which grows only to hold a whole frame.
type framer struct {
	src        io.Reader
	beforeRead func() error // may be nil
	buf        []byte
	start      int   // buf[start:] is unread
	readErr    error // met by src, and reported once the buffer runs dry
	offset     int64 // of buf[start] in the body
}

// next returns a payload that is valid until the next call. It checks the
// length against both limits before it reads or allocates for it.
func (f *framer) next(maxFrame, byteLimit int64) ([]byte, error) {
	if f.unread() < prefixBytes && !f.fill(prefixBytes) {
		if f.unread() == 0 {
			return nil, f.cut("the body ended before a terminal record")
		}
		return nil, f.cut("want a length prefix of %d bytes, got %d", prefixBytes, f.unread())
	}
	length := int64(binary.BigEndian.Uint32(f.buf[f.start:]))
	switch end := f.offset + prefixBytes + length; {
	case length == 0:
		return nil, violation(RuleFrameLength, "want a positive length, got 0")
	case length > maxFrame:
		return nil, violation(RuleFrameLength, "want a length of at most %d bytes, got %d (the bytes there read %q)",
			maxFrame, length, f.buf[f.start:][:min(f.unread(), 16)])
	case end > byteLimit:
		return nil, violation(RuleByteLimit, "want a body of at most %d bytes, but this frame ends at %d", byteLimit, end)
	}
	size := prefixBytes + int(length)
	if f.unread() < size && !f.fill(size) {
		return nil, f.cut("want a payload of %d bytes, got %d", length, f.unread()-prefixBytes)
	}
	payload := f.buf[f.start+prefixBytes : f.start+size]
	f.start += size
	f.offset += int64(size)
	return payload, nil
}

// end waits for the body to end cleanly, with nothing more in it. After a
// time-out the framer is still being read, and must not be used again.
func (f *framer) end(wait time.Duration) error {
	f.announceRead()
	f.beforeRead = nil // it must not run against the clock, nor outlive this call
	more := make(chan bool, 1)
	go func() { more <- f.unread() > 0 || f.fill(1) }() // fill would move bytes that may be being scanned ahead
	select {
	case found := <-more:
		if found {
			return violation(RuleTrailing, "want the end of the body after the terminal, got more bytes")
		}
		if errors.Is(f.readErr, io.EOF) {
			return nil
		}
		return f.cut("the body did not end cleanly after the terminal")
	case <-time.After(wait):
		return violation(RuleIncomplete, "the body was still open %v after the terminal", wait)
	}
}

func (f *framer) unread() int { return len(f.buf) - f.start }

// fill reads until n bytes are unread, and reports whether it got them.
func (f *framer) fill(n int) bool {
	rest := f.buf[f.start:]
	switch {
	case f.buf == nil:
		f.buf = make([]byte, 0, firstReadBytes)
	case cap(f.buf) < n || cap(f.buf) < readBytes && f.offset > firstReadBytes:
		// Rounded up, so that frames of nearly one size share a buffer.
		f.buf = make([]byte, 0, n+readBytes)
	}
	f.buf, f.start = append(f.buf[:0], rest...), 0
	for len(f.buf) < n && f.announceRead() {
		var got int
		got, f.readErr = f.src.Read(f.buf[len(f.buf):cap(f.buf)])
		f.buf = f.buf[:len(f.buf)+got]
	}
	return len(f.buf) >= n
}

// announceRead reports whether src may be read.
func (f *framer) announceRead() bool {
	if f.readErr == nil && f.beforeRead != nil {
		f.readErr = f.beforeRead()
	}
	return f.readErr == nil
}

// cut explains a body that stopped early. A read error that already has a kind,
// such as a signal or a deadline, is not the server's violation.
func (f *framer) cut(format string, args ...any) error {
	if known, ok := errors.AsType[*fault.Error](f.readErr); ok {
		return known
	}
	cut := violation(RuleIncomplete, format, args...)
	if !errors.Is(f.readErr, io.EOF) {
		cut.Detail += " (" + f.readErr.Error() + ")"
	}
	return cut
}
