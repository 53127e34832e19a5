package sqlstream

import (
	"errors"
	"io"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"peekq/internal/fault"
	"peekq/internal/result"
)

// endWait is how long the body may stay open after the terminal.
const endWait = 5 * time.Second

// ReaderOptions say what a stream must answer, and who listens in.
type ReaderOptions struct {
	// RequestID and Limit are the request's. Left zero, they are taken from hello.
	RequestID string
	Limit     int64
	// OnUnknownMember, if set, makes unknown members legal, and hears of each.
	OnUnknownMember func(member string)
	// OnRecord, if set, gets each valid record as compact JSON, for the time of
	// the call. An error from it ends the stream.
	OnRecord func(record []byte) error
	// BeforeRead, if set, is called before each wait for the body. Unlike a Read
	// of the body, it may block without using up the time allowed for the body's
	// end. An error from it ends the stream.
	BeforeRead func() error
	// Through, if set, wraps the body, to copy it or to time its reads.
	Through func(body io.Reader) io.Reader
}

// Reader validates a stream as it reads it, holding one frame at a time. It is a result.Rows.
type Reader struct {
	frames  framer
	opts    ReaderOptions
	scanner rowScanner
	ahead   lookahead
	cells   result.Row // backs each row that was not scanned ahead
	scratch []byte     // backs the cells that had whitespace to remove

	limits   Limits // in force for the next frame
	hello    *Hello
	columns  []result.Column // nil until the schema, even if it has no fields
	terminal *Terminal
	row      result.Row
	rows     int64
	records  int // valid ones so far

	finished bool
	err      error
}

// NewReader returns a Reader of the response body in src.
func NewReader(src io.Reader, opts ReaderOptions) *Reader {
	if opts.Through != nil {
		src = opts.Through(src)
	}
	return &Reader{
		frames: framer{src: src, beforeRead: opts.BeforeRead},
		opts:   opts,
		limits: Limits{MaxFrameBytes: MaxHelloBytes, ByteLimit: ByteCeiling},
	}
}

// Columns reads as far as the schema. It is nil if the stream ended without one; see Err.
func (r *Reader) Columns() []result.Column {
	for r.columns == nil && !r.finished {
		r.step()
	}
	return r.columns
}

// Next reads the next row. It reports false at the end of the stream; see Err.
func (r *Reader) Next() bool {
	for before := r.rows; !r.finished; {
		if r.step(); r.rows > before {
			return !r.finished
		}
	}
	return false
}

// Row returns the row that Next read. It is valid until the next call to Next.
func (r *Reader) Row() result.Row { return r.row }

// Err is nil only once a complete terminal and the end of the body have been
// read. It wraps a *Truncation if the rows are valid but not all, a *QueryError
// for an error terminal, and a *ProtocolError for a broken rule.
func (r *Reader) Err() error {
	if !r.finished {
		return errors.New("the stream has not been read to its end")
	}
	return r.err
}

// Hello returns the stream's hello, or nil if no valid one has been read.
func (r *Reader) Hello() *Hello { return r.hello }

// Terminal returns the stream's terminal, or nil unless the whole stream was valid.
func (r *Reader) Terminal() *Terminal { return r.terminal }

// step reads one record.
func (r *Reader) step() {
	offset := r.frames.offset
	scanned := r.ahead.take(offset)
	payload, err := r.frames.next(r.limits.MaxFrameBytes, r.limits.ByteLimit)
	var terminal *Terminal
	switch r.scratch = r.scratch[:0]; {
	case err != nil:
	case scanned != nil:
		err = r.acceptRow(*scanned, len(scanned.cells))
	default:
		terminal, err = r.decode(payload)
	}
	if err == nil && r.opts.OnRecord != nil {
		err = r.opts.OnRecord(r.compact(payload))
	}
	if err != nil {
		r.stop(err, offset)
		return
	}
	r.records++
	if terminal != nil {
		r.finish(terminal)
	}
}

