package value

import "bytes"

// cutDigits splits text after its leading digits.
func cutDigits(text []byte) (digits, rest []byte) {
	end := 0
	for end < len(text) && text[end]-'0' <= 9 {
		end++
	}
	return text[:end], text[end:]
}

func isDigits(text []byte) bool {
	_, rest := cutDigits(text)
	return len(rest) == 0
}

// cutSign splits off a leading sign, and returns 1 if there is none.
func cutSign(text []byte) (sign int64, rest []byte) {
	if rest, negative := cutByte(text, '-'); negative {
		return -1, rest
	}
	rest, _ = cutByte(text, '+')
	return 1, rest
}

func cutByte(text []byte, b byte) (rest []byte, found bool) {
	if len(text) > 0 && text[0] == b {
		return text[1:], true
	}
	return text, false
}

// cutInt reads a run of digits. If there are fewer than least, n is -1. It stops after most.
func cutInt(text []byte, least, most int) (n int64, rest []byte) {
	end := 0
	for ; end < min(len(text), most) && text[end]-'0' <= 9; end++ {
		n = n*10 + int64(text[end]-'0')
	}
	if end < least {
		return -1, text
	}
	return n, text[end:]
}

func between(text []byte, prefix, suffix string) (inner []byte, ok bool) {
	if inner, ok = bytes.CutPrefix(text, []byte(prefix)); !ok {
		return nil, false
	}
	return bytes.CutSuffix(inner, []byte(suffix))
}

// cutJSON splits valid, compact JSON after the value that it begins with.
func cutJSON(text []byte) (value, rest []byte) {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			for i++; text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case '[', '{':
			depth++
		case ']', '}':
			if depth--; depth < 0 {
				return text[:i], text[i:]
			}
		case ',', ':':
			if depth == 0 {
				return text[:i], text[i:]
			}
		}
	}
	return text, nil
}
