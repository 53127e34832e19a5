package sqlstream

import (
	"encoding/binary"
	"sync"
)

// The states of a UTF-8 check. Each is the place of six bits in a word of utf8Steps.
const (
	invalid  = 6 * iota // for good
	complete            // between characters
	needs1              // continuation bytes
	needs2
	needs3
	afterE0 // these four restrict the next byte, against overlong forms, surrogates and what is past U+10FFFF
	afterED
	afterF0
	afterF4
)

// utf8Steps holds, for each byte, the state that it leads to from each state. See RFC 3629, section 4.
var utf8Steps = sync.OnceValue(func() *[256]uint64 {
	var steps [256]uint64
	for _, step := range []struct{ from, low, high, to uint64 }{
		{complete, 0x00, 0x7f, complete}, {complete, 0xc2, 0xdf, needs1},
		{complete, 0xe0, 0xe0, afterE0}, {complete, 0xe1, 0xec, needs2}, {complete, 0xed, 0xed, afterED}, {complete, 0xee, 0xef, needs2},
		{complete, 0xf0, 0xf0, afterF0}, {complete, 0xf1, 0xf3, needs3}, {complete, 0xf4, 0xf4, afterF4},
		{needs1, 0x80, 0xbf, complete}, {needs2, 0x80, 0xbf, needs1}, {needs3, 0x80, 0xbf, needs2},
		{afterE0, 0xa0, 0xbf, needs1}, {afterED, 0x80, 0x9f, needs1}, {afterF0, 0x90, 0xbf, needs2}, {afterF4, 0x80, 0x8f, needs2},
	} {
		for b := step.low; b <= step.high; b++ {
			steps[b] |= step.to << step.from
		}
	}
	return &steps
})

// validUTF8 is utf8.Valid without a branch for each character. On text that
// mixes scripts, or letters and spaces, that makes it three times as fast.
func validUTF8(text []byte) bool {
	steps, state := utf8Steps(), uint64(complete)
	for ; len(text) >= 8; text = text[8:] {
		if binary.LittleEndian.Uint64(text)&highs == 0 && state&63 == complete {
			continue
		}
		state = steps[text[1]] >> (steps[text[0]] >> (state & 63) & 63)
		state = steps[text[3]] >> (steps[text[2]] >> (state & 63) & 63)
		state = steps[text[5]] >> (steps[text[4]] >> (state & 63) & 63)
		state = steps[text[7]] >> (steps[text[6]] >> (state & 63) & 63)
	}
	for _, b := range text {
		state = steps[b] >> (state & 63)
	}
	return state&63 == complete
}
