package xlsx

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strconv"

	"peekq/internal/fault"
	"peekq/internal/human"
	"peekq/internal/output/format"
	"peekq/internal/result"
	"peekq/internal/result/value"
	"peekq/internal/term"
)

// Excel's limits.
const (
	maxRows       = 1 << 20
	maxColumns    = 1 << 14
	maxCharacters = 1<<15 - 1 // in one cell, counted in UTF-16
)

// The widths come before the rows in a sheet, so they are fitted to a sample of the first.
const (
	sampleRows  = 1000
	sampleBytes = 1 << 20

	maxWidth   = 60
	padding    = 2
	moreDigits = 4 // for numbers after the sample
)

// A row is as high as its text, up to maxLines.
const (
	linePoints = 15
	maxLines   = 10
)

// sheet writes one result as a worksheet.
type sheet struct {
	part   io.Writer
	cells  *cellWriter
	header bool

	columns []result.Column
	letters []string // each column's name in a cell reference: A to XFD
	widths  []int    // nil once they are written
	rows    int      // the header too
	xml     []byte   // not yet written to part
}

func (s *sheet) begin(columns []result.Column) error {
	if len(columns) > maxColumns {
		return cannotHold("the result has %s, and a sheet holds %s", human.Count(int64(len(columns)), "column"), human.Number(maxColumns))
	}
	s.columns, s.widths = slices.Clone(columns), make([]int, len(columns))
	names := make(result.Row, len(columns))
	for i, column := range columns {
		s.letters, names[i] = append(s.letters, letters(i)), result.AppendString(nil, column.Name)
	}
	if !s.header {
		return nil
	}
	return s.add(names)
}

func letters(column int) string {
	last := string(rune('A' + column%26))
	if column < 26 {
		return last
	}
	return letters(column/26-1) + last
}

func (s *sheet) add(row result.Row) error {
	if s.rows++; s.rows > maxRows {
		return cannotHold("the result needs more than the %s of a sheet", human.Count(maxRows, "row"))
	}
	var digits [8]byte
	number := strconv.AppendInt(digits[:0], int64(s.rows), 10)
	dst := append(append(append(s.xml, `<row r="`...), number...), `">`...)
	tagEnd, lines := len(dst)-1, 1
	for i, raw := range row {
		if raw.IsNull() {
			continue
		}
		var c cell
		if s.header && s.rows == 1 {
			c = heading(s.columns[i])
		} else {
			c = s.cells.convert(raw, s.columns[i].Type)
		}
		if len(c.text) > maxCharacters && utf16Length(c.text) > maxCharacters {
			return s.tooLong(i, c.text)
		}
		if s.widths != nil {
			_, width := term.Prefix(c.shown(), maxWidth)
			s.widths[i] = max(s.widths[i], width)
		}
		if c.style == wrappedText {
			lines = max(lines, bytes.Count(c.text, []byte("\n"))+1)
		}
		dst = c.appendXML(append(append(append(dst, `<c r="`...), s.letters[i]...), number...))
	}
	if lines > 1 { // LibreOffice does not fit a row to its text by itself
		dst = slices.Insert(dst, tagEnd, fmt.Appendf(nil, ` ht="%d"`, min(lines, maxLines)*linePoints)...)
	}
	s.xml = append(dst, "</row>"...)
	switch {
	case s.widths == nil && len(s.xml) >= format.BlockBytes:
		return s.write()
	case s.widths != nil && (s.rows > sampleRows || len(s.xml) >= sampleBytes):
		s.widenForLaterRows()
		return s.writeHead()
	default:
		return nil
	}
}

func (s *sheet) tooLong(column int, text []byte) error {
	row := s.rows
	if s.header {
		row--
	}
	return cannotHold("row %s of column %q has %s, and a cell holds %s", human.Number(int64(row)), term.Clip(s.columns[column].Name, maxWidth),
		human.Count(int64(utf16Length(text)), "character"), human.Number(maxCharacters))
}

func cannotHold(why string, args ...any) error {
	return fault.New(fault.Output, "cannot write a workbook: "+why, args...).WithHint("select less, or write csv or jsonl, which have no such limit")
}

// widenForLaterRows leaves room for what the sample may lack, since a number or time that does not fit shows as ###.
func (s *sheet) widenForLaterRows() {
	for i, column := range s.columns {
		switch class := value.ClassOf(column.Type); {
		case class == value.Numeric:
			s.widths[i] += moreDigits
		case class == value.Instant || column.Type == result.Time:
			s.widths[i] = max(s.widths[i], len(timeStyle(column.Type, true).numberFormat()))
		}
	}
}

// writeHead writes all that comes before the rows, and ends the sample.
func (s *sheet) writeHead() error {
	head := []byte(prolog + `<worksheet xmlns="` + mainNamespace + `">`)
	if s.header {
		head = append(head, `<sheetViews><sheetView workbookViewId="0">`+
			`<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>`...)
	}
	var widths []byte
	for i, width := range s.widths {
		widths = fmt.Appendf(widths, `<col min="%d" max="%[1]d" width="%d" customWidth="1"/>`, i+1, width+width/10+padding)
	}
	if widths != nil { // Excel takes an empty list for damage
		head = fmt.Appendf(head, "<cols>%s</cols>", widths)
	}
	s.widths = nil
	_, err := s.part.Write(append(head, "<sheetData>"...))
	return err
}

func (s *sheet) write() error {
	_, err := s.part.Write(s.xml)
	s.xml = s.xml[:0]
	return err
}

func (s *sheet) end() error {
	if s.widths != nil {
		if err := s.writeHead(); err != nil {
			return err
		}
	}
	s.xml = append(s.xml, "</sheetData></worksheet>"...)
	return s.write()
}
