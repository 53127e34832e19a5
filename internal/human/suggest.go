// Package human words things for people: counts, durations, and the name that
// a mistyped one probably meant.
package human

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// longestName bounds the work for a name that is really a pasted paragraph.
const longestName = 200

// Nearest returns the candidate closest to name, ignoring case, or "" if there are none.
func Nearest(name string, candidates []string) string {
	if len(candidates) == 0 {
		return ""
	}
	name = strings.ToLower(name[:min(len(name), longestName)])
	distance := func(s string) int { return levenshtein.ComputeDistance(name, strings.ToLower(s)) }
	return slices.MinFunc(candidates, func(a, b string) int { return distance(a) - distance(b) })
}
