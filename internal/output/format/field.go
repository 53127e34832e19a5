package format

import (
	"bytes"
	"slices"
	"unicode"
	"unicode/utf8"

	"peekq/internal/output/grid"
	"peekq/internal/result"
	"peekq/internal/result/value"
	"peekq/internal/term"
)

// maxCharacters is where the specification clips a value for display.
const maxCharacters = 2048

const nullText = "NULL"

// Show formats a cell as table and vertical do. NULL is NULL. Text stands as it
// is, unless it could be mistaken: then it is a JSON string, such as "", "NULL"
// or "two\nlines". The field may share memory with the cell.
func Show(cell result.Cell, t result.TypeID) grid.Field {
	return new(Formatter).Row([]result.Column{{Type: t}}, result.Row{cell})[0]
}

// Formatter is Show for whole rows, without allocation. Its zero value is ready.
type Formatter struct {
	Exact bool // as in Options

	clip    bool    // stop at maxCharacters
	out     *Buffer // if set, a large cell that is not clipped is written through it, as a Field's Source
	large   []largeCell
	scratch []byte
	fields  []grid.Field
	texts   []byte // the row's texts that are not part of its cells
	quoted  []byte
}

// Row returns a field for each cell, valid until the next call and no longer than the row.
func (f *Formatter) Row(columns []result.Column, row result.Row) []grid.Field {
	f.fields, f.texts, f.large = slices.Grow(f.fields[:0], len(row))[:len(row)], f.texts[:0], f.large[:0]
	clear(f.fields)
	for i, cell := range row {
		switch field := &f.fields[i]; {
		case isBare(cell):
			showBare(field, cell)
		case (len(cell) > largeCellBytes || len(f.texts) > largeRowBytes) && f.out != nil && !f.clip:
			f.large = append(f.large, largeCell{f, cell, spelledAs(columns[i].Type, f.Exact)})
			field.Source, field.Width = &f.large[len(f.large)-1], len(cell)
		default:
			f.showText(field, cell, spelledAs(columns[i].Type, f.Exact))
		}
	}
	return f.fields
}

var nullField = []byte(nullText)

func showBare(field *grid.Field, cell result.Cell) {
	field.Text, field.Width, field.Whole = cell, len(cell), true
	if cell.IsNull() {
		field.Text, field.Color = nullField[:len(nullText):len(nullText)], grid.Faint
	} else if cell.IsNumber() {
		field.Color = grid.NumberColor
	}
}

func (f *Formatter) showText(field *grid.Field, cell result.Cell, t result.TypeID) {
	text, isJSON := value.Spell(cell, t, &f.scratch)
	field.Whole = !isJSON && (isWholeType(t) && (len(text) <= maxCharacters || isFiniteNumber(text)) || looksWhole(text))
	if alignsRight(t) {
		field.Color = grid.NumberColor
	}
	if f.clip && !field.Whole {
		size := term.Head(text, maxCharacters)
		text, field.Omitted = text[:size], utf8.RuneCount(text[size:])
	}

	width, plain := term.PlainWidth(text)
	hidden := !plain && term.IndexHidden(text) >= 0
	if !plain && !hidden {
		width = term.Measure(text)
	}
	start := len(f.texts)
	switch {
	case !isJSON && (hidden || width == 0 || isMistakable(text, t, field.Omitted > 0)):
		field.Quoted, field.Color = true, grid.QuotedColor
		if plain && field.Omitted == 0 && len(cell) == len(text)+2 { // it has no escapes, so the cell is that JSON string
			field.Text, field.Width = cell, width+2
			return
		}
		f.texts = f.appendQuoted(append(f.texts, '"'), text)
		if field.Omitted == 0 { // else a closing quote would say that it ends here
			f.texts = append(f.texts, '"')
		}
	case hidden:
		f.texts = term.AppendEscaped(f.texts, text)
	case field.Omitted == 0 && (len(f.scratch) == 0 || &text[0] != &f.scratch[0]): // it is part of the cell, and needs no copy
		field.Text, field.Width = text, width
		return
	default:
		f.texts = append(f.texts, text...)
	}
	if field.Omitted > 0 {
		f.texts = append(f.texts, term.Ellipsis...)
	}
	field.Text = f.texts[start:len(f.texts):len(f.texts)]
	field.Width = term.Measure(field.Text)
}

// appendQuoted appends text as the inside of a JSON string that is safe on a terminal.
func (f *Formatter) appendQuoted(dst, text []byte) []byte {
	f.quoted = result.AppendString(f.quoted[:0], text)
	return term.AppendEscaped(dst, f.quoted[1:len(f.quoted)-1])
}

// isMistakable reports whether visible text without quotes would pass for something
// else: for nothing, for NULL, for a quoted or clipped value, or for itself less
// its trailing space.
func isMistakable(text []byte, t result.TypeID, clipped bool) bool {
	if t == result.BPChar {
		text = bytes.TrimRight(text, " ") // padding, which PostgreSQL ignores too
	}
	if len(text) == 0 || text[0] == '"' {
		return true
	}
	if clipped {
		return false
	}
	last := rune(text[len(text)-1])
	if last >= utf8.RuneSelf {
		last, _ = utf8.DecodeLastRune(text)
		return last == '…' || unicode.IsSpace(last)
	}
	return last == ' ' || last == 'L' && string(bytes.TrimSpace(text)) == nullText
}

func alignsRight(t result.TypeID) bool {
	class := value.ClassOf(t)
	return class == value.Numeric || class == value.Money
}

func isWholeType(t result.TypeID) bool {
	switch value.ClassOf(t) {
	case value.Numeric, value.Money, value.Instant, value.Clock, value.Duration, value.UUID:
		return true
	default:
		return false
	}
}
