package sqlstream

import (
	"encoding/binary"

	"peekq/internal/result"
)

const (
	leastAhead = 64 << 10 // unread bytes that pay for waking another core
	// One scan keeps about as many rows and cells as half a buffer usually has.
	mostRowsAhead, mostCellsAhead = 1000, 5000
)

// lookahead scans the second half of the framer's buffer on another core, while
// the Reader and its caller work through the first. It only saves the Reader that
// scan: each frame still passes the framer's limits, and each row the rules of a row.
type lookahead struct {
	from    int64         // the offset in the body of its first frame
	done    chan struct{} // nil unless a scan has yet to be waited for
	rows    []scannedRow  // of the frames from there on, up to the first that it is not sure of
	taken   int
	cells   result.Row // behind the rows
	scanner rowScanner
}

// start begins a scan of unread, which stands at offset in the body, unless one is under way.
// The caller has taken every row so far, and leaves unread as it is until take has passed the middle.
func (a *lookahead) start(unread []byte, offset int64, width int) {
	if len(unread) < leastAhead || a.done != nil {
		return
	}
	half := unread
	for whole := true; whole && len(half) > len(unread)/2; {
		_, half, whole = cutFrame(half)
	}
	a.from, a.done = offset+int64(len(unread)-len(half)), make(chan struct{})
	go func() {
		defer close(a.done)
		a.scan(half, width)
	}()
}

func (a *lookahead) scan(frames []byte, width int) {
	if a.cells == nil {
		a.rows, a.cells = make([]scannedRow, 0, mostRowsAhead), make(result.Row, mostCellsAhead)
	}
	rows := a.rows[:0]
	for free := a.cells; len(rows) < mostRowsAhead && len(free) >= width; free = free[width:] {
		payload, rest, whole := cutFrame(frames)
		row, valid := a.scanner.scan(payload, free[:width:width])
		if !whole || !valid {
			break
		}
		rows, frames = append(rows, row), rest
	}
	a.rows, a.taken = rows, 0
}

// take returns the row of the frame at offset, if that was scanned ahead. It is called for each frame, before it is read.
func (a *lookahead) take(offset int64) *scannedRow {
	if a.done != nil {
		if offset < a.from {
			return nil
		}
		<-a.done
		a.done = nil
	}
	if a.taken == len(a.rows) {
		return nil
	}
	a.taken++
	return &a.rows[a.taken-1]
}

// cutFrame splits off the first frame's payload, if all of it is there.
func cutFrame(frames []byte) (payload, rest []byte, whole bool) {
	if len(frames) < prefixBytes {
		return nil, frames, false
	}
	end := prefixBytes + int64(binary.BigEndian.Uint32(frames))
	if end > int64(len(frames)) {
		return nil, frames, false
	}
	return frames[prefixBytes:end], frames[end:], true
}
