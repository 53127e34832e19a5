// Command excelize is the benchmark's peer for workbooks: it writes a saved v1
// stream with excelize's stream writer. It reads the stream as peekq does, so
// that only the writers differ.
//
//	excelize STREAM WORKBOOK
package main

import (
	"errors"
	"log"
	"os"
	"strconv"

	"github.com/xuri/excelize/v2"

	"peekq/internal/result"
	"peekq/internal/result/value"
	"peekq/internal/sqlstream"
)

func main() {
	if err := convert(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func convert(from, to string) error {
	stream, err := os.Open(from)
	if err != nil {
		return err
	}
	defer stream.Close()
	book := excelize.NewFile()
	sheet, err := book.NewStreamWriter("Sheet1")
	if err != nil {
		return err
	}
	rows := sqlstream.NewReader(stream, sqlstream.ReaderOptions{})
	columns := rows.Columns()
	cells := make([]any, len(columns))
	for i, column := range columns {
		cells[i] = column.Name
	}
	err = sheet.SetRow("A1", cells)
	for n := 2; err == nil && rows.Next(); n++ {
		for i, cell := range rows.Row() {
			cells[i] = typed(cell, columns[i].Type)
		}
		err = sheet.SetRow("A"+strconv.Itoa(n), cells)
	}
	return errors.Join(err, rows.Err(), sheet.Flush(), book.SaveAs(to), book.Close())
}

func typed(cell result.Cell, t result.TypeID) any {
	switch class := value.ClassOf(t); {
	case cell.IsNull():
		return nil
	case class == value.Numeric:
		number, _ := value.Float(cell)
		return number
	case class == value.Instant:
		moment, _ := value.Time(cell)
		return moment
	case class == value.Bool:
		return cell[0] == 't'
	default:
		return cell.String()
	}
}
