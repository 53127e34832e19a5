package human

import (
	"strconv"
	"strings"
	"time"
)

// DurationForms shows the syntax of ParseDuration, for a message.
const DurationForms = "a duration with its unit, such as 500ms, 10m or 2d"

// ParseDuration reads a duration that is not negative, in Go's notation, which
// may start with days: 2d12h. Flags and files share this one syntax.
func ParseDuration(text string) (_ time.Duration, ok bool) {
	var days uint64
	if count, rest, found := strings.Cut(text, "d"); found {
		var err error
		if days, err = strconv.ParseUint(count, 10, 16); err != nil {
			return 0, false
		}
		text = "0s" + rest
	}
	duration, err := time.ParseDuration(text)
	duration += time.Duration(days) * 24 * time.Hour
	return duration, err == nil && duration >= 0
}

// Duration spells a duration as a person would type it, 1h30m, and whole days as such.
func Duration(d time.Duration) string {
	const day = 24 * time.Hour
	if d >= day && d%day == 0 {
		return Count(int64(d/day), "day")
	}
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}
