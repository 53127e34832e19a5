package live

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"peekq/internal/output/format"
)

// frame returns the lines of the tables, one above another, in at most height lines.
func frame(tables []*Table, height int, opts format.Options, now time.Time) [][]byte {
	var text []byte
	for i, rows := range shareRows(tables, height, statusLines(opts.Width)) {
		text = tables[i].draw(text, rows, opts, now)
	}
	lines := bytes.Split(bytes.TrimSuffix(text, []byte("\n")), []byte("\n"))
	if len(lines) > height { // each is then a status line
		more := fmt.Append(nil, "and ", len(lines)-height+1, " more")
		lines = append(lines[:height-1], more[:min(len(more), opts.Width)])
	}
	return lines
}

// shareRows deals out the lines in turn, so that a short table leaves its share to the long ones.
func shareRows(tables []*Table, height, statusLines int) []int {
	rows := make([]int, len(tables))
	left := height - len(tables)*(borderLines+statusLines)
	if left < 0 {
		return slices.Repeat([]int{-1}, len(tables))
	}
	for dealt := true; dealt; {
		dealt = false
		for i, t := range tables {
			if left > 0 && rows[i] < t.source.Len() {
				rows[i], left, dealt = rows[i]+1, left-1, true
			}
		}
	}
	return rows
}
