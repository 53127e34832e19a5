// Package output decides where provisional rows go, and how they are committed
// or taken back. Start at Open. The formats themselves are in output/format.
package output

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"peekq/internal/fault"
	"peekq/internal/output/format"
	"peekq/internal/result"
	"peekq/internal/term"
)

// Output takes results from one goroutine. The calls for each are Begin, Row
// and End, and one Commit or Void follows the last. Rows are written in large
// blocks; see Pace for a source that may stall.
type Output struct {
	ctx         context.Context
	destination destination
	writer      *Writer
	encoder     format.Encoder
	status      *status
	streams     bool        // rows show before the commit
	binary      bool        // no line can mark the output as void, so it never streams
	window      term.Stream // the terminal that the rows go to, if they do
	width       int         // that the encoder fits
	stale       bool        // the window may have changed since it was measured

	personStyle *format.Options // see ForPerson
	voidEnd     string          // follows the reason in a void line
	replaced    string          // the file that the commit replaces, if it does
	mayCut      func(error) bool
	refusal     error // why a truncated result may not replace that file

	pacer    pacer
	buffer   format.Buffer
	flushing bool // the buffer grows instead of waiting for the destination
	rows     int64
	begun    bool // a result has begun and not ended
}

// Begin starts a result.
func (o *Output) Begin(columns []result.Column) error {
	o.begun, o.rows = true, 0
	return o.encoder.Begin(columns)
}

// Row adds a provisional row. It does not keep row.
func (o *Output) Row(row result.Row) error {
	if o.stale {
		o.followWindow()
	}
	o.rows++
	return o.encoder.Row(row)
}

func (o *Output) followWindow() {
	o.stale = false
	if encoder, ok := o.encoder.(format.Resizer); ok {
		if width, _ := o.window.Size(); width != o.width {
			o.width = width
			encoder.Resize(width)
		}
	}
}

// flush sends all that can be seen before the commit, in one write.
func (o *Output) flush() {
	if o.streams && o.begun {
		o.flushing = true
		o.buffer.Err = cmp.Or(o.buffer.Err, o.encoder.Flush())
		o.flushing = false
	}
	o.send()
}

// send hands the buffer to the writer, which works while the next one fills.
func (o *Output) send() {
	b := &o.buffer
	o.status.progress(o.rows, len(b.Bytes))
	if b.Err == nil && len(b.Bytes) > 0 {
		b.Bytes, b.Err = o.writer.swap(b.Bytes)
	}
	b.Bytes = b.Bytes[:0]
}

func (o *Output) drain(block []byte) ([]byte, error) {
	if o.flushing {
		return block, nil
	}
	o.buffer.Bytes = block
	o.send()
	return o.buffer.Bytes, cmp.Or(o.buffer.Err, context.Cause(o.ctx))
}

// End finishes a result with its outcome, as result.Rows reports one. If it
// returns an error, which an outcome that voids the rows is, the caller calls Void.
// Otherwise a terminal now shows the result for good, and a footer may follow it.
func (o *Output) End(outcome error) error {
	if fault.Voids(outcome) {
		return outcome
	}
	if !o.begun {
		return o.refusal
	}
	if outcome != nil && o.replaced != "" && (o.mayCut == nil || !o.mayCut(outcome)) {
		o.begun, o.refusal = false, fmt.Errorf("%w, so %s was not written", outcome, o.replaced)
		return o.refusal
	}
	o.pacer.stop()
	if err := context.Cause(o.ctx); err != nil {
		return err
	}
	if err := o.encoder.End(outcome != nil); err != nil {
		return err
	}
	o.begun = false
	return o.settle()
}

// settle has a terminal keep all that has been written, whatever comes after.
func (o *Output) settle() error {
	if err := o.finishWriting(); err != nil {
		return err
	}
	if terminal, ok := o.destination.(*terminalDestination); ok {
		terminal.keep()
	}
	o.status.hide(func() bool { return true })
	o.pacer.restart()
	return nil
}

// ShowsEachResult reports whether a result is out once it has ended, with standard error free for its footer.
func (o *Output) ShowsEachResult() bool {
	_, paged := o.destination.(*pagerDestination)
	return o.streams && !paged
}

// finishWriting returns once all that was encoded has reached the destination.
func (o *Output) finishWriting() error {
	if o.send(); o.buffer.Err != nil {
		return o.buffer.Err
	}
	if err := o.writer.wait(); err != nil {
		return err
	}
	// A signal may be what unblocked that write. A reader that has left, with every row, is no failure.
	if err := context.Cause(o.ctx); err != nil && fault.KindOf(err) != fault.PipeClosed {
		return err
	}
	return nil
}

// Commit makes every result final, and ends an unfinished one as whole. If it
// cannot, it voids them and says why.
func (o *Output) Commit() error {
	err := o.End(nil)
	if closer, ok := o.encoder.(io.Closer); ok && err == nil {
		err = cmp.Or(closer.Close(), o.finishWriting())
	}
	if o.pacer.stop(); err == nil {
		err = o.writer.run(func() error {
			o.status.stop()
			return o.destination.commit()
		})
	}
	if err != nil {
		return o.Void(err)
	}
	return nil
}

// Void takes back the rows because of cause, and returns cause. It may be called
// before Begin. A terminal keeps the results that have ended.
func (o *Output) Void(cause error) error {
	o.pacer.stop()
	// Rows that were due go out first, so that what a reader sees does not hang on timing.
	if o.streams {
		o.flush()
	}
	reason := voidReason(cause) + o.voidEnd
	if o.binary {
		reason = ""
	}
	_ = o.writer.run(func() error { // cause is the error to report
		o.status.stop()
		o.destination.void(reason)
		return nil
	})
	return cause
}

// Close waits for a pager and frees what Open took. It follows Commit or Void.
func (o *Output) Close() error { return o.destination.close() }

// voidReason is fixed text: nothing from the server can then close the void line's quote.
func voidReason(cause error) string {
	switch fault.KindOf(cause) {
	case fault.Failed:
		return "the query failed"
	case fault.Protocol:
		return "the stream was incomplete or broke the protocol"
	case fault.Unavailable:
		return "timed out"
	case fault.Interrupted, fault.Terminated:
		return "interrupted"
	default:
		return "the output could not be finished"
	}
}
