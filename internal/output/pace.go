package output

import (
	"io"
	"sync"
	"time"
)

// flushDelay keeps a row's way to the screen under 50 ms, and is also how long
// a table samples rows for its widths.
const flushDelay = 35 * time.Millisecond

// pacer flushes an Output from a timer, but only while the Output's goroutine
// is waiting in a Read. Row therefore needs no lock. It never waits for the
// destination, since the source's caller may be timing that Read.
type pacer struct {
	mu      sync.Mutex
	timer   *time.Timer
	set     bool // the timer is running
	sampled bool // it has been set with a row in hand
	due     bool // it ran out between two reads
	reading bool
	stopped bool
}

// Pace wraps the source of o's rows, so that rows do not wait for a full block if it stalls.
func (o *Output) Pace(src io.Reader) io.Reader { return pacedReader{src, o} }

type pacedReader struct {
	src io.Reader
	out *Output
}

func (r pacedReader) Read(p []byte) (int, error) {
	r.out.pause()
	defer r.out.pacer.resume()
	return r.src.Read(p)
}

func (o *Output) pause() {
	p := &o.pacer
	p.mu.Lock()
	defer p.mu.Unlock()
	p.reading, o.stale = true, o.window.Terminal
	switch {
	case p.stopped || !o.begun:
	case p.due:
		p.due = false
		o.flushWhenFree()
	case p.timer == nil:
		p.timer = time.AfterFunc(flushDelay, o.timeUp)
		p.set, p.sampled = true, o.rows > 0
	case !p.set || !p.sampled && o.rows > 0: // a table's sample starts with its first row, not with the schema
		p.timer.Reset(flushDelay)
		p.set, p.sampled = true, o.rows > 0
	}
}

func (o *Output) timeUp() {
	p := &o.pacer
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.set, p.due = false, !p.reading; p.reading && !p.stopped {
		o.flushWhenFree()
	}
}

// flushWhenFree is called with the pacer's lock held.
func (o *Output) flushWhenFree() {
	if o.writer.busy() {
		o.pacer.set = true
		o.pacer.timer.Reset(flushDelay)
		return
	}
	o.flush()
}

func (p *pacer) resume() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.reading = false
}

func (p *pacer) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stopped = true
}

// restart follows stop, for the next result.
func (p *pacer) restart() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stopped, p.due, p.sampled = false, false, false
	p.set = false // so that the next result gets a whole delay
}
