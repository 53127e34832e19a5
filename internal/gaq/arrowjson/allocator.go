package arrowjson

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow/memory"
)

// boundedAllocator refuses a buffer that the stream's own cannot fill. arrow-go
// sizes a dictionary joined to its delta by offsets that nothing has checked yet.
type boundedAllocator struct {
	memory.GoAllocator
	frames *frames
}

func (a *boundedAllocator) Allocate(size int) []byte {
	a.check(size)
	return a.GoAllocator.Allocate(size)
}

func (a *boundedAllocator) Reallocate(size int, old []byte) []byte {
	a.check(size)
	return a.GoAllocator.Reallocate(size, old)
}

// check panics, as an allocator has no other way to refuse. Reader.Next reports that.
func (a *boundedAllocator) check(size int) {
	const slack = 1 << 20 // for padding, and for validity bitmaps that a stream may leave out
	if size > 2*a.frames.expanded+slack {
		panic(fmt.Sprintf("its offsets call for a buffer of %d bytes, but it holds %d", size, a.frames.expanded))
	}
}
