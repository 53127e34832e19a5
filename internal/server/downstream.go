package server

import (
	"bufio"
	"net/http"
	"sync"
	"time"
)

const (
	blockBytes = 256 << 10
	flushDelay = 5 * time.Millisecond
)

// downstream is a response body that sends a fast stream in blocks, and holds
// nothing for longer than flushDelay. A write waits for the client, which is
// what holds a query back. The first error sticks.
type downstream struct {
	mu      sync.Mutex    // shared with the timer
	buffer  *bufio.Writer // nil once stopped
	client  clientWriter
	timer   *time.Timer
	pending bool // the timer is set
}

// spareBuffers saves a run of small statements most of its garbage.
var spareBuffers sync.Pool

func newDownstream(w http.ResponseWriter, stallTimeout time.Duration) *downstream {
	d := &downstream{client: clientWriter{w: w, stallTimeout: stallTimeout}, pending: true}
	if d.buffer, _ = spareBuffers.Get().(*bufio.Writer); d.buffer == nil {
		d.buffer = bufio.NewWriterSize(nil, blockBytes)
	}
	d.buffer.Reset(&d.client)
	d.timer = time.AfterFunc(flushDelay, func() { _ = d.flush() }) // the next Write reports the error
	return d
}

func (d *downstream) Write(p []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.pending {
		d.pending = true
		d.timer.Reset(flushDelay)
	}
	return d.buffer.Write(p)
}

func (d *downstream) flush() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.pending = false; d.buffer == nil {
		return nil
	}
	return d.buffer.Flush()
}

// waited returns the time spent so far in handing bytes to the client.
func (d *downstream) waited() time.Duration {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.client.waited
}

// stop drops what is unsent, so that a late timer cannot touch a finished response.
func (d *downstream) stop() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.timer.Stop()
	d.buffer.Reset(nil)
	spareBuffers.Put(d.buffer)
	d.buffer = nil
}

// clientWriter puts each write on the wire, and gives up on a client that takes too long over it.
type clientWriter struct {
	w            http.ResponseWriter
	stallTimeout time.Duration
	waited       time.Duration
}

func (c *clientWriter) Write(p []byte) (int, error) {
	start := time.Now()
	defer func() { c.waited += time.Since(start) }()
	response := http.NewResponseController(c.w)
	if c.stallTimeout > 0 {
		if err := response.SetWriteDeadline(start.Add(c.stallTimeout)); err != nil {
			return 0, err
		}
	}
	n, err := c.w.Write(p)
	if err != nil {
		return n, err
	}
	return n, response.Flush()
}
