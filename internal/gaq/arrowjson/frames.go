package arrowjson

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"peekq/internal/fault"
)

// frames hands arrow-go the IPC messages of one stream at a time. On the wire each is
//
//	FF FF FF FF, int32 n, n bytes of flatbuffer header, the body that the header declares
//
// and n = 0 marks the end of the stream. It replaces arrow-go's own message
// reader, which trusts the lengths inside a header, allocates a body before it
// arrives, and takes a cut between batches for the end marker.
type frames struct {
	src      io.Reader
	received int // bytes of this stream so far
	expanded int // bytes of its buffers, once decompressed
	shapes   shapes
	err      error // why Message failed, free of arrow-go's wrapping

	unread       *ipc.Message // to be returned again
	header, body []byte       // reused
}

const continuation = 0xFFFFFFFF

// Retain and Release complete ipc.MessageReader. The garbage collector owns the buffers.
func (*frames) Retain()  {}
func (*frames) Release() {}

// Message returns the next IPC message, or io.EOF at the end marker.
func (f *frames) Message() (*ipc.Message, error) {
	if msg := f.unread; msg != nil {
		f.unread = nil
		return msg, nil
	}
	msg, err := f.next()
	if err == nil && msg == nil {
		return nil, io.EOF
	}
	f.err = err
	return msg, err
}

func (f *frames) next() (*ipc.Message, error) {
	prefix, err := f.read(f.header, 8)
	if err != nil {
		return nil, err
	}
	if binary.LittleEndian.Uint32(prefix) != continuation {
		return nil, damaged("want the bytes FF FF FF FF, got %q", prefix)
	}
	size := binary.LittleEndian.Uint32(prefix[4:])
	if size == 0 {
		return nil, nil
	}
	if size > MaxMetadata {
		return nil, overLimit("a header of %d bytes is over the limit of %d MiB", size, MaxMetadata>>20)
	}
	if f.header, err = f.read(prefix, int(size)); err != nil {
		return nil, err
	}
	h, err := f.shapes.checkHeader(f.header)
	if err != nil {
		return nil, err
	}
	if h.bodyLength < 0 || h.bodyLength > int64(MaxBytes-f.received) {
		return nil, overLimit("a batch of %d bytes takes it over the limit of %d MiB", uint64(h.bodyLength), MaxBytes>>20)
	}
	body, err := f.read(f.body, int(h.bodyLength))
	if err != nil {
		return nil, err
	}
	f.body = body
	if h.kind == ipc.MessageDictionaryBatch {
		f.body = nil // later batches point into this one
	}
	expanded, err := h.checkBuffers(body, MaxBytes-f.expanded)
	if err != nil {
		return nil, err
	}
	f.expanded += expanded
	return ipc.NewMessage(memory.NewBufferBytes(f.header), memory.NewBufferBytes(body)), nil
}

// read returns the next n bytes, in buf if they fit. Its memory follows what
// arrives rather than what was announced.
func (f *frames) read(buf []byte, n int) ([]byte, error) {
	const first, growth = 1 << 20, 8
	// arrow-go points at a buffer's first value before it checks that there is
	// room for one. Padding keeps that pointer inside the allocation.
	const widestValue = 32
	for buf = buf[:0]; len(buf) < n; {
		if len(buf) == cap(buf) {
			size := min(n, max(first, growth*len(buf)))
			buf = append(make([]byte, size+widestValue)[:0:size], buf...)
		}
		got, err := f.src.Read(buf[len(buf):min(n, cap(buf))])
		buf, f.received = buf[:len(buf)+got], f.received+got
		switch {
		case err == nil || len(buf) == n:
		case !errors.Is(err, io.EOF):
			return nil, err
		case f.received == 0:
			return nil, io.EOF
		default:
			return nil, fault.New(fault.Protocol, "%w, after %d bytes of it", ErrCut, f.received)
		}
	}
	return buf, nil
}
