// Package termtext makes text from users and servers safe to show on a
// terminal, and measures it.
package termtext

import (
	"fmt"
	"strings"
	"unicode"
)

// Escape returns s on one line, with every character that could drive a
// terminal or reorder its text written as a visible escape.
func Escape(s string) string {
	var b strings.Builder
	for _, r := range s {
		switch {
		case r == '\n':
			b.WriteString(`\n`)
		case r == '\r':
			b.WriteString(`\r`)
		case r == '\t':
			b.WriteString(`\t`)
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}
