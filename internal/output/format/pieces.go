package format

import "unicode/utf8"

// pieceBytes is how much of a large value is encoded at a time. An escape can be
// six times as long as its character, so a whole one could take 96 MiB.
const pieceBytes = 32 << 10

// appendPieces appends text through encode, which must not need to see past a character.
func (b *Buffer) appendPieces(dst, text []byte, encode func(dst, piece []byte) []byte) []byte {
	for len(text) > pieceBytes {
		end := pieceBytes
		for end > pieceBytes-utf8.UTFMax && !utf8.RuneStart(text[end]) {
			end--
		}
		dst, text = b.Spill(encode(dst, text[:end])), text[end:]
	}
	return b.spillWithinRow(encode(dst, text))
}

// spillWithinRow is Spill for a row that has turned out large. Other rows stay
// in one block, so that output that is cut short ends with a whole line.
func (b *Buffer) spillWithinRow(dst []byte) []byte {
	if len(dst) < 2*BlockBytes {
		return dst
	}
	return b.Spill(dst)
}

func appendVerbatim(dst, text []byte) []byte { return append(dst, text...) }
