package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"peekq/internal/browse"
	"peekq/internal/output"
	"peekq/internal/output/format"
	"peekq/internal/result"
	"peekq/internal/term"
)

// outputFlags are the flags of every command that prints a result.
type outputFlags struct {
	format format.Name
	style  format.Options
	color  term.ColorMode
	path   string
	atomic bool
	pager  bool
	browse bool
}

func (f *outputFlags) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	enumFlag(cmd, &f.format, "format", output.Formats(),
		"`FORMAT` of the rows: "+strings.Join(texts(output.Formats()), ", ")+" (default table on a terminal, else jsonl)")
	flags.StringVarP(&f.path, "output", "o", "", "replace `FILE` once the result is whole; its extension picks the format")
	flags.BoolVar(&f.atomic, "atomic", false, "print nothing until the result is whole")
	flags.BoolVar(&f.pager, "pager", false, "on a terminal, page through $PAGER")
	flags.BoolVar(&f.browse, "browse", false, "scroll, search, filter and sort the rows on a full screen")
	bindStyle(cmd, &f.style)
	bindColor(cmd, &f.color)
	for _, flag := range []string{"format", "output", "pager", "no-header"} {
		cmd.MarkFlagsMutuallyExclusive("browse", flag)
	}
	cmd.PreRunE = func(*cobra.Command, []string) (err error) {
		if f.format == "" {
			f.format, err = output.FormatOfFile(f.path)
		}
		return err
	}
}

// file is empty for standard output.
func (f *outputFlags) file() string {
	if f.path == "-" {
		return ""
	}
	return f.path
}

func bindStyle(cmd *cobra.Command, style *format.Options) {
	flags := cmd.Flags()
	flags.BoolVar(&style.NoHeader, "no-header", false, "leave out the header")
	flags.BoolVar(&style.Exact, "exact", false, "write values as sent: no formula guard in csv and tsv, int8 and numeric as JSON strings, a Z on timestamps")
	flags.BoolVar(&style.ASCII, "ascii", false, "draw borders with ASCII characters")
}

func bindColor(cmd *cobra.Command, mode *term.ColorMode) {
	*mode = term.ColorAuto
	enumFlag(cmd, mode, "color", []term.ColorMode{term.ColorAuto, term.ColorAlways, term.ColorNever},
		"`WHEN` to use colour: auto, always or never")
}

// options returns what Console.Print takes.
func (f *outputFlags) options(a *app) output.Options {
	opts := output.Options{Path: f.file(), Format: f.format, Style: f.style, Color: f.color, Atomic: f.atomic}
	if f.pager {
		opts.Pager = a.Pager()
	}
	if f.browse {
		opts.Viewer = browse.New(a.In)
	}
	return opts
}

// printTable prints a result that is already whole.
func (f *outputFlags) printTable(ctx context.Context, a *app, table *result.Table) error {
	return a.Print(ctx, f.options(a), func(_ context.Context, out *output.Output) error { return result.Copy(out, table.Rows()) })
}
