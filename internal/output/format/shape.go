package format

import "bytes"

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func isLetter(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' }

// hasShape reports whether text matches shape, in which 9 stands for a digit
// and f for a hexadecimal digit.
func hasShape(text []byte, shape string) bool {
	if len(text) != len(shape) {
		return false
	}
	for i, b := range text {
		var ok bool
		switch shape[i] {
		case '9':
			ok = isDigit(b)
		case 'f':
			ok = isDigit(b) || 'a' <= b|0x20 && b|0x20 <= 'f'
		default:
			ok = b == shape[i]
		}
		if !ok {
			return false
		}
	}
	return true
}

// isPlainNumber reports whether text is a decimal number, with or without sign and exponent.
func isPlainNumber(text []byte) bool {
	text, whole := cutDigits(cutSign(text))
	fraction := false
	if len(text) > 0 && text[0] == '.' {
		text, fraction = cutDigits(text[1:])
	}
	ok := whole || fraction
	if ok && len(text) > 0 && text[0]|0x20 == 'e' {
		text, ok = cutDigits(cutSign(text[1:]))
	}
	return ok && len(text) == 0
}

func cutSign(text []byte) []byte {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		return text[1:]
	}
	return text
}

func cutDigits(text []byte) (rest []byte, found bool) {
	i := 0
	for i < len(text) && isDigit(text[i]) {
		i++
	}
	return text[i:], i > 0
}

// looksWhole reports whether text is a number, time or UUID, as a cast to text gives them.
func looksWhole(text []byte) bool {
	const day, uuid, longest = "9999-99-99", "ffffffff-ffff-ffff-ffff-ffffffffffff", 40
	if len(text) > longest {
		return false
	}
	if len(text) >= len(day) && hasShape(text[:len(day)], day) {
		return len(bytes.TrimLeft(text[len(day):], "0123456789 T:.+-Z")) == 0
	}
	return isPlainNumber(text) || hasShape(text, uuid)
}
