package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"peekq/internal/human"
	"peekq/internal/output/format"
	"peekq/internal/result"
)

// GitHub drops a step's summary that is over 1 MiB, so a large run is listed in part.
const (
	mostListed      = 300
	mostDetailBytes = 512 << 10
)

// WriteMarkdown writes the results so far as a GitHub Flavored Markdown page. If
// the run stopped early, stopped says why. Text from a suite or a server stands
// only in table cells, which the encoder escapes, and in a block of code.
func (r *Report) WriteMarkdown(out io.Writer, stopped error) error {
	plain := *r
	plain.opts.Color = false
	results := r.withStop(stopped)
	var page format.Buffer
	printf := func(layout string, args ...any) { page.Bytes = fmt.Appendf(page.Bytes, layout, args...) }
	printf("## %s\n\n**%s**\n\n%s.\n\n", r.opts.Command, plain.totals(results), r.signature())

	listed := results
	if len(listed) > mostListed {
		listed = slices.DeleteFunc(slices.Clone(results), func(r Result) bool { return r.Status() == Pass })
		listed = listed[:min(len(listed), mostListed)]
	}
	var rows [][]string
	for _, result := range listed {
		from := result.Group
		if result.file() != "" {
			from += fmt.Sprint(":", result.Line)
		}
		rows = append(rows, []string{strings.ToUpper(string(result.Status())), result.title(), cmp.Or(result.Section, from), result.Target})
	}
	err := writeTable(&page, []string{"status", r.opts.Noun, "from", "target"}, rows)
	if left := len(results) - len(listed); left > 0 {
		printf("The log has %s more.\n\n", human.Count(int64(left), r.opts.Noun))
	}
	if text := plain.explanations(listed); text != "" {
		printf("### Details\n\n%s\n", text)
	}
	if r.untested != nil {
		printf("### Not tested\n\n")
		rows = nil
		for _, item := range r.untested {
			rows = append(rows, []string{item.what, item.how})
		}
		err = cmp.Or(err, writeTable(&page, []string{"what", "how to test it"}, rows))
	}
	if err == nil {
		_, err = out.Write(page.Bytes)
	}
	return err
}

// explanations returns the text report of the results that have more to say than PASS, indented as code.
func (r *Report) explanations(results []Result) string {
	var (
		b    strings.Builder
		last Result
	)
	for _, result := range results {
		if result.Status() == Pass && result.NotChecked == nil {
			continue
		}
		text := r.text(result, !sameGroup(last, result))
		if last = result; b.Len()+len(text) > mostDetailBytes {
			return b.String() + "    The log has the rest.\n"
		}
		for line := range strings.Lines(text) {
			b.WriteString("    " + line)
		}
	}
	return b.String()
}

func writeTable(page *format.Buffer, header []string, rows [][]string) error {
	if rows == nil {
		return nil
	}
	table := format.New(format.Markdown, format.Options{}, page)
	err := table.Begin(result.TextColumns(header...))
	for _, texts := range rows {
		row := make(result.Row, len(texts))
		for i, text := range texts {
			row[i] = result.AppendString(nil, text)
		}
		err = cmp.Or(err, table.Row(row))
	}
	err = cmp.Or(err, table.End(false))
	page.Bytes = append(page.Bytes, '\n')
	return err
}
