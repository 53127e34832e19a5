// Package format turns columns and rows into the bytes of each output format.
// It does no I/O and knows no protocol. Start at New. Views that draw their own
// screens use the parts of the table: Show for a cell, and Grid for its layout.
package format

import "peekq/internal/result"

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
)

// Names lists every format.
var Names = []Name{Table, Vertical, JSONL, JSON, CSV, TSV, Markdown}

// Options adapt a format to where it is going.
type Options struct {
	Terminal bool // a person reads it: control characters become escapes in every format
	Width    int  // the window's columns, which table and vertical fit; 0 means never clip or wrap
	Color    bool
	ASCII    bool // borders without box-drawing characters
	NoHeader bool
	Exact    bool // no guard against spreadsheet formulas
}

// Encoder writes one result. Each method appends to dst and returns it, as the
// built-in append does. The calls are Begin, then Row and Flush in any order, then End.
// A result that fails gets a last Flush and no End.
type Encoder interface {
	Begin(dst []byte, columns []result.Column) []byte
	// Row may hold the row back, to size columns. It copies what it holds.
	Row(dst []byte, row result.Row) []byte
	// Flush appends any rows held back, because they have waited long enough.
	Flush(dst []byte) []byte
	End(dst []byte) []byte
	// Guarded counts the cells that got a guard against spreadsheet formulas.
	Guarded() int
}

// Resizer is an Encoder that fits a window.
type Resizer interface {
	// Resize changes Options.Width, from one positive value to another, between
	// Begin and End. It appends what the rows to come need, such as a new header.
	Resize(dst []byte, width int) []byte
}

// New returns an encoder for one of Names.
func New(name Name, opts Options) Encoder {
	switch name {
	case Table:
		return &tableEncoder{opts: opts}
	case Vertical:
		return &verticalEncoder{opts: opts}
	case JSONL, JSON:
		return &jsonEncoder{array: name == JSON, terminal: opts.Terminal}
	case CSV:
		return &csvEncoder{records: records{opts: opts}}
	case TSV:
		return &tsvEncoder{records: records{opts: opts}}
	case Markdown:
		return &markdownEncoder{records: records{opts: opts}}
	default:
		panic("format: no format named " + name)
	}
}

// immediate is part of the encoders that hold no row back.
type immediate struct{}

func (immediate) Flush(dst []byte) []byte { return dst }
func (immediate) End(dst []byte) []byte   { return dst }

// unguarded is part of the encoders whose output is not for spreadsheets.
type unguarded struct{}

func (unguarded) Guarded() int { return 0 }
