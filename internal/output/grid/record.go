package grid

import (
	"bytes"
	"strconv"

	"peekq/internal/term"
)

const (
	plainRuleWidth = 38 // beside the labels, without a window
	gutterWidth    = len(" | ")
	maxLabelWidth  = 80 // without a window; a longer name takes a line of its own
	minGutterRoom  = 6  // a narrower window has no columns to spare for the gutter
)

// Record draws a row as a rule and then one line per column:
//
//	──────────┬─ row 1 ──────
//	id   int8 │ 7
//	note text │ a value that
//	          │ wraps
type Record struct {
	style
	labelWidth int
	labels     [][]byte // what comes before each column's value
	indent     []byte   // what comes before a value's further lines
	room       int      // the width left for values; 0 for no limit
	ruleStart  []byte   // the rule above the labels
	ruleWidth  int      // of the rest, which holds the title
	scratch    []byte
}

// NewRecord prepares the labels. Values come first: types, and then names, give
// way until there is room for a value of valueWidth on one line.
func NewRecord(headings []Heading, valueWidth int, opts Options) *Record {
	r := &Record{style: newStyle(opts)}
	limit := maxLabelWidth
	if opts.Width > 0 {
		limit = opts.Width - gutterWidth - valueWidth
	}
	nameWidth, typeWidth, fitting := 0, 0, 0
	for _, h := range headings {
		if h.Name.Width <= limit {
			nameWidth, fitting = max(nameWidth, h.Name.Width), fitting+1
		}
		if !h.MinorType {
			typeWidth = max(typeWidth, h.Type.Width)
		}
	}
	if 2*fitting <= len(headings) {
		nameWidth = 0 // all names above their values read better than a mix
	}
	r.labelWidth = nameWidth
	withTypes := opts.showsTypes(headings) && nameWidth > 0 && typeWidth > 0 && nameWidth+1+typeWidth <= limit
	if withTypes {
		r.labelWidth += 1 + typeWidth
	}
	if r.labelWidth > 0 {
		r.labelWidth++ // the space before the bar
	}

	var gutter []byte
	r.room = opts.Width
	if opts.Width <= 0 || opts.Width >= minGutterRoom {
		gutter = append(r.bar(), ' ')
		r.room = max(opts.Width-r.labelWidth-2, 0)
	}
	r.indent = append(appendSpaces(nil, r.labelWidth), gutter...)
	for _, h := range headings {
		var label []byte
		used := 0
		if h.Name.Width <= nameWidth {
			label, used = r.Paint(nil, h.Name.Text, h.Name.Color), h.Name.Width
		} else {
			label = r.appendWrapped(nil, &h.Name, nil, opts.Width)
		}
		if withTypes && h.Type.Width <= typeWidth {
			label = r.Paint(appendSpaces(label, nameWidth+1-used), h.Type.Text, h.Type.Color)
			used = nameWidth + 1 + h.Type.Width
		}
		r.labels = append(r.labels, append(appendSpaces(label, r.labelWidth-used), gutter...))
	}

	if r.ruleWidth = opts.Width; r.ruleWidth <= 0 {
		r.ruleWidth = r.labelWidth + plainRuleWidth
	}
	if r.labelWidth > 0 {
		r.ruleStart = append(r.line(nil, r.labelWidth), r.box.TopSeparator...)
		r.ruleWidth -= r.labelWidth + 1
	}
	return r
}

// AppendField appends the label of column i, and its field in as many lines as it takes.
func (r *Record) AppendField(dst []byte, i int, field *Field) []byte {
	dst = r.appendWrapped(append(dst, r.labels[i]...), field, r.indent, r.room)
	if field.Omitted == 0 {
		return dst
	}
	r.scratch = strconv.AppendInt(append(r.scratch[:0], '('), int64(field.Omitted), 10)
	r.scratch = append(r.scratch, " more character"...)
	if field.Omitted > 1 {
		r.scratch = append(r.scratch, 's')
	}
	r.scratch = append(r.scratch, ')')
	note := Field{Text: r.scratch, Width: len(r.scratch), Color: Faint}
	return r.appendWrapped(append(dst, r.indent...), &note, r.indent, r.room)
}

// AppendRule appends the rule, with its ASCII title if there is room.
func (r *Record) AppendRule(dst, title []byte) []byte {
	dst = append(r.open(dst, Faint), r.ruleStart...)
	rest := r.ruleWidth
	if titled := len("- ") + len(title) + len(" "); titled <= rest {
		dst = append(append(append(r.line(dst, 1), ' '), title...), ' ')
		rest -= titled
	}
	return append(r.close(r.line(dst, rest), Faint), '\n')
}

// appendWrapped appends a field in lines of at most room columns, with indent
// before all but the first. No character is dropped, not even a space.
func (r *Record) appendWrapped(dst []byte, field *Field, indent []byte, room int) []byte {
	if field.Source != nil {
		return append(field.Source.AppendTo(dst), '\n')
	}
	if room <= 0 || field.Width <= room && !field.Quoted {
		return append(r.Paint(dst, field.Text, field.Color), '\n')
	}
	for text := field.Text; len(text) > 0; {
		paragraph := text
		if field.Quoted {
			paragraph = text[:paragraphSize(text)]
		}
		text = text[len(paragraph):]
		for len(paragraph) > 0 {
			line, size := FirstLine(paragraph, room)
			paragraph = paragraph[size:]
			dst = append(r.Paint(dst, line, field.Color), '\n')
			if len(paragraph)+len(text) > 0 {
				dst = append(dst, indent...)
			}
		}
	}
	return dst
}

// paragraphSize returns where the first \n escape in part of a JSON string
// ends, unless only the closing quote follows it.
func paragraphSize(text []byte) int {
	for i := 0; i+3 < len(text); i++ {
		if text[i] == '\\' {
			if i++; text[i] == 'n' {
				return i + 1
			}
		}
	}
	return len(text)
}

// FirstLine returns the first line of text, and how much of text it stands for.
// It prefers to break after a space or comma in the line's second half.
func FirstLine(text []byte, room int) (line []byte, size int) {
	size, _ = term.Prefix(text, room)
	if size == 0 { // one cluster is wider than the window
		for wider := room + 1; size == 0; wider *= 2 {
			size, _ = term.Prefix(text, wider)
		}
		return ellipsis, size
	}
	if size < len(text) {
		// An ASCII character after the break cannot belong to the cluster before it.
		if i := bytes.LastIndexAny(text[size/2:size], " ,"); i >= 0 && text[size/2+i+1] < 0x80 {
			size = size/2 + i + 1
		}
	}
	return text[:size], size
}
