package format_test

import (
	"strings"

	"peekq/internal/output/format"
	"peekq/internal/result"
)

type fixture struct {
	name    string
	columns []result.Column
	rows    []result.Row
}

func (f fixture) size() (size int) {
	for _, r := range f.rows {
		for _, cell := range r {
			size += len(cell)
		}
	}
	return size
}

// encodeFlushing calls Flush after the rows for which flushAfter is true.
func (f fixture) encodeFlushing(name format.Name, opts format.Options, flushAfter func(row int) bool) string {
	encoder, out := begin(name, opts, f.columns)
	for i, r := range f.rows {
		// Like a producer, reuse the row's memory as soon as the call returns.
		r = r.Clone()
		must(encoder.Row(r))
		for _, cell := range r {
			clear(cell)
		}
		if flushAfter(i) {
			must(encoder.Flush())
		}
	}
	must(encoder.End(false))
	return string(out.Bytes)
}

func begin(name format.Name, opts format.Options, columns []result.Column) (format.Encoder, *format.Buffer) {
	out := new(format.Buffer)
	encoder := format.New(name, opts, out)
	must(encoder.Begin(columns))
	return encoder, out
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func (f fixture) encode(name format.Name, opts format.Options) string {
	return f.encodeFlushing(name, opts, func(int) bool { return false })
}

func always(int) bool { return true }

func row(cells ...string) result.Row {
	r := result.Row{}
	for _, cell := range cells {
		r = append(r, result.Cell(cell))
	}
	return r
}

func quote(text string) string { return string(result.AppendString(nil, text)) }

// column returns a result of one column, named v.
func column(t result.TypeID, cells ...string) fixture {
	f := fixture{columns: []result.Column{{Name: "v", Type: t}}}
	for _, cell := range cells {
		f.rows = append(f.rows, row(cell))
	}
	return f
}

func lines(out string) []string { return strings.Split(strings.TrimSuffix(out, "\n"), "\n") }
