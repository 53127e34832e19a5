// Package human words things for people: counts, durations, and the name that
// a mistyped one probably meant.
package human

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the candidate that name was probably meant to be, ignoring
// case. It is "" if none is near, since a far-fetched guess misleads.
func Nearest(name string, candidates []string) string {
	const shortestPart, mostEdits = 3, 6
	name = strings.ToLower(name)
	length := utf8.RuneCountInString(name)
	near := min((length+1)/3, mostEdits)
	nearest, least := "", near+2
	for _, candidate := range candidates {
		lower, edits := strings.ToLower(candidate), least
		if gap := utf8.RuneCountInString(lower) - length; max(gap, -gap) <= near {
			edits = levenshtein.ComputeDistance(name, lower)
		}
		switch {
		case edits <= near:
		case length >= shortestPart && (strings.HasPrefix(lower, name) || strings.HasSuffix(lower, name)) || swapsTwo(name, lower):
			edits = near + 1 // any small typo is the better guess
		default:
			continue
		}
		if edits < least {
			nearest, least = candidate, edits
		}
	}
	return nearest
}

// swapsTwo reports whether a is b with two neighbours swapped, which counts as two edits but is one slip.
func swapsTwo(a, b string) bool {
	for i := 0; len(a) == len(b) && i+1 < len(a); i++ {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
		}
	}
	return false
}

// Suggest asks whether the Nearest candidate was meant. It is "" if none is near.
func Suggest(name string, candidates []string) string {
	if nearest := Nearest(name, candidates); nearest != "" {
		return "did you mean " + strconv.Quote(nearest) + "?"
	}
	return ""
}
