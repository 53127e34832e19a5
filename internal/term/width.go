package term

import (
	"math"
	"sync/atomic"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// Ellipsis marks a cut. It takes one column.
const Ellipsis = "…"

// Width returns the number of terminal columns that escaped text takes. It
// counts by grapheme cluster and is the same in every locale.
func Width(s string) int { return Measure([]byte(s)) }

// Measure is Width for bytes.
func Measure(text []byte) int {
	width, ok := PlainWidth(text)
	if !ok {
		_, width = Prefix(text, math.MaxInt)
	}
	return width
}

// Clip returns escaped text cut to at most width columns, between grapheme
// clusters, with … at the end if anything was cut.
func Clip(s string, width int) string {
	text := []byte(s)
	if size, _ := Prefix(text, width); size == len(text) {
		return s
	}
	if width < 1 {
		return ""
	}
	size, _ := Prefix(text, width-1)
	return s[:size] + Ellipsis
}

// Prefix returns the size in bytes and the width of the longest run of whole
// grapheme clusters that begins text and fits in limit columns.
func Prefix(text []byte, limit int) (size, width int) {
	for size < len(text) {
		// Take characters that stand alone, without the cost of segmentation.
		lastSize, lastWidth := 0, 0
		for size < len(text) {
			if printable(text[size]) {
				if width >= limit {
					return size, width
				}
				n := printablePrefix(text[size:][:min(len(text)-size, limit-width)])
				size, width, lastSize, lastWidth = size+n, width+n, 1, 1
				continue
			}
			r, n := utf8.DecodeRune(text[size:])
			w := soloWidth(r)
			if w == joins || w > limit-width { // a variation selector may yet narrow it
				break
			}
			size, width, lastSize, lastWidth = size+n, width+w, n, w
		}
		if size == len(text) {
			break
		}
		// The next character may belong to the one before it.
		size, width = size-lastSize, width-lastWidth
		for end := size + lastSize; size <= end; {
			cluster, _, w, _ := uniseg.FirstGraphemeCluster(text[size:], -1)
			if w > limit-width {
				return size, width
			}
			size, width = size+len(cluster), width+w
		}
	}
	return size, width
}

// Head returns the size in bytes of the longest run of whole grapheme clusters
// that begins text and has at most limit characters.
func Head(text []byte, limit int) int {
	if len(text) <= limit {
		return len(text)
	}
	// boundary is the last place known to lie between two clusters.
	end, boundary, afterSolo := 0, 0, false
	for count := 0; ; count++ {
		if end == len(text) {
			return end
		}
		r, n := utf8.DecodeRune(text[end:])
		solo := soloWidth(r) != joins
		if solo && afterSolo {
			boundary = end
		}
		if count == limit {
			break
		}
		end, afterSolo = end+n, solo
	}
	for {
		cluster, _, _, _ := uniseg.FirstGraphemeCluster(text[boundary:], -1)
		if boundary+len(cluster) > end {
			return boundary
		}
		boundary += len(cluster)
	}
}

// joins is the soloWidth of a character that may share a cluster with its neighbour.
const joins = -1

// soloWidths remembers soloWidth + 2 for the first two planes; 0 is not yet known.
var soloWidths [0x20000]atomic.Int32

// soloWidth returns the width of r, or joins. Between two characters that have
// a width there is always a cluster boundary.
func soloWidth(r rune) int {
	if int(r) < len(soloWidths) {
		if known := soloWidths[r].Load(); known != 0 {
			return int(known) - 2
		}
	}
	return learnSoloWidth(r)
}

// learnSoloWidth asks uniseg, so that the two can never disagree.
func learnSoloWidth(r rune) int {
	if int(r) >= len(soloWidths) {
		return joins
	}
	width := joins
	if s := string(r); r != '\r' && uniseg.GraphemeClusterCount("a"+s+s+"a") == 4 {
		width = uniseg.StringWidth(s)
	}
	soloWidths[r].Store(int32(width + 2))
	return width
}
