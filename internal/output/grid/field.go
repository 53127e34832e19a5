// Package grid lays out text for a person to read: as a table (Grid), or one
// row under another (Record). It knows widths and colours, but no values or types.
package grid

import "peekq/internal/term"

var ellipsis = []byte(term.Ellipsis)

// Options adapt a layout to its window.
type Options struct {
	Width    int // the window's columns; 0 means never clip or wrap
	Color    bool
	ASCII    bool // borders without box-drawing characters
	NoHeader bool
	NoTypes  bool // a header of names alone
}

// Heading is what stands above a column, or beside its value in a Record.
type Heading struct {
	Name, Type Field // either every heading has a Type, or none
	MinorType  bool  // the Type says little, and shows only where it fits as it is
	Right      bool  // the column is aligned to the right
}

// Field is a cell as a person sees it: one line that is safe on a terminal.
type Field struct {
	Text    []byte
	Width   int   // the terminal columns that Text takes
	Whole   bool  // never to be clipped: a number, time or UUID
	Color   Color // used only with Options.Color
	Quoted  bool  // Text is a JSON string
	Omitted int   // the characters that were cut off, for which Text ends in …
	// Source, if set, writes a text that is too large to hold. Text is then empty,
	// and Width is a guess. Only a layout without a window takes such a field.
	Source interface{ AppendTo(dst []byte) []byte }
}

// Label returns a field for a name or a note: text that is escaped but never quoted.
func Label(text string, color Color) Field {
	escaped := term.AppendEscaped(nil, []byte(text))
	return Field{Text: escaped, Width: term.Measure(escaped), Color: color}
}

// String returns the field's text.
func (f Field) String() string { return string(f.Text) }

func (o Options) showsTypes(headings []Heading) bool {
	return !o.NoTypes && len(headings) > 0 && headings[0].Type.Width > 0
}
