package term

import (
	"encoding/binary"
	"math/bits"
	"sync/atomic"

	"github.com/rivo/uniseg"
)

// A character's traits are its width, and these flags.
const (
	widthMask = 1<<8 - 1
	known     = 1 << 8
	hidden    = 1 << 9
	absorbs   = 1 << 10 // a cluster that it begins has a width of its own: an emoji, a flag or a Hangul jamo
	absorbed  = 1 << 11 // it may follow such a character and then count otherwise
)

// traits remembers the characters of the first two planes.
var traits [0x20000]atomic.Uint32

// PlainWidth is a quick way to know that valid UTF-8 has no Hidden character, and
// to get its width. In nearly all text that is the sum of the characters' widths.
// If it reports false, use IndexHidden and Measure.
func PlainWidth(text []byte) (width int, ok bool) {
	width = printablePrefix(text)
	var seen uint32
	for text = text[width:]; len(text) > 0; text = text[min(len(text), 64):] {
		var block [64 + 8]byte // the last character may end past the 64
		copy(block[:], text)
		size := min(len(text), 64)
		ascii, starts := classify(&block, size)
		width += bits.OnesCount64(ascii)
		// Finding the characters first spares each a branch on its length.
		for ; starts != 0; starts &= starts - 1 {
			r := decode(binary.BigEndian.Uint32(block[bits.TrailingZeros64(starts)&63:]))
			if int(r) >= len(traits) {
				return 0, false
			}
			t := traits[r].Load()
			if t == 0 {
				t = learnTraits(rune(r))
			}
			width, seen = width+int(t&widthMask), seen|t
		}
		if seen&hidden != 0 {
			return 0, false
		}
	}
	return width, seen&(absorbs|absorbed) != absorbs|absorbed
}

// classify returns a bit for each of the first size bytes: in ascii if it is
// printable, and in starts if any other character begins with it.
func classify(block *[64 + 8]byte, size int) (ascii, starts uint64) {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	gather := func(tops uint64) uint64 { return tops * 0x0002040810204081 >> 56 }
	var continuations uint64
	for i := 0; i < size; i += 8 {
		word := binary.LittleEndian.Uint64(block[i&63:])
		low := word &^ tops
		ascii |= gather((low+(0x80-' ')*ones)&^(low+ones)&^word&tops) << (i & 63)
		continuations |= gather(word&^(word<<1)&tops) << (i & 63)
	}
	return ascii, ^(ascii | continuations) & (1<<size - 1)
}

// decode returns the character at the start of four bytes, or NUL for any ASCII.
func decode(word uint32) uint32 {
	const lengths = 0x4322_0000_0000_0000 // by the first four bits
	length := uint32(uint64(lengths) >> (word >> 28 * 4) & 7)
	word &= 0x7fffffff >> length
	return (word>>6&0x7c0000 | word>>4&0x3f000 | word>>2&0xfc0 | word&0x3f) >> ((24 - 6*length) & 31)
}

// learnTraits asks uniseg, so that the two can never disagree.
func learnTraits(r rune) uint32 {
	const spacingMark, zeroWidthJoiner, textStyle, emojiStyle = "\u093e", 0x200d, 0xfe0e, 0xfe0f
	width := uniseg.StringWidth(string(r))
	t := known | uint32(width)
	if Hidden(r) {
		t |= hidden
	}
	if uniseg.StringWidth(string(r)+spacingMark) == width {
		t |= absorbs
	}
	if width > 0 && soloWidth(r) == joins || r == zeroWidthJoiner || r == textStyle || r == emojiStyle {
		t |= absorbed
	}
	traits[r].Store(t)
	return t
}
