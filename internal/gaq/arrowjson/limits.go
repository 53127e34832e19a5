package arrowjson

import (
	"errors"

	"peekq/internal/fault"
)

// The limits on one stream. Every length that a stream declares is checked
// against them before memory is set aside for it.
const (
	MaxBytes    = 256 << 20 // as received, once decompressed, and as JSON text
	MaxRows     = 10_000_000
	MaxRowBytes = 32 << 20 // one row as JSON text
	MaxMetadata = 8 << 20  // a schema, or the header of a batch
	MaxDepth    = 16       // of types within types

	// maxScale is the precision of the widest decimal. A scale sets how many zeros are printed.
	maxScale = 76
)

// ErrCut reports input that ended inside a stream.
var ErrCut = errors.New("the stream ended inside an Arrow message")

func damaged(format string, args ...any) error {
	return fault.New(fault.Protocol, "damaged Arrow message: "+format, args...)
}

func overLimit(format string, args ...any) error {
	return fault.New(fault.Protocol, "refusing an Arrow message: "+format, args...).
		WithHint("ask for fewer rows or measures; if the result is small, the stream is damaged")
}

var errLongRow = errors.New("row too long")
