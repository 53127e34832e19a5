package human

import (
	"fmt"
	"unicode"
)

// OddCharacter names a character that word processors, chats and web pages put
// in place of plain ASCII, as in "a non-breaking space (U+00A0)". It also returns
// what to type instead. The name is "" for any other character.
func OddCharacter(r rune) (name, instead string) {
	switch {
	case r <= unicode.MaxASCII:
		return "", ""
	case r == '\u00a0' || r == '\u202f' || r == '\u2007':
		name, instead = "a non-breaking space", "an ordinary space"
	case unicode.IsSpace(r):
		name, instead = "a special space", "an ordinary space"
	case r == '\u200b' || r == '\u2060' || r == '\ufeff' || r == '\u00ad':
		name, instead = "an invisible character", "nothing"
	case '‘' <= r && r <= '‛':
		name, instead = "a curly quote", "a straight '"
	case '“' <= r && r <= '‟':
		name, instead = "a curly quote", `a straight "`
	case '‐' <= r && r <= '—' || r == '−':
		name, instead = "a typographic dash", "a plain -"
	default:
		return "", ""
	}
	return fmt.Sprintf("%s (%U)", name, r), instead
}
