package human

import (
	"strings"
	"time"
)

// Duration spells a duration as a person would type it, 1h30m, and whole days as such.
func Duration(d time.Duration) string {
	const day = 24 * time.Hour
	if d >= day && d%day == 0 {
		return Count(int64(d/day), "day")
	}
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}
