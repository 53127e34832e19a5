package format

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"peekq/internal/output/plan"
	"peekq/internal/result"
	"peekq/internal/result/value"
	"peekq/internal/term"
)

// maxHeldPlan is how much of a plan waits for its end, to be coloured. A longer one is coloured in parts.
const maxHeldPlan = 8 << 20

// windowEncoder is table or vertical.
type windowEncoder interface {
	Encoder
	Resizer
}

// textEncoder prints two kinds of result as plain text, because borders and cuts
// would only make them harder to read: a plan, and a single cell of several lines.
// It hands every other result to the encoder that it wraps.
type textEncoder struct {
	windowEncoder
	separator
	out      *Buffer
	opts     Options
	loneCell bool // such a cell is printed as text too

	isPlan   bool
	t        result.TypeID
	plan     []byte      // the lines so far, escaped
	awaiting bool        // the first row may be a lone cell
	cell     result.Cell // that row, until the result ends or has another
	scratch  []byte
}

func (e *textEncoder) Begin(columns []result.Column) error {
	e.separate(e.out, e.opts)
	e.isPlan, e.plan, e.cell = plan.Is(columns), nil, nil
	if e.awaiting = e.loneCell && len(columns) == 1; len(columns) == 1 {
		e.t = columns[0].Type
	}
	return e.windowEncoder.Begin(columns)
}

func (e *textEncoder) Row(row result.Row) error {
	switch {
	case e.isPlan:
		return e.planRow(row[0])
	case e.awaiting:
		if e.awaiting = false; row[0].IsString() && isMultiline(value.Text(row[0], e.t, &e.scratch)) {
			e.cell = bytes.Clone(row[0])
			return nil
		}
	case e.cell != nil:
		first := result.Row{e.cell}
		e.cell = nil
		if err := e.windowEncoder.Row(first); err != nil {
			return err
		}
	}
	return e.windowEncoder.Row(row)
}

// isMultiline leaves out one line with a line feed at its edge: as text, that would go unseen.
func isMultiline(text []byte) bool { return bytes.IndexByte(bytes.TrimSpace(text), '\n') >= 0 }

func (e *textEncoder) planRow(cell result.Cell) error {
	text, isJSON := value.Spell(cell, e.t, &e.scratch)
	if isJSON && len(text) < maxHeldPlan {
		if indented, err := jsontext.AppendFormat(nil, text, jsontext.WithIndent("  "), jsontext.PreserveRawStrings(true)); err == nil {
			text = indented
		}
	}
	if !e.opts.Color || len(text) > maxHeldPlan {
		return e.out.Put(e.appendText(e.appendHeldPlan(e.out.Bytes), text))
	}
	if e.plan = append(appendLines(e.plan, bytes.TrimSuffix(text, []byte("\n"))), '\n'); len(e.plan) > maxHeldPlan {
		return e.out.Put(e.appendHeldPlan(e.out.Bytes))
	}
	return nil
}

func (e *textEncoder) appendHeldPlan(dst []byte) []byte {
	dst, e.plan = plan.AppendColored(dst, e.plan), e.plan[:0]
	return dst
}

func (e *textEncoder) End(truncated bool) error {
	switch {
	case e.isPlan:
		return e.out.Put(e.appendHeldPlan(e.out.Bytes))
	case e.cell != nil:
		return e.out.Put(e.appendText(e.out.Bytes, value.Text(e.cell, e.t, &e.scratch)))
	default:
		return e.windowEncoder.End(truncated)
	}
}

// appendText appends text, and ends its last line.
func (e *textEncoder) appendText(dst, text []byte) []byte {
	return append(e.out.appendPieces(dst, bytes.TrimSuffix(text, []byte("\n")), appendLines), '\n')
}

// appendLines escapes every hidden character but the two that lay text out: line feed and tab.
func appendLines(dst, text []byte) []byte {
	for {
		i := bytes.IndexAny(text, "\n\t")
		if i < 0 {
			return term.AppendEscaped(dst, text)
		}
		dst, text = append(term.AppendEscaped(dst, text[:i]), text[i]), text[i+1:]
	}
}
