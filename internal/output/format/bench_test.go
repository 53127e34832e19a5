package format_test

import (
	"fmt"
	"strings"
	"testing"

	"peekq/internal/output/format"
	"peekq/internal/result"
)

// shapes returns results that stress different parts of the encoders.
func shapes() []fixture {
	generate := func(name string, types []result.TypeID, count int, cells func(i int) []string) fixture {
		f := fixture{name: name}
		for i, t := range types {
			f.columns = append(f.columns, result.Column{Name: fmt.Sprint("column_", i), Type: t})
		}
		for i := range count {
			f.rows = append(f.rows, row(cells(i)...))
		}
		return f
	}
	text := []result.TypeID{result.Text}
	wide := make([]result.TypeID, 500)
	for i := range wide {
		wide[i] = []result.TypeID{result.Int4, result.Text}[i%2]
	}
	return []fixture{
		generate("mixed", []result.TypeID{result.Int8, result.TimestampTZ, result.Text, result.Numeric, result.Bool, result.UUID}, 1000, func(i int) []string {
			return []string{
				fmt.Sprintf(`"%d"`, i*7919), `"2026-03-01T12:00:00.123Z"`, quote("customer " + strings.Repeat("ab ", i%9) + "ltd"),
				fmt.Sprintf(`"%d.25"`, i-300), []string{"true", "false", "null"}[i%3], `"019c2f41-89d5-7a33-a6be-2a7115814f62"`,
			}
		}),
		generate("typed", []result.TypeID{result.Date, result.Interval, result.Bytea, result.DateArray}, 100, func(i int) []string {
			return []string{
				`"2026-03-01T00:00:00.000Z"`, fmt.Sprintf(`{"days":%d,"hours":2,"milliseconds":1.5}`, i),
				`{"type":"Buffer","data":[` + strings.Repeat("222,17,3,", 10) + `0]}`, `["2026-03-01T00:00:00.000Z",null]`,
			}
		}),
		generate("escapes", text, 100, func(i int) []string {
			return []string{quote(strings.Repeat("she said \"no\", twice\n\tin D:\\temp ", 1+i%5))}
		}),
		generate("cjk", text, 100, func(i int) []string {
			return []string{quote(strings.Repeat("東京都の天気 Привет café", 1+i%5))}
		}),
		generate("clusters", text, 100, func(i int) []string {
			return []string{quote(strings.Repeat("नमस्ते दुनिया สวัสดี ❤️👍🏽", 1+i%5))}
		}),
		generate("columns", wide, 20, func(i int) (cells []string) {
			for c := range len(wide) / 2 {
				cells = append(cells, fmt.Sprint(i*c), fmt.Sprintf(`"v%d"`, c))
			}
			return cells
		}),
		generate("megabyte", text, 2, func(int) []string { return []string{quote(strings.Repeat("lorem ipsum dolo", 1<<16))} }),
		generate("deep", []result.TypeID{result.JSONB}, 10, func(int) []string {
			return []string{strings.Repeat(`{"key":["value",`, 500) + "1" + strings.Repeat("]}", 500)}
		}),
	}
}

// warmEncoder returns a function that encodes f's rows once more, past any sample.
func warmEncoder(name format.Name, opts format.Options, f fixture) func() {
	encoder, out := begin(name, opts, f.columns)
	pass := func() {
		for _, r := range f.rows {
			out.Bytes = out.Bytes[:0]
			must(encoder.Row(r))
		}
	}
	for rows, size := 0, 0; rows <= 1000 && size <= 1<<20; rows, size = rows+len(f.rows), size+f.size() {
		pass()
	}
	return pass
}

var destinations = []struct {
	name string
	opts format.Options
}{
	{"pipe", format.Options{}},
	{"terminal", format.Options{Terminal: true, Width: 160, Color: true}},
}

func BenchmarkRows(b *testing.B) {
	for _, f := range shapes() {
		for _, name := range format.Names {
			for _, to := range destinations {
				b.Run(fmt.Sprintf("%s/%s/%s", to.name, name, f.name), func(b *testing.B) {
					pass := warmEncoder(name, to.opts, f)
					b.SetBytes(int64(f.size()))
					b.ReportAllocs()
					for b.Loop() {
						pass()
					}
				})
			}
		}
	}
}

func TestRowsAllocateNothing(t *testing.T) {
	for _, f := range shapes() {
		for _, name := range format.Names {
			for _, to := range destinations {
				if allocs := testing.AllocsPerRun(2, warmEncoder(name, to.opts, f)); allocs > 0 {
					t.Errorf("%s rows as %s to a %s: %v allocations", f.name, name, to.name, allocs)
				}
			}
		}
	}
}
