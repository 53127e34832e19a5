package history

import (
	"regexp"
	"sync"

	"peekq/internal/sqltext"
)

var (
	secretName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)passw(or)?d|passphrase|secret|token|(api|access|private)_?key|crypt`)
	})
	// A connection string, a URL with a password, a header, or a variable that is being set.
	secretText = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)password\s*=|://[^/\s:]*:[^/\s]*@|\bbearer\s|\\set\s+\w*(` + secretName().String() + `)`)
	})
)

// holdsSecret reports whether a string follows a name such as password, as in
// PASSWORD 'x', token = 'x' or decrypt(a, 'x'). To select such a column is no secret.
func holdsSecret(entry string) bool {
	if secretText().MatchString(entry) {
		return true
	}
	named, depth := false, 0
	for t := range sqltext.Tokens(entry) {
		switch {
		case t.Kind == sqltext.String && named:
			return true
		case t.Is("(") && named:
			depth++
		case depth > 0:
			if t.Is(")") {
				depth--
			}
		case t.Kind != sqltext.Comment && t.Kind != sqltext.Operator && !t.Is("in", "like", "not"):
			named = secretName().MatchString(t.Text)
		}
	}
	return false
}
