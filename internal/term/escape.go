package term

import (
	"encoding/binary"
	"strings"
	"unicode/utf8"
)

// Escape returns s on one line, with every Hidden character written as a
// visible escape. Bytes that are not UTF-8 become U+FFFD.
func Escape(s string) string { return string(AppendEscaped(nil, []byte(s))) }

// AppendEscaped appends text as Escape returns it. The escapes are JSON's, so
// compact JSON stays valid and keeps its value.
func AppendEscaped(dst, text []byte) []byte {
	for {
		i := IndexHidden(text)
		if i < 0 {
			return append(dst, text...)
		}
		r, size := utf8.DecodeRune(text[i:])
		dst = appendEscape(append(dst, text[:i]...), r)
		text = text[i+size:]
	}
}

func appendEscape(dst []byte, r rune) []byte {
	const hex = "0123456789abcdef"
	switch r {
	case '\n':
		return append(dst, `\n`...)
	case '\r':
		return append(dst, `\r`...)
	case '\t':
		return append(dst, `\t`...)
	case utf8.RuneError:
		return utf8.AppendRune(dst, r)
	default: // every hidden character is below U+10000
		return append(dst, '\\', 'u', hex[r>>12], hex[r>>8&15], hex[r>>4&15], hex[r&15])
	}
}

// Hidden reports whether r could drive a terminal, reorder its text or pass
// unseen. Joiners and variation selectors are not hidden: scripts and emoji need them.
func Hidden(r rune) bool {
	switch {
	case r < 0x2000:
		return r < ' ' || 0x7f <= r && r <= 0x9f || // C0, DEL and C1
			r == 0xad || r == 0x61c // soft hyphen, Arabic letter mark
	case r < 0x2070:
		return r == 0x200b || r == 0x200e || r == 0x200f || // zero-width space, direction marks
			0x2028 <= r && r <= 0x202e || // line and paragraph separators, embeddings, overrides
			0x2060 <= r // word joiner, invisible operators, isolates
	default:
		return r == 0xfeff // byte order mark
	}
}

// IndexHidden returns the index in text of the first Hidden character or byte
// that is not UTF-8, or -1.
func IndexHidden(text []byte) int {
	for i := 0; i < len(text); {
		if printable(text[i]) {
			i += printablePrefix(text[i:])
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		if size == 1 || Hidden(r) {
			return i
		}
		i += size
	}
	return -1
}

func printable(b byte) bool { return ' ' <= b && b <= '~' }

// printablePrefix counts the printable ASCII characters that text begins with.
func printablePrefix(text []byte) int {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	i := 0
	for ; i+8 <= len(text); i += 8 {
		// A byte's top bit ends up set if it is below the space or above the tilde.
		if word := binary.LittleEndian.Uint64(text[i:]); (word|(word-' '*ones)|(word+ones))&tops != 0 {
			break
		}
	}
	for i < len(text) && printable(text[i]) {
		i++
	}
	return i
}

// ShellQuote makes text one word for a POSIX shell.
func ShellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
