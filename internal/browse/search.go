package browse

import (
	"bytes"
	"cmp"
	"context"
	"strings"
	"unicode"
	"unicode/utf8"

	"peekq/internal/result"
	"peekq/internal/result/value"
)

// matcher looks for text in cells, as they are spelled. Case matters only if the text has a capital.
type matcher struct {
	text            []byte
	anyCase         bool
	scratch, folded []byte
}

func newMatcher(text string) *matcher {
	return &matcher{text: []byte(text), anyCase: text == strings.ToLower(text)}
}

func (m *matcher) inCell(cell result.Cell, t result.TypeID) bool {
	if cell.IsNull() {
		return m.inText([]byte("NULL"))
	}
	return m.inText(value.Text(cell, t, &m.scratch))
}

func (m *matcher) inText(text []byte) bool {
	if m.anyCase && len(text) >= len(m.text) {
		m.folded = appendLower(m.folded[:0], text)
		return bytes.Contains(m.folded, m.text)
	}
	return bytes.Contains(text, m.text)
}

func (m *matcher) inRow(row result.Row, columns []result.Column) bool {
	for i, cell := range row {
		if m.inCell(cell, columns[i].Type) {
			return true
		}
	}
	return false
}

// appendLower is bytes.ToLower without its allocation.
func appendLower(dst, text []byte) []byte {
	done := 0
	for i := 0; i < len(text); i++ {
		if b := text[i]; b >= utf8.RuneSelf || 'A' <= b && b <= 'Z' {
			r, size := utf8.DecodeRune(text[i:])
			dst = utf8.AppendRune(append(dst, text[done:i]...), unicode.ToLower(r))
			i, done = i+size-1, i+size
		}
	}
	return append(dst, text[done:]...)
}

// search looks for the next cell that holds text, along each row and then down, and around the end.
type search struct {
	text        string
	columns     []int // the indexes of those that show
	row, column int   // where it starts, in the order and in columns
	step        int   // 1 or -1; 0 is forwards, but takes the starting cell too
}

// hit is where a search ended.
type hit struct {
	found, wrapped bool
	row, column    int
}

func (s *search) run(ctx context.Context, table *result.Table, o *order) hit {
	m, rows := newMatcher(s.text), o.len(table)
	if rows == 0 || len(s.columns) == 0 {
		return hit{}
	}
	h, step := hit{row: min(s.row, rows-1), column: s.column + s.step}, cmp.Or(s.step, 1)
	var row result.Row
	for n := range rows + 1 { // the starting row comes twice, for the cells before the start
		if n%cancelCheck == 0 && ctx.Err() != nil {
			break
		}
		for row = table.At(o.at(h.row), row); 0 <= h.column && h.column < len(s.columns); h.column += step {
			index := s.columns[h.column]
			if h.found = m.inCell(row[index], table.Columns[index].Type); h.found {
				return h
			}
		}
		h.column -= step * len(s.columns)
		if h.row += step; h.row < 0 || h.row == rows {
			h.row, h.wrapped = h.row-step*rows, true
		}
	}
	return hit{}
}
