package value

import (
	"bytes"
	"cmp"
	"sync"

	"peekq/internal/result"
)

var keyBuffers = sync.Pool{New: func() any { return new([]byte) }}

// Compare returns -1, 0 or 1 as a is below, equal to or above b, as their keys
// are; see AppendKey. To sort many cells, make each key once instead.
func Compare(a, b result.Cell, t result.TypeID) int {
	if bytes.Equal(a, b) {
		return 0
	}
	// The commonest cases need no keys.
	class := ClassOf(t)
	if (t == result.Text || class == JSON) && a.IsString() && b.IsString() {
		return bytes.Compare(a.Text(new([]byte)), b.Text(new([]byte)))
	}
	if (class == Numeric || class == JSON) && isDigits(a) && isDigits(b) {
		return cmp.Or(cmp.Compare(len(a), len(b)), bytes.Compare(a, b))
	}
	keys := keyBuffers.Get().(*[]byte)
	defer keyBuffers.Put(keys)
	first := AppendKey((*keys)[:0], a, t)
	*keys = AppendKey(first, b, t)
	return bytes.Compare(first, (*keys)[len(first):])
}

// Equal reports whether a and b are the same value. NULL equals NULL.
func Equal(a, b result.Cell, t result.TypeID) bool { return Compare(a, b, t) == 0 }
