package output

import (
	"path/filepath"
	"slices"
	"strings"

	"peekq/internal/fault"
	"peekq/internal/output/format"
)

// FormatOfFile returns the format that a file's extension names, or "" for one that says
// nothing. It refuses an extension that would make other programs expect what peekq cannot write.
func FormatOfFile(path string) (format.Name, error) {
	const (
		tables   = "parquet pq arrow arrows feather ipc avro orc xls xlsm xlsb ods numbers db sqlite sqlite3 duckdb dta sav rds pkl h5 tab psv"
		markup   = "xml html htm yaml yml toml sql tex pdf doc docx png svg jpg jpeg"
		archives = "gz bz2 xz zst lz4 br zip 7z tar tgz"
	)
	extension := strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
	isIn := func(list string) bool { return slices.Contains(strings.Fields(list), extension) }
	unwritable := fault.New(fault.Usage, "cannot write a .%s file", extension)
	switch name := format.Name(extension); {
	case name == "":
		return "", nil
	case name == "md":
		return format.Markdown, nil
	case name == "txt":
		return format.Table, nil
	case slices.Contains(format.Names, name) || name == format.XLSX:
		return name, nil
	case isIn(archives):
		return "", unwritable.WithHint("pipe the rows to the program that compresses, as in --format csv | gzip")
	case isIn(tables) || isIn(markup):
		return "", unwritable.WithHint("name it .csv, .tsv, .json, .jsonl, .md, .txt or .xlsx, or say what goes in it with --format")
	default:
		return "", nil
	}
}
