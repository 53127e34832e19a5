// Package xlsx writes results as an Office Open XML workbook (ECMA-376), a
// sheet for each. Text is written inline rather than in a table of shared
// strings, so that memory stays flat. No cell is ever a formula.
package xlsx

import (
	"archive/zip"
	"compress/flate"
	"fmt"
	"io"
	"strings"

	"peekq/internal/output/format"
	"peekq/internal/result"
)

const (
	prolog            = `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>` + "\n"
	mainNamespace     = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
	packageNamespace  = "http://schemas.openxmlformats.org/package/2006/"
	relationshipTypes = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	contentTypes      = "application/vnd.openxmlformats-officedocument.spreadsheetml."
)

// Encoder is the format.Encoder of a workbook, which is whole only after Close.
type Encoder struct {
	archive  *zip.Writer
	noHeader bool
	sheet    sheet    // the one under way
	names    []string // of the sheets that have ended
	cells    cellWriter
}

// New returns an encoder that writes to out.
func New(opts format.Options, out *format.Buffer) *Encoder {
	e := &Encoder{archive: zip.NewWriter(bufferWriter{out}), noHeader: opts.NoHeader}
	e.archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	return e
}

type bufferWriter struct{ *format.Buffer }

func (w bufferWriter) Write(p []byte) (int, error) { return len(p), w.Put(append(w.Bytes, p...)) }

// Begin starts a sheet.
func (e *Encoder) Begin(columns []result.Column) error {
	if len(e.names) == 0 { // programs such as file(1) know a workbook by its first part
		if err := e.writePart("_rels/.rels", relationships(relationship(1, "officeDocument", "xl/workbook.xml"))); err != nil {
			return err
		}
	}
	part, err := e.archive.Create(fmt.Sprintf("xl/worksheets/sheet%d.xml", len(e.names)+1))
	if err != nil {
		return err
	}
	e.sheet = sheet{part: part, cells: &e.cells, header: !e.noHeader}
	return e.sheet.begin(columns)
}

// Row adds a row to the sheet, or says why a sheet cannot hold it.
func (e *Encoder) Row(row result.Row) error { return e.sheet.add(row) }

// Flush does nothing, since part of a workbook is of no use.
func (e *Encoder) Flush() error { return nil }

// End finishes the sheet. Its name tells whoever gets the file if it is truncated.
func (e *Encoder) End(truncated bool) error {
	name := fmt.Sprint("Result ", len(e.names)+1)
	if truncated {
		name += " (truncated)"
	}
	e.names = append(e.names, name)
	return e.sheet.end()
}

// NumbersAsText counts the numbers that were written as text, because a sheet would have changed them.
func (e *Encoder) NumbersAsText() int { return e.cells.numbersAsText }

// Close writes the parts that tie the sheets together.
func (e *Encoder) Close() error {
	var sheets, links, types strings.Builder
	for i, name := range e.names {
		path := fmt.Sprintf("worksheets/sheet%d.xml", i+1)
		fmt.Fprintf(&sheets, `<sheet name="%s" sheetId="%d" r:id="rId%[2]d"/>`, name, i+1)
		links.WriteString(relationship(i+1, "worksheet", path))
		types.WriteString(override(path, "worksheet"))
	}
	for _, part := range []struct{ path, xml string }{
		{"xl/styles.xml", styleSheet()},
		{"xl/workbook.xml", `<workbook xmlns="` + mainNamespace + `" xmlns:r="` + relationshipTypes + `">` +
			`<bookViews><workbookView/></bookViews><sheets>` + sheets.String() + `</sheets></workbook>`},
		{"xl/_rels/workbook.xml.rels", relationships(links.String() + relationship(len(e.names)+1, "styles", "styles.xml"))},
		{"[Content_Types].xml", `<Types xmlns="` + packageNamespace + `content-types">` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
			`<Default Extension="xml" ContentType="application/xml"/>` +
			override("workbook.xml", "sheet.main") + override("styles.xml", "styles") + types.String() + `</Types>`},
	} {
		if err := e.writePart(part.path, part.xml); err != nil {
			return err
		}
	}
	return e.archive.Close()
}

func (e *Encoder) writePart(path, xml string) error {
	part, err := e.archive.Create(path)
	if err == nil {
		_, err = io.WriteString(part, prolog+xml)
	}
	return err
}

func relationships(list string) string {
	return `<Relationships xmlns="` + packageNamespace + `relationships">` + list + `</Relationships>`
}

func relationship(id int, kind, target string) string {
	return fmt.Sprintf(`<Relationship Id="rId%d" Type="%s/%s" Target="%s"/>`, id, relationshipTypes, kind, target)
}

func override(path, kind string) string {
	return `<Override PartName="/xl/` + path + `" ContentType="` + contentTypes + kind + `+xml"/>`
}
