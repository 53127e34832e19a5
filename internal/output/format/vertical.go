package format

import (
	"bytes"
	"slices"
	"strconv"

	"peekq/internal/result"
	"peekq/internal/term"
)

const (
	timestampWidth = len("2006-01-02T15:04:05.000Z")
	uuidWidth      = 36
	gutterWidth    = len(" | ")
	maxLabelWidth  = 80 // without a window; a longer name takes a line of its own
	minGutterRoom  = 6  // a narrower window has no columns to spare for the gutter
)

// verticalEncoder writes each row as a rule and then one line per column:
//
//	──────────┬─ row 1 ──────
//	id   int8 │ 7
//	note text │ a value that
//	          │ wraps
type verticalEncoder struct {
	immediate
	unguarded
	style
	opts      Options
	columns   []result.Column
	formatter Formatter
	rows      int

	labelWidth int
	labels     [][]byte // what comes before each column's value
	indent     []byte   // what comes before a value's further lines
	room       int      // the width left for values; 0 for no limit
	ruleStart  []byte   // the rule above the labels
	ruleWidth  int      // of the rest, which holds the title
	scratch    []byte
}

func (e *verticalEncoder) Begin(dst []byte, columns []result.Column) []byte {
	e.columns = slices.Clone(columns)
	e.formatter.clip = e.opts.Width > 0
	e.layOut(hasTypes(columns))
	return dst
}

func (e *verticalEncoder) Resize(dst []byte, width int) []byte {
	*e = verticalEncoder{opts: e.opts, columns: e.columns, rows: e.rows}
	e.opts.Width = width
	return e.Begin(dst, e.columns)
}

// layOut prepares the labels. Values come first: types, and then names, give
// way until there is room for a timestamp or UUID on one line.
func (e *verticalEncoder) layOut(withTypes bool) {
	e.style = newStyle(e.opts)
	limit, valueWidth := maxLabelWidth, timestampWidth
	if slices.ContainsFunc(e.columns, func(c result.Column) bool { return c.Type == result.UUID }) {
		valueWidth = uuidWidth
	}
	if e.opts.Width > 0 {
		limit = e.opts.Width - gutterWidth - valueWidth
	}
	var names, types []Field
	nameWidth, typeWidth, fitting := 0, 0, 0
	for _, column := range e.columns {
		name, typeName := nameField(column), typeField(column)
		names, types = append(names, name), append(types, typeName)
		if name.Width <= limit {
			nameWidth, fitting = max(nameWidth, name.Width), fitting+1
		}
		typeWidth = max(typeWidth, typeName.Width)
	}
	if 2*fitting <= len(names) {
		nameWidth = 0 // all names above their values read better than a mix
	}
	e.labelWidth = nameWidth
	if withTypes = withTypes && nameWidth > 0 && nameWidth+1+typeWidth <= limit; withTypes {
		e.labelWidth += 1 + typeWidth
	}
	if e.labelWidth > 0 {
		e.labelWidth++ // the space before the bar
	}

	var gutter []byte
	e.room = e.opts.Width
	if e.opts.Width <= 0 || e.opts.Width >= minGutterRoom {
		gutter = append(e.bar(), ' ')
		e.room = max(e.opts.Width-e.labelWidth-2, 0)
	}
	e.indent = append(appendSpaces(nil, e.labelWidth), gutter...)
	for i, name := range names {
		var label []byte
		used := 0
		if name.Width <= nameWidth {
			label, used = e.paint(nil, name.Text, name.Color), name.Width
		} else {
			label = e.appendWrapped(nil, &name, nil, e.opts.Width)
		}
		if withTypes {
			label = e.paint(appendSpaces(label, nameWidth+1-used), types[i].Text, types[i].Color)
			used = nameWidth + 1 + types[i].Width
		}
		e.labels = append(e.labels, append(appendSpaces(label, e.labelWidth-used), gutter...))
	}

	if e.ruleWidth = e.opts.Width; e.ruleWidth <= 0 {
		e.ruleWidth = e.labelWidth + 2 + uuidWidth
	}
	if e.labelWidth > 0 {
		e.ruleStart = append(e.line(nil, e.labelWidth), e.box.TopSeparator...)
		e.ruleWidth -= e.labelWidth + 1
	}
}

func (e *verticalEncoder) Row(dst []byte, row result.Row) []byte {
	return e.appendRow(dst, e.formatter.Row(e.columns, row))
}

func (e *verticalEncoder) appendRow(dst []byte, fields []Field) []byte {
	e.rows++
	e.scratch = strconv.AppendInt(append(e.scratch[:0], "row "...), int64(e.rows), 10)
	return e.appendRecord(dst, e.scratch, fields)
}

// appendColumnList appends the header of a table that has no rows and cannot fit.
func appendColumnList(dst []byte, columns []result.Column, opts Options) []byte {
	e := verticalEncoder{opts: opts, columns: columns}
	e.layOut(false)
	var types []Field
	for _, column := range columns {
		types = append(types, typeField(column))
	}
	return e.appendRecord(dst, []byte("columns"), types)
}

func (e *verticalEncoder) appendRecord(dst, title []byte, fields []Field) []byte {
	dst = e.appendRule(dst, title)
	for i := range fields {
		field := &fields[i]
		dst = e.appendWrapped(append(dst, e.labels[i]...), field, e.indent, e.room)
		if field.omitted > 0 {
			e.scratch = strconv.AppendInt(append(e.scratch[:0], '('), int64(field.omitted), 10)
			e.scratch = append(e.scratch, " more character"...)
			if field.omitted > 1 {
				e.scratch = append(e.scratch, 's')
			}
			e.scratch = append(e.scratch, ')')
			note := Field{Text: e.scratch, Width: len(e.scratch), Color: faint}
			dst = e.appendWrapped(append(dst, e.indent...), &note, e.indent, e.room)
		}
	}
	return dst
}

// appendRule appends the rule, with its ASCII title if there is room.
func (e *verticalEncoder) appendRule(dst, title []byte) []byte {
	dst = append(e.open(dst, faint), e.ruleStart...)
	rest := e.ruleWidth
	if titled := len("- ") + len(title) + len(" "); titled <= rest {
		dst = append(append(append(e.line(dst, 1), ' '), title...), ' ')
		rest -= titled
	}
	return append(e.close(e.line(dst, rest), faint), '\n')
}

// appendWrapped appends a field in lines of at most room columns, with indent
// before all but the first. No character is dropped, not even a space.
func (e *verticalEncoder) appendWrapped(dst []byte, field *Field, indent []byte, room int) []byte {
	if room <= 0 || field.Width <= room && !field.quoted {
		return append(e.paint(dst, field.Text, field.Color), '\n')
	}
	for text := field.Text; len(text) > 0; {
		paragraph := text
		if field.quoted {
			paragraph = text[:paragraphSize(text)]
		}
		text = text[len(paragraph):]
		for len(paragraph) > 0 {
			line, size := firstLine(paragraph, room)
			paragraph = paragraph[size:]
			dst = append(e.paint(dst, line, field.Color), '\n')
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

// firstLine returns the first line of text, and how much of text it stands for.
// It prefers to break after a space or comma in the line's second half.
func firstLine(text []byte, room int) (line []byte, size int) {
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
