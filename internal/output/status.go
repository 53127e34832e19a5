package output

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"peekq/internal/human"
	"peekq/internal/term"
)

const (
	statusTick = 100 * time.Millisecond
	// statusDelay is the quiet after which the line shows, so that it never flashes.
	statusDelay = 250 * time.Millisecond
)

// status is the line on standard error that shows a query is alive. It never
// hides the cursor, so no way out leaves the terminal to be repaired.
type status struct {
	stream      term.Stream
	counting    bool // rows go where nobody sees them, so the line counts them
	start       time.Time
	rows, bytes atomic.Int64

	mu      sync.Mutex
	timer   *time.Timer // nil once stopped
	shown   bool
	allowed bool // the cursor is on an empty line
}

func startStatus(stream term.Stream, wanted, counting bool) *status {
	s := &status{stream: stream, counting: counting, start: time.Now(), allowed: true}
	if wanted && stream.Interactive() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.timer = time.AfterFunc(statusDelay, s.draw)
	}
	return s
}

func (s *status) progress(rows int64, moreBytes int) {
	s.rows.Store(rows)
	s.bytes.Add(int64(moreBytes))
}

func (s *status) draw() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.timer == nil || !s.allowed {
		return
	}
	s.timer.Reset(statusTick)
	if term.InBackground(s.stream.File) {
		return
	}
	elapsed := time.Since(s.start)
	frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	what := "waiting"
	if rows := s.rows.Load(); s.counting && rows > 0 {
		what = human.Count(rows, "row") + " · " + human.Bytes(s.bytes.Load())
	}
	line := fmt.Sprintf("%c %s · %.1f s", frames[int(elapsed/statusTick)%len(frames)], what, elapsed.Seconds())
	width, _ := s.stream.Size()
	fmt.Fprintf(s.stream.File, "\r%s\x1b[K", term.Clip(line, max(width-1, 1)))
	s.shown = true
}

// hide clears the line for write, which reports whether it left the cursor on an empty line.
func (s *status) hide(write func() bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clear()
	s.allowed = write()
	if s.timer != nil {
		s.timer.Reset(statusDelay)
	}
}

// stop clears the line for good.
func (s *status) stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clear()
	if s.timer != nil {
		s.timer.Stop()
		s.timer = nil
	}
}

func (s *status) clear() {
	if s.shown && !term.InBackground(s.stream.File) {
		fmt.Fprint(s.stream.File, "\r\x1b[K")
	}
	s.shown = false
}
