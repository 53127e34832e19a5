package termtext

import "github.com/rivo/uniseg"

// Width returns the number of terminal columns that escaped text takes.
func Width(s string) int { return uniseg.StringWidth(s) }

// Clip returns escaped text cut to at most width columns, between grapheme
// clusters, with … at the end if anything was cut.
func Clip(s string, width int) string {
	if Width(s) <= width {
		return s
	}
	end, used := 0, 0
	for clusters := uniseg.NewGraphemes(s); clusters.Next(); {
		if used += clusters.Width(); used >= width {
			break
		}
		_, end = clusters.Positions()
	}
	return s[:end] + "…"
}