func (r *Reader) finish(terminal *Terminal) {
	offset := r.frames.offset
	if err := r.frames.end(endWait); err != nil {
		r.stop(err, offset)
		return
	}
	r.finished, r.terminal = true, terminal
	if terminal.Error != nil {
		r.err = fault.Wrap(fault.Failed, terminal.Error)
	} else if terminal.Outcome == OutcomeTruncated {
		r.err = fault.Wrap(fault.Truncated, &Truncation{terminal.Counts, r.limits})
	}
}

func (r *Reader) stop(err error, offset int64) {
	if broken, ok := errors.AsType[*ProtocolError](err); ok {
		broken.Record, broken.Offset = r.records+1, offset
		err = fault.Wrap(fault.Protocol, broken)
	}
	r.finished, r.err = true, err
}

// decode validates one payload and applies it. It returns the record if it is the terminal.
func (r *Reader) decode(payload []byte) (*Terminal, error) {
	if r.columns != nil {
		if row, ok := r.scanner.scan(payload, r.cells); ok {
			r.ahead.start(r.frames.buf[r.frames.start:], r.frames.offset, len(r.cells))
			return nil, r.acceptRow(row, len(r.cells))
		}
	}

	if !utf8.Valid(payload) {
		return nil, violation(RuleJSON, "the payload is not valid UTF-8")
	}
	s := &strict{unknown: r.opts.OnUnknownMember}
	o := s.parse("record", payload)
	if v := o.count("v"); v != 1 {
		o.fail(RuleVersion, "want v to be 1, got %d", v)
	}
	o.name = oneOf(o, "type", "hello", "schema", "row", "terminal")
	if want := r.wantInstead(o.name); want != "" {
		o.fail(RuleOrder, "want %s, got a %s record", want, o.name)
	}
	if s.err != nil {
		return nil, s.err
	}

	var (
		hello, columns = r.hello, r.columns
		terminal       *Terminal
		seq            int64
		width          int
	)
	switch o.name {
	case "hello":
		hello = decodeHello(o, r.opts)
	case "schema":
		columns = decodeSchema(o)
		r.cells = make(result.Row, len(columns))
	case "row":
		seq = o.count("seq")
		_, width = o.elements("values", r.cells[:0], len(r.cells))
	case "terminal":
		if terminal = decodeTerminal(o, hello, r.rows); columns == nil && terminal.Outcome != OutcomeError {
			o.fail(RuleOrder, "want a schema before a %s terminal", terminal.Outcome)
		}
	}
	if o.done(); s.err != nil {
		return nil, s.err
	}
	if o.name == "row" {
		return nil, r.acceptRow(scannedRow{seq, r.cells, true}, width)
	}
	r.hello, r.limits, r.columns = hello, hello.Limits, columns
	return terminal, nil
}

// wantInstead says what should have come, if a record of this type may not come now.
func (r *Reader) wantInstead(recordType string) string {
	switch {
	case r.hello == nil:
		if recordType != "hello" {
			return "hello first"
		}
	case r.columns == nil:
		if recordType == "hello" || recordType == "row" {
			return "a schema or an error terminal"
		}
	case recordType == "hello" || recordType == "schema":
		return "a row or a terminal"
	}
	return ""
}

// acceptRow holds the rules of a row, for both ways of parsing it.
func (r *Reader) acceptRow(row scannedRow, width int) error {
	switch {
	case row.seq != r.rows:
		return violation(RuleSequence, "want seq %d, got %d", r.rows, row.seq)
	case width != len(r.columns):
		return violation(RuleWidth, "want %d values, as in the schema, got %d", len(r.columns), width)
	case r.rows == r.limits.RowLimit:
		return violation(RuleRowLimit, "want at most %d rows, got more", r.limits.RowLimit)
	}
	if r.row = row.cells; row.spaced {
		for i, cell := range r.row {
			if isObject(cell) || isArray(cell) {
				r.row[i] = r.compact(cell)
			}
		}
	}
	r.rows++
	return nil
}

// compact returns a copy of valid JSON without its insignificant whitespace.
func (r *Reader) compact(text []byte) []byte {
	start := len(r.scratch)
	r.scratch = append(r.scratch, text...)
	value := jsontext.Value(r.scratch[start:])
	_ = value.Compact() // fails only on invalid JSON
	return value
}
