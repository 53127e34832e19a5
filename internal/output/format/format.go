// Package format turns columns and rows into the bytes of each output format.
// It does no I/O and knows no protocol. Start at New. Views that draw their own
// screens use Show for a cell, and package grid for the layout.
package format

import (
	"peekq/internal/output/grid"
	"peekq/internal/result"
)

// Name identifies a format, as --format spells it.
type Name string

// The formats.
const (
	Table    Name = "table"
	Vertical Name = "vertical"
	JSONL    Name = "jsonl"
	JSON     Name = "json"
	CSV      Name = "csv"
	TSV      Name = "tsv"
	Markdown Name = "markdown"

	// These have packages of their own.
	XLSX  Name = "xlsx"
	Chart Name = "chart"
)

// Names lists the formats of this package.
var Names = []Name{Table, Vertical, JSONL, JSON, CSV, TSV, Markdown}

// Options adapt a format to where it is going.
type Options struct {
	Terminal bool // a person reads it: control characters become escapes in every format
	Width    int  // the window's columns, which table and vertical fit; 0 means never clip or wrap
	Color    bool
	ASCII    bool // borders without box-drawing characters
	NoHeader bool
	Exact    bool // values as they were sent: no formula guard, no number out of a string, and a timestamp's Z
}

// Layout returns the options that package grid knows.
func (o Options) Layout() grid.Options {
	return grid.Options{Width: o.Width, Color: o.Color, ASCII: o.ASCII, NoHeader: o.NoHeader}
}

// Encoder writes results to a Buffer, one after another. The calls for each are
// Begin, then Row and Flush in any order, then End. One that fails gets a last Flush and no End.
type Encoder interface {
	result.Writer
	// Flush writes any rows that were held back to size the columns: they have waited long enough.
	Flush() error
	End(truncated bool) error
}

// Resizer is an Encoder that fits a window.
type Resizer interface {
	// Resize changes Options.Width, from one positive value to another, between
	// Begin and End. It writes what the rows to come need, such as a new header.
	Resize(width int)
}

// Guard is an Encoder that counts the cells it guarded against spreadsheet formulas.
type Guard interface{ Guarded() int }

// BlockBytes is the size at which a Buffer is drained.
const BlockBytes = 256 << 10

// Buffer collects an encoder's output. The encoder appends to Bytes and gives
// the longer slice to Put. Within a row that may be huge, it calls Spill too.
type Buffer struct {
	Bytes []byte
	// Drain takes over a full block and returns the slice to go on with. If it is nil, Bytes just grows.
	Drain func(block []byte) ([]byte, error)
	Err   error // Drain's first error, after which blocks are dropped
}

// Spill drains dst if it is a full block, and returns the slice to append to next.
func (b *Buffer) Spill(dst []byte) []byte {
	if len(dst) < BlockBytes || b.Drain == nil {
		return dst
	}
	if b.Err != nil {
		return dst[:0]
	}
	dst, b.Err = b.Drain(dst)
	return dst
}

// Put stores dst, which is Bytes with more appended.
func (b *Buffer) Put(dst []byte) error {
	b.Bytes = b.Spill(dst)
	return b.Err
}

// New returns an encoder for one of Names.
func New(name Name, opts Options, out *Buffer) Encoder {
	switch name {
	case Table:
		table := &tableEncoder{out: out, layout: opts.Layout(), formatter: Formatter{Exact: opts.Exact, out: out}}
		return &textEncoder{windowEncoder: table, out: out, opts: opts, loneCell: true}
	case Vertical:
		vertical := &verticalEncoder{out: out, layout: opts.Layout(), formatter: Formatter{Exact: opts.Exact, out: out}}
		return &textEncoder{windowEncoder: vertical, out: out, opts: opts}
	case JSONL, JSON:
		return &jsonEncoder{out: out, opts: opts, array: name == JSON}
	case CSV:
		return &csvEncoder{records: records{out: out, opts: opts}, formulaGuard: formulaGuard{off: opts.Exact}}
	case TSV:
		return &tsvEncoder{records: records{out: out, opts: opts}, formulaGuard: formulaGuard{off: opts.Exact}}
	case Value:
		return &valueEncoder{out: out, opts: opts}
	case Markdown:
		return &markdownEncoder{records: records{out: out, opts: opts}}
	default:
		panic("format: no format named " + name)
	}
}

// immediate is part of the encoders that hold no row back.
type immediate struct{}

func (immediate) Flush() error   { return nil }
func (immediate) End(bool) error { return nil }
