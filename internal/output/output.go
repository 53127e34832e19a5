// Package output decides where provisional rows go, and how they are committed
// or taken back. Start at Open. The formats themselves are in output/format.
package output

import (
	"context"

	"peekq/internal/fault"
	"peekq/internal/output/format"
	"peekq/internal/result"
	"peekq/internal/term"
)

const blockBytes = 256 << 10

// Output takes one result, from one goroutine: Begin, then Row, then Commit or
// Void. Rows are written in large blocks; see Pace for a source that may stall.
type Output struct {
	ctx     context.Context
	sink    sink
	writer  *Writer
	encoder format.Encoder
	status  *status
	streams bool        // rows show before the commit
	window  term.Stream // the terminal that the rows go to, if they do
	width   int         // that the encoder fits
	stale   bool        // the window may have changed since it was measured

	pacer pacer
	block []byte
	rows  int64
	begun bool
	err   error
}

// Begin starts the result.
func (o *Output) Begin(columns []result.Column) error {
	o.block, o.begun = o.encoder.Begin(o.block, columns), true
	return o.err
}

// Row adds a provisional row. It does not keep row.
func (o *Output) Row(row result.Row) error {
	if o.stale {
		o.followWindow()
	}
	o.block = o.encoder.Row(o.block, row)
	if o.rows++; len(o.block) >= blockBytes {
		if o.send(); o.err == nil {
			o.err = context.Cause(o.ctx)
		}
	}
	return o.err
}

func (o *Output) followWindow() {
	o.stale = false
	if encoder, ok := o.encoder.(format.Resizer); ok {
		if width, _ := o.window.Size(); width != o.width {
			o.block, o.width = encoder.Resize(o.block, width), width
		}
	}
}

// flush sends all that can be seen before the commit.
func (o *Output) flush() {
	if o.streams && o.begun {
		o.block = o.encoder.Flush(o.block)
	}
	o.send()
}

// send hands the block to the writer, which works while the next one fills.
func (o *Output) send() {
	o.status.progress(o.rows, len(o.block))
	if o.err == nil && len(o.block) > 0 {
		o.block, o.err = o.writer.swap(o.block)
	}
	o.block = o.block[:0]
}

// Commit makes the rows final. If it cannot, it voids them and says why.
func (o *Output) Commit() error {
	if err := o.commit(); err != nil {
		return o.Void(err)
	}
	return nil
}

func (o *Output) commit() error {
	o.pacer.stop()
	if err := context.Cause(o.ctx); err != nil {
		return err
	}
	o.block = o.encoder.End(o.block)
	if o.send(); o.err != nil {
		return o.err
	}
	if err := o.writer.wait(); err != nil {
		return err
	}
	// A signal may be what unblocked that write. A reader that has left, with every row, is no failure.
	if err := context.Cause(o.ctx); err != nil && fault.KindOf(err) != fault.PipeClosed {
		return err
	}
	return o.writer.run(func() error {
		o.status.stop()
		return o.sink.commit()
	})
}

// Void takes back the rows because of cause, and returns cause. It may be called before Begin.
func (o *Output) Void(cause error) error {
	o.pacer.stop()
	// Rows that were due go out first, so that what a reader sees does not hang on timing.
	if o.streams {
		o.flush()
	}
	_ = o.writer.run(func() error { // cause is the error to report
		o.status.stop()
		o.sink.void(voidReason(cause))
		return nil
	})
	return cause
}

// Close waits for a pager and frees what Open took. It follows Commit or Void.
func (o *Output) Close() error { return o.sink.close() }

// Guarded counts the cells that got a guard against spreadsheet formulas.
func (o *Output) Guarded() int { return o.encoder.Guarded() }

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
