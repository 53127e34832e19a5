package cli

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"peekq/internal/fault"
	"peekq/internal/human"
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
}

func (f *outputFlags) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	enumFlag(cmd, &f.format, "format", format.Names,
		"`FORMAT` of the rows: "+strings.Join(texts(format.Names), ", ")+" (default table on a terminal, else jsonl)")
	flags.StringVarP(&f.path, "output", "o", "", "replace `FILE` once the result is whole; its extension picks the format")
	flags.BoolVar(&f.atomic, "atomic", false, "print nothing until the result is whole")
	flags.BoolVar(&f.pager, "pager", false, "on a terminal, page through $PAGER")
	flags.BoolVar(&f.style.NoHeader, "no-header", false, "leave out the header")
	flags.BoolVar(&f.style.Exact, "exact", false, "in csv and tsv, do not guard cells that a spreadsheet would run as formulas")
	flags.BoolVar(&f.style.ASCII, "ascii", false, "draw borders with ASCII characters")
	bindColor(cmd, &f.color)
}

// file is empty for standard output.
func (f *outputFlags) file() string {
	if f.path == "-" {
		return ""
	}
	return f.path
}

func bindColor(cmd *cobra.Command, mode *term.ColorMode) {
	*mode = term.ColorAuto
	enumFlag(cmd, mode, "color", []term.ColorMode{term.ColorAuto, term.ColorAlways, term.ColorNever},
		"`WHEN` to use colour: auto, always or never")
}

// colorMode applies NO_COLOR, which an explicit --color always overrides.
func (a *app) colorMode(flag term.ColorMode) term.ColorMode {
	if flag == term.ColorAuto && a.getenv("NO_COLOR") != "" {
		return term.ColorNever
	}
	return flag
}

// print runs produce and prints its rows: committed if it returns nil, voided
// otherwise. Its context also ends once the output is of no more use. Chatty
// says that produce writes to stderr.
func (f *outputFlags) print(ctx context.Context, a *app, chatty bool, produce func(context.Context, *output.Output) error) error {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	opts := output.Options{
		Stdout: a.stdout, Stderr: a.stderr, Abort: abort, Path: f.file(),
		Format: cmp.Or(f.format, formatOfFile(f.path)), Style: f.style, Color: a.colorMode(f.color),
		Atomic: f.atomic, Chatty: chatty,
	}
	if f.pager {
		opts.Pager = a.pagerCommand()
	}
	out, err := output.Open(ctx, opts)
	if err != nil {
		return err
	}
	if err = produce(ctx, out); err == nil {
		err = out.Commit()
	} else {
		err = out.Void(err)
	}
	// A pager that could not run looks like a closed pipe, so its own error says more.
	if closeErr := out.Close(); closeErr != nil && (err == nil || fault.KindOf(err) == fault.PipeClosed) {
		return closeErr
	}
	if guarded := out.Guarded(); err == nil && guarded > 0 {
		a.note("guarded %s that a spreadsheet would run as a formula; --exact turns this off", human.Count(int64(guarded), "cell"))
	}
	return err
}

// printRows prints a result that is already whole.
func (f *outputFlags) printRows(ctx context.Context, a *app, columns []result.Column, rows []result.Row) error {
	return f.print(ctx, a, false, func(_ context.Context, out *output.Output) error {
		err := out.Begin(columns)
		for i := 0; err == nil && i < len(rows); i++ {
			err = out.Row(rows[i])
		}
		return err
	})
}

// formatOfFile is empty for an extension that names no format.
func formatOfFile(path string) format.Name {
	switch name := format.Name(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))); {
	case name == "md":
		return format.Markdown
	case name == "txt":
		return format.Table
	case slices.Contains(format.Names, name):
		return name
	default:
		return ""
	}
}

// pagerCommand runs PAGER through the shell, as other tools do, since it may hold arguments.
func (a *app) pagerCommand() *exec.Cmd {
	cmd := exec.Command("sh", "-c", cmp.Or(a.getenv("PAGER"), "less"))
	if runtime.GOOS == "windows" {
		cmd = exec.Command("cmd", "/c", cmp.Or(a.getenv("PAGER"), "more"))
	}
	cmd.Stdout, cmd.Stderr = a.stdout.File, a.stderr.File
	// Unless told otherwise, less passes colour on, and leaves at once if all fits.
	cmd.Env = append(os.Environ(), "LESS="+cmp.Or(a.getenv("LESS"), "FRX"))
	return cmd
}
