package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"peekq/internal/fault"
	"peekq/internal/interrupt"
	"peekq/internal/session"
	"peekq/internal/term"
)

type decodeOptions struct {
	preview previewFlags
	path    string
	records bool
}

func newDecodeCommand(a *app) *cobra.Command {
	var opts decodeOptions
	cmd := &cobra.Command{
		Use:   "decode [FILE]",
		Short: "Validate and print a saved v1 stream",
		Long: `Validate and print a v1 stream that curl or "query --save" kept, from FILE or
standard input. The rules, formats and exit codes are those of query.`,
		Example: `  peekq decode preview.stream
  peekq decode preview.stream -o rows.csv
  peekq decode --records broken.stream | tail -n 3
  peekq query --dry-run "SELECT 1 AS one" | sh | peekq decode`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				opts.path = args[0]
			}
			return runDecode(cmd.Context(), a, &opts)
		},
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().BoolVar(&opts.records, "records", false, "print each record as a line of JSON, up to any fault")
	opts.preview.bind(cmd)
	for _, flag := range []string{"format", "output", "atomic", "pager", "browse", "value", "no-header"} {
		cmd.MarkFlagsMutuallyExclusive("records", flag)
	}
	return cmd
}

func runDecode(ctx context.Context, a *app, opts *decodeOptions) error {
	return opts.preview.run(ctx, a, map[string]string{"the stream": opts.path}, func(p *session.Preview) error {
		file, err := openStream(ctx, a, opts.path)
		if err != nil {
			return err
		}
		defer file.Close()
		if opts.records {
			return p.Records(ctx, term.Stream{File: file})
		}
		return p.Decode(ctx, term.Stream{File: file})
	})
}

// openStream opens a saved stream, or standard input for "" and "-".
func openStream(ctx context.Context, a *app, path string) (*os.File, error) {
	if path == "" || path == "-" {
		if a.In.Terminal {
			return nil, fault.New(fault.Usage, "no stream was given").WithHint("name a file, or pipe the stream in")
		}
		return a.In.File, nil
	}
	return interrupt.Call(ctx, func() (*os.File, error) {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			return nil, fault.New(fault.Usage, "%s is a folder, not a saved stream", path)
		}
		file, err := os.Open(path)
		if err != nil {
			return nil, fault.Wrap(fault.Usage, err)
		}
		return file, nil
	})
}
