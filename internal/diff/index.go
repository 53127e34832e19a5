package diff

import (
	"bytes"
	"hash/maphash"
	"math/bits"
)

// none stands for no row.
const none int32 = -1

// index finds, among the numbers that were added, the first with a given identity.
// Unlike a map it keeps no identity, but has it made again when hashes agree, so
// it takes eight bytes a slot and is still exact.
type index struct {
	identify func(dst []byte, n int32) []byte
	seed     maphash.Seed
	slots    []slot
	own      []byte
	other    []byte
}

type slot struct {
	hash uint32
	next int32 // the number plus one, so that zero is empty
}

// newIndex returns an index for at most size identities.
func newIndex(size int, identify func(dst []byte, n int32) []byte) *index {
	return &index{identify: identify, seed: maphash.MakeSeed(), slots: make([]slot, 1<<bits.Len(uint(size+size/8+1)))}
}

// add returns the first number added with n's identity, which may be n.
func (x *index) add(n int32) int32 {
	x.own = x.identify(x.own[:0], n)
	hash, mask := maphash.Bytes(x.seed, x.own), uint64(len(x.slots)-1)
	for i := hash & mask; ; i = (i + 1) & mask {
		switch s := &x.slots[i]; {
		case s.next == 0:
			*s = slot{uint32(hash >> 32), n + 1}
			return n
		case s.hash == uint32(hash>>32):
			if x.other = x.identify(x.other[:0], s.next-1); bytes.Equal(x.own, x.other) {
				return s.next - 1
			}
		}
	}
}
