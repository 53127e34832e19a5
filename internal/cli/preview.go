package cli

import (
	"context"

	"github.com/spf13/cobra"

	"peekq/internal/fault"
	"peekq/internal/output/format"
	"peekq/internal/safefile"
	"peekq/internal/session"
)

// previewFlags are what query and decode share: one v1 stream printed, judged and summed up.
type previewFlags struct {
	session.Preview
	output      outputFlags
	summaryPath string
	value       bool
}

func (f *previewFlags) bind(cmd *cobra.Command) {
	f.output.bind(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&f.value, "value", false, "print the text of the only cell; anything but one cell that is not NULL exits 1")
	cmd.MarkFlagsMutuallyExclusive("value", "format")
	cmd.MarkFlagsMutuallyExclusive("value", "browse")
	flags.BoolVar(&f.AllowTruncated, "allow-truncated", false, "exit 0 for a truncated result")
	flags.BoolVar(&f.Lenient, "lenient", false, "ignore unknown members in records, naming them on stderr")
	flags.StringVar(&f.summaryPath, "summary", "", "write the outcome to `FILE` as one JSON object, whatever it is")
}

// run calls show with the Preview that the flags describe. Files are the others that the command uses.
func (f *previewFlags) run(ctx context.Context, a *app, files map[string]string, show func(*session.Preview) error) error {
	files["--output"], files["--save"], files["--summary"] = f.output.path, f.SavePath, f.summaryPath
	for _, flag := range []string{"--save", "--summary"} {
		if files[flag] == "-" {
			return fault.New(fault.Usage, "%s: want a file, got -", flag).WithHint("standard output carries the rows")
		}
	}
	if err := safefile.CheckDistinct(files); err != nil {
		return err
	}
	f.Console, f.Output = a.Console, f.output.options(a)
	if f.value {
		f.Output.Format = format.Value
	}
	if f.summaryPath == "" {
		return show(&f.Preview)
	}
	return f.Summarize(ctx, f.summaryPath, exitCode, func() error { return show(&f.Preview) })
}
