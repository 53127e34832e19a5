package chart

// chunked is a list that grows without being copied, which for a million points
// would cost more than drawing them.
type chunked[T any] [][]T

func (c *chunked[T]) add(item T) {
	const chunkLength = 4096
	if len(*c) == 0 || len((*c)[len(*c)-1]) == chunkLength {
		*c = append(*c, make([]T, 0, chunkLength))
	}
	last := &(*c)[len(*c)-1]
	*last = append(*last, item)
}

func (c chunked[T]) all(yield func(T) bool) {
	for _, chunk := range c {
		for _, item := range chunk {
			if !yield(item) {
				return
			}
		}
	}
}
